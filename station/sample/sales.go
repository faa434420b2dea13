package sample

import (
	"fmt"
	"math/rand/v2"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/seating"
	"wicket/station/storage"
	"wicket/station/ticketing"
)

// ordersPerHour is the typical number of orders in each hour of a day.
var ordersPerHour = [24]int{0, 0, 0, 0, 0, 2, 7, 14, 19, 17, 13, 11, 9, 11, 13, 15, 17, 14, 10, 6, 4, 2, 1, 0}

// The parameters of the generated shifts and orders.
const (
	shiftOpenHour                = 5
	shiftCloseHour               = 23
	openingFloat   station.Money = 200_00
	cashShortage   station.Money = 5_00

	// An hour has a percentage of its ordersPerHour that is in [minOrderPercent, maxOrderPercent).
	minOrderPercent = 75
	maxOrderPercent = 125

	// An advance order is placed less than advanceOrderWindow before now. Its travel time is a number of minutes
	// after now that is in [minAdvanceMinutes, maxAdvanceMinutes).
	advanceOrderWindow = 6 * 24 * time.Hour
	minAdvanceMinutes  = -40
	maxAdvanceMinutes  = 160

	// minBoardingTime is the minimum time between an order's travel time and its departure.
	minBoardingTime = 10 * time.Minute

	// Of every saleOutcomeCount sales, voidOutcomeCount have a ticket voided and refundOutcomeCount one refunded.
	saleOutcomeCount   = 40
	voidOutcomeCount   = 1
	refundOutcomeCount = 2

	// buyerCount gives each buyer one letter as a name.
	buyerCount = 26
)

// Each of these events has a probability of 1 in the constant's value.
const (
	cashShortageOneIn = 4 // at the end of a shift
	advanceOrderOneIn = 2 // of the orders within advanceOrderWindow
	departureOneIn    = 2 // a suitable departure is selected
	halfFareOneIn     = 3 // the second passenger of a party pays half fare
	extraOneIn        = 5 // an order has an extra
)

// partySizes is the distribution of the number of passengers in an order.
var partySizes = []int{1, 1, 2, 2, 3}

// Seller is a terminal for which [GenerateSales] generates entries. It is unattended if Operator is empty.
type Seller struct {
	station.Terminal
	station.Actor
	// Entries are the generated entries, in order of sequence number.
	Entries []*storage.Attempt

	shiftID     station.ShiftID
	cashBalance station.Money
}

func (s *Seller) isUnattended() bool { return s.Operator == "" }

// recordPayment sets the payment of entry, and updates the cash balance. amount is negative for a payout.
func (s *Seller) recordPayment(entry *storage.Attempt, method station.PaymentMethod, amount station.Money) {
	entry.Payments = []station.Payment{{Method: method, Amount: amount}}
	if method == station.MethodCash {
		s.cashBalance += amount
	}
}

// salesGenerator holds the state of one call of GenerateSales.
type salesGenerator struct {
	rng              *rand.Rand
	catalog          *catalog.Catalog
	sellers          []*Seller
	now              time.Time
	seatMaps         map[station.DepartureID]*seating.SeatMap
	departuresByDate map[station.Date][]*station.Departure // cached results of catalog.ListDepartures
	lastTicketNumber station.TicketNumber
}

// GenerateSales appends shifts, sales, refunds and voids to the Entries of sellers, for the pastDayCount days before
// today and for today until now. The output is deterministic. Many of the recent sales are for departures soon
// after now, and the last sale is a conflict.
func GenerateSales(source *catalog.Catalog, sellers []*Seller, pastDayCount int, now time.Time) {
	g := &salesGenerator{
		rng:              rand.New(rand.NewPCG(1, 2)),
		catalog:          source,
		sellers:          sellers,
		now:              now,
		seatMaps:         map[station.DepartureID]*seating.SeatMap{},
		departuresByDate: map[station.Date][]*station.Departure{},
	}
	today := source.BusinessDay(now)
	for day := today.Add(-pastDayCount); day <= today; day = day.Add(1) {
		g.openShifts(day.At(shiftOpenHour, source.Zone))
		g.generateOrders(day)
		if day < today {
			g.closeShifts(day.At(shiftCloseHour, source.Zone))
		}
	}
	g.generateConflict(sellers[0])
}

// drawOneIn reports true with a probability of 1 in outcomeCount.
func (g *salesGenerator) drawOneIn(outcomeCount int) bool { return g.rng.IntN(outcomeCount) == 0 }

// drawInRange returns a random integer in [low, high).
func (g *salesGenerator) drawInRange(low, high int) int { return low + g.rng.IntN(high-low) }

// drawElement returns a random element of values.
func (g *salesGenerator) drawElement[T any](values []T) T { return values[g.rng.IntN(len(values))] }

// appendEntry adds an entry of kind, with only its metadata, to seller.Entries.
func (g *salesGenerator) appendEntry(seller *Seller, kind station.EntryKind, timestamp time.Time) *storage.Attempt {
	entry := &storage.Attempt{Entry: station.NewEntry(kind, station.Metadata{
		Terminal: seller.ID,
		Seq:      station.Seq(len(seller.Entries) + 1),
		At:       timestamp,
		Day:      g.catalog.BusinessDay(timestamp),
		Shift:    seller.shiftID,
		Actor:    seller.Actor,
	})}
	seller.Entries = append(seller.Entries, entry)
	return entry
}

func (g *salesGenerator) openShifts(timestamp time.Time) {
	for _, seller := range g.sellers {
		if seller.isUnattended() {
			continue
		}
		entry := g.appendEntry(seller, station.KindAuditEvent, timestamp)
		entry.AuditEvent = station.AuditEvent{Action: station.ActionShiftOpen, Amount: openingFloat}
		seller.shiftID = station.ShiftID(entry.Seq)
		seller.cashBalance = openingFloat
	}
}

func (g *salesGenerator) closeShifts(timestamp time.Time) {
	for _, seller := range g.sellers {
		if seller.isUnattended() {
			continue
		}
		if g.drawOneIn(cashShortageOneIn) {
			seller.cashBalance -= cashShortage
		}
		entry := g.appendEntry(seller, station.KindAuditEvent, timestamp)
		entry.AuditEvent = station.AuditEvent{Action: station.ActionShiftClose, Amount: seller.cashBalance}
	}
}

// generateOrders generates the orders of day that precede g.now, evenly spaced within each hour.
func (g *salesGenerator) generateOrders(day station.Date) {
	for hour, typicalCount := range ordersPerHour {
		hourStart := day.At(hour, g.catalog.Zone)
		orderCount := typicalCount * g.drawInRange(minOrderPercent, maxOrderPercent) / 100
		for index := range orderCount {
			timestamp := hourStart.Add(time.Duration(index) * time.Hour / time.Duration(orderCount))
			if timestamp.Before(g.now) {
				g.generateOrder(g.drawElement(g.sellers), timestamp)
			}
		}
	}
}

// generateOrder generates a sale at timestamp, and sometimes a void or a refund of its first ticket a minute later.
func (g *salesGenerator) generateOrder(seller *Seller, timestamp time.Time) {
	travelTime := g.drawTravelTime(timestamp)
	sale, isSold := g.generateSale(seller, timestamp, travelTime, g.drawElement(partySizes))
	outcome := g.rng.IntN(saleOutcomeCount)
	if !isSold {
		return
	}
	switch {
	case outcome < voidOutcomeCount:
		g.voidFirstTicket(seller, sale, timestamp.Add(time.Minute))
	case outcome < voidOutcomeCount+refundOutcomeCount:
		g.refundFirstTicket(seller, sale, timestamp.Add(time.Minute))
	}
}

// drawTravelTime returns the earliest time at which a customer who orders at orderTime intends to travel.
func (g *salesGenerator) drawTravelTime(orderTime time.Time) time.Time {
	if g.now.Sub(orderTime) >= advanceOrderWindow || !g.drawOneIn(advanceOrderOneIn) {
		return orderTime
	}
	travelTime := g.now.Add(time.Duration(g.drawInRange(minAdvanceMinutes, maxAdvanceMinutes)) * time.Minute)
	if travelTime.After(orderTime) {
		return travelTime
	}
	return orderTime
}

func (g *salesGenerator) voidFirstTicket(seller *Seller, sale *storage.Attempt, timestamp time.Time) {
	ticket := sale.Tickets[0]
	entry := g.appendEntry(seller, station.KindVoid, timestamp)
	entry.EndTicket(ticket, station.TicketVoid, ticket.Fare, 0)
	entry.AuditEvent = station.AuditEvent{Action: "void", Subject: ticket.Number.String(), Amount: ticket.Fare}
	seller.payBack(entry, sale)
}

func (g *salesGenerator) refundFirstTicket(seller *Seller, sale *storage.Attempt, timestamp time.Time) {
	ticket := sale.Tickets[0]
	fee := ticket.Fare.Share(station.Percent(g.catalog.Rules.RefundLatePercent))
	refund := ticket.Fare - fee
	entry := g.appendEntry(seller, station.KindRefund, timestamp)
	entry.EndTicket(ticket, station.TicketRefunded, refund, fee)
	seller.payBack(entry, sale)
}

// generateConflict generates a sale at g.now whose ticket has lost its seat.
func (g *salesGenerator) generateConflict(seller *Seller) {
	sale, isSold := g.generateSale(seller, g.now, g.now.Add(time.Hour), 1)
	if !isSold {
		return
	}
	sale.AddedClaims = nil
	sale.Tickets[0].Seat = 0
	sale.AddConflict(station.ConflictSeatLost, g.lastTicketNumber, sale.Order.Total,
		"its seat was sold offline after it had been reclaimed")
}

// drawRide selects one of the first departures from origin after travelTime, and returns the ride to its last stop.
func (g *salesGenerator) drawRide(origin station.StopID, travelTime time.Time) (station.Ride, bool) {
	date := station.NewDate(travelTime.In(g.catalog.Zone))
	if g.departuresByDate[date] == nil {
		g.departuresByDate[date] = g.catalog.ListDepartures(date)
	}
	for _, departure := range g.departuresByDate[date] {
		ride, canBoard := g.catalog.FindOnwardRide(departure, origin)
		if canBoard && ride.Departs().After(travelTime.Add(minBoardingTime)) && g.drawOneIn(departureOneIn) {
			return g.catalog.FindRideOn(departure, origin, ride.To())
		}
	}
	return station.Ride{}, false
}

// generateSale appends a sale of partySize tickets to seller.Entries.
// It reports false if there is no departure, or the selected one is full or has no fare.
func (g *salesGenerator) generateSale(
	seller *Seller, timestamp, travelTime time.Time, partySize int,
) (sale *storage.Attempt, isSold bool) {
	ride, found := g.drawRide(seller.Station, travelTime)
	if !found {
		return nil, false
	}
	if g.seatMaps[ride.ID] == nil {
		g.seatMaps[ride.ID] = &seating.SeatMap{}
	}
	seatMap := g.seatMaps[ride.ID]
	seatRequest := seating.Request{Ride: ride, SeatCount: partySize}
	seats := seatRequest.FindBestSeats(seatMap, timestamp)
	tickets, total, err := ticketing.PriceTickets(g.catalog, ride, g.drawPassengers(partySize))
	if seats == nil || err != nil {
		return nil, false
	}

	sale = g.appendEntry(seller, station.KindSale, timestamp)
	sale.OrderID = station.NewOrderID(timestamp, uint32(g.lastTicketNumber))
	for index := range tickets {
		g.lastTicketNumber++
		ticket := &tickets[index]
		ticket.Number = g.lastTicketNumber
		ticket.Order = sale.OrderID
		ticket.Seat = seats[index]
		ticket.From = ride.From()
		ticket.To = ride.To()
	}
	sale.Extras = g.drawExtras(ride, tickets)
	total += station.SumExtras(sale.Extras)
	sale.Order = &station.Order{ID: sale.OrderID, Total: total}
	sale.Tickets = tickets
	sale.AddedClaims = station.ListTicketClaims(tickets...)
	seatMap.Add(sale.AddedClaims...)

	method := g.drawElement(station.PaymentMethods)
	if seller.isUnattended() {
		method = station.MethodWallet
		sale.Order.Buyer = g.drawBuyer()
	}
	seller.recordPayment(sale, method, total)
	return sale, true
}

// drawExtras returns the automatic fees of tickets, and sometimes one of the group's optional extras.
func (g *salesGenerator) drawExtras(ride station.Ride, tickets []station.Ticket) []station.Extra {
	party := ticketing.Party{FareTypes: station.ListFareTypes(tickets)}
	if extras := g.catalog.Prices.ListOptionalExtras(); len(extras) > 0 && g.drawOneIn(extraOneIn) {
		party.Extras = []ticketing.ExtraRequest{{ID: g.drawElement(extras).ID, Count: 1}}
	}
	quote, _ := party.Quote(g.catalog, ride) // The tickets have been priced already.
	return quote.Extras
}

// payBack ends the extras of the ticket of sale that entry has ended, and records the payment for both.
func (s *Seller) payBack(entry, sale *storage.Attempt) {
	ticketing.EndTicketExtras(entry.Entry, station.Order{Extras: sale.ListSoldExtras()})
	s.recordPayment(entry, sale.Payments[0].Method, -entry.Receipt().Refunded)
}

func (g *salesGenerator) drawPassengers(partySize int) []ticketing.Passenger {
	passengers := make([]ticketing.Passenger, partySize)
	if partySize > 1 && g.drawOneIn(halfFareOneIn) {
		passengers[1].FareType = station.FareHalf
	}
	return passengers
}

func (g *salesGenerator) drawBuyer() station.Buyer {
	index := g.rng.IntN(buyerCount)
	return station.Buyer{Name: fmt.Sprintf("Passenger %c", 'A'+index), Phone: fmt.Sprintf("555010%02d", index)}
}

package datagen

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"wicket/cmd/internal/app"
	"wicket/cmd/wicketlab/internal/harness"
	"wicket/station"
)

// CarrierCount is the number of carriers in the generated sales.
const CarrierCount = 40

// The distribution of the generated sales.
const (
	windowCount  = 24
	kioskCount   = 6
	channelCount = 2

	departuresPerDay = 600
	routeCount       = 120
	// candidateDepartures is how many of the next departures a buyer chooses from.
	candidateDepartures = 30
	// routeFareStep is the difference, in cents, between the leg fares of consecutive routes.
	routeFareStep = 50

	buyerCount = 1_000_000 // distinct phone numbers
	nameCount  = 50_000    // distinct names, which the buyers share

	openingHour  = 6
	openDuration = 15 * time.Hour

	channelPercent   = 25
	kioskPercent     = 15
	namedPercent     = 20 // of the orders at a window or kiosk; a channel's orders all have a buyer
	halfFarePercent  = 10
	twoLegsPercent   = 30
	refundPercent    = 3
	refundFeePercent = 10
)

// FormatCarrierName returns the name of the carrier with index, in [0, CarrierCount).
func FormatCarrierName(index int) string { return "Carrier " + strconv.Itoa(index+1) }

// terminalState is a terminal and the sequence number of its last entry.
type terminalState struct {
	station.Terminal
	actor   station.Actor
	lastSeq station.Seq
}

// generator holds the state that carries over from one day to the next. Its seed is fixed.
type generator struct {
	rng        *rand.Rand
	zone       *time.Location
	terminals  []*terminalState // the windows, then the kiosks, then the channels
	lastNumber station.TicketNumber
}

// newGenerator adds the terminals to adminApp's group.
func newGenerator(ctx context.Context, adminApp *app.App) (*generator, error) {
	g := &generator{rng: rand.New(rand.NewPCG(1, 2)), zone: adminApp.Client.Catalog().Zone}
	kinds := slices.Concat(
		slices.Repeat([]station.TerminalKind{station.TerminalWindow}, windowCount),
		slices.Repeat([]station.TerminalKind{station.TerminalKiosk}, kioskCount),
		slices.Repeat([]station.TerminalKind{station.TerminalChannel}, channelCount),
	)
	for i, kind := range kinds {
		name := fmt.Sprint(kind, i+1)
		terminal, err := adminApp.Admin.AddTerminal(ctx, station.Actor{}, name, kind, Stops[i%len(Stops)])
		if err != nil {
			return nil, station.WrapError("add the terminal "+name, err)
		}
		actor := station.Actor{Seller: terminal.Name}
		if kind == station.TerminalWindow {
			actor = station.Actor{Operator: fmt.Sprintf("%02d", i+1)}
		}
		g.terminals = append(g.terminals, &terminalState{Terminal: terminal, actor: actor})
	}
	return g, nil
}

// samplePercent returns true with a probability of percent in 100.
func (g *generator) samplePercent(percent int) bool { return g.rng.IntN(100) < percent }

// sampleSkewed returns a value in [0, limit). Low values are more likely.
func (g *generator) sampleSkewed(limit int) int { return min(g.rng.IntN(limit), g.rng.IntN(limit)) }

// sampleTerminal returns the terminal and the payment method of a sale.
func (g *generator) sampleTerminal() (*terminalState, station.PaymentMethod) {
	window := g.terminals[g.sampleSkewed(windowCount)]
	windowMethod := station.PaymentMethods[g.sampleSkewed(len(station.PaymentMethods))]
	switch percentile := g.rng.IntN(100); {
	case percentile < channelPercent:
		return g.terminals[windowCount+kioskCount+g.rng.IntN(channelCount)], station.MethodWallet
	case percentile < channelPercent+kioskPercent:
		return g.terminals[windowCount+g.rng.IntN(kioskCount)], station.MethodCard
	default:
		return window, windowMethod
	}
}

func (g *generator) sampleBuyer() station.Buyer {
	const (
		phoneModulus    = 100_000_000
		phoneMultiplier = 7919 // coprime to phoneModulus, so it scatters the numbers without collisions
	)
	index := g.sampleSkewed(buyerCount)
	return station.Buyer{
		Name:  fmt.Sprintf("Passenger %05d", index%nameCount),
		Phone: fmt.Sprintf("100%08d", index*phoneMultiplier%phoneModulus),
	}
}

// generateDay returns the entries of date in time order, except that a refund directly follows its sale.
func (g *generator) generateDay(date station.Date) []*station.Entry {
	day := &dayGenerator{
		generator:   g,
		date:        date,
		openingTime: date.At(openingHour, g.zone),
		poolCursors: map[station.CodePool]int{},
	}
	var entries []*station.Entry
	for orderIndex := range OrdersPerDay {
		terminal, method := g.sampleTerminal()
		sale := day.buildSale(orderIndex, terminal, method)
		entries = append(entries, sale)
		if g.samplePercent(refundPercent) {
			entries = append(entries, day.buildRefund(sale, terminal))
		}
	}
	return entries
}

// dayGenerator builds the entries of one business day.
type dayGenerator struct {
	*generator
	date        station.Date
	openingTime time.Time
	lastSeats   [departuresPerDay]station.Seat // by departure index
	poolCursors map[station.CodePool]int
}

// newEntry starts the next entry of terminal.
func (d *dayGenerator) newEntry(
	terminal *terminalState, kind station.EntryKind, orderID station.OrderID, timestamp time.Time,
) *station.Entry {
	terminal.lastSeq++
	key := station.NewDigest(string(kind), orderID.String())
	return &station.Entry{
		Metadata: station.Metadata{
			Terminal: terminal.ID, Seq: terminal.lastSeq, At: timestamp, Day: d.date, Actor: terminal.actor,
		},
		ID:          station.EntryID(d.rng.Int64()),
		Kind:        kind,
		Key:         key,
		Fingerprint: key,
		OrderID:     orderID,
	}
}

func (d *dayGenerator) buildSale(orderIndex int, terminal *terminalState, method station.PaymentMethod) *station.Entry {
	soldAt := d.openingTime.Add(openDuration / OrdersPerDay * time.Duration(orderIndex))
	order := &station.Order{ID: station.NewOrderID(soldAt, uint32(orderIndex+1))}
	entry := d.newEntry(terminal, station.KindSale, order.ID, soldAt)
	isChannel := terminal.Kind == station.TerminalChannel
	if isChannel || d.samplePercent(namedPercent) {
		order.Buyer = d.sampleBuyer()
	}
	if isChannel {
		pool := station.NewCodePool(terminal.Prefix, d.date)
		d.poolCursors[pool]++
		order.Pickup, _ = pool.NewPickup(nil, d.poolCursors[pool]) // OrdersPerDay cannot exhaust a pool.
	}
	ticket := d.buildTicket(order, orderIndex)
	order.Total = ticket.Fare

	entry.Order = order
	entry.Tickets = []station.Ticket{ticket}
	entry.AddedClaims = station.ListTicketClaims(ticket)
	entry.Payments = []station.Payment{{Method: method, Amount: order.Total}}
	return entry
}

// buildTicket gives the order the next seat on one of the departures that leave soon after its sale.
func (d *dayGenerator) buildTicket(order *station.Order, orderIndex int) station.Ticket {
	const (
		maxLegCount     = 2
		firstTripNumber = 1000
	)
	nextDepartureIndex := orderIndex * departuresPerDay / OrdersPerDay
	departureIndex := (nextDepartureIndex + d.rng.IntN(candidateDepartures)) % departuresPerDay
	routeIndex := departureIndex % routeCount
	carrierIndex := routeIndex * routeIndex * CarrierCount / (routeCount * routeCount) // low indexes have more routes
	fromIndex := d.sampleSkewed(len(Stops) - maxLegCount)
	legCount := 1
	if d.samplePercent(twoLegsPercent) {
		legCount = maxLegCount
	}
	d.lastNumber++
	d.lastSeats[departureIndex]++
	ticket := station.Ticket{
		Number:    d.lastNumber,
		Order:     order.ID,
		Departure: station.NewDepartureID(d.date, int64(departureIndex+1)),
		Seat:      d.lastSeats[departureIndex],
		From:      Stops[fromIndex],
		To:        Stops[fromIndex+legCount],
		Legs:      station.Legs{From: fromIndex, To: fromIndex + legCount},
		Departs:   d.openingTime.Add(openDuration / departuresPerDay * time.Duration(departureIndex+1)),
		Trip:      "K" + strconv.Itoa(firstTripNumber+departureIndex),
		Route:     "R" + strconv.Itoa(routeIndex),
		Carrier:   FormatCarrierName(carrierIndex),
		FareType:  station.FareFull,
		Fare:      station.Money(legCount * (harness.LegFare + routeFareStep*routeIndex)),
		Name:      order.Buyer.Name,
		State:     station.TicketIssued,
		Version:   1,
	}
	if d.samplePercent(halfFarePercent) {
		ticket.FareType = station.FareHalf
		ticket.Fare /= 2
	}
	return ticket
}

// buildRefund refunds the ticket of sale a minute later, by the same payment method.
func (d *dayGenerator) buildRefund(sale *station.Entry, terminal *terminalState) *station.Entry {
	ticket := sale.Tickets[0]
	fee := ticket.Fare * refundFeePercent / 100
	refunded := ticket.Fare - fee
	entry := d.newEntry(terminal, station.KindRefund, sale.OrderID, sale.At.Add(time.Minute))
	entry.EndTicket(ticket, station.TicketRefunded, refunded, fee)
	entry.Payments = []station.Payment{{Method: sale.Payments[0].Method, Amount: -refunded}}
	return entry
}

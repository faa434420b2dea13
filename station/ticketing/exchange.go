package ticketing

import (
	"cmp"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/internal/sliceutil"
	"wicket/station/seating"
)

// ExchangeRequest asks for tickets of one order to be replaced by tickets on another departure.
type ExchangeRequest struct {
	station.Actor `json:"-"`
	Key           station.IdempotencyKey `json:"-"`
	// Order is optional. With it, an empty Tickets means all that are still issued.
	Order     station.OrderID        `json:"Order,omitempty"`
	Tickets   []station.TicketNumber `json:"Tickets"`
	Departure station.DepartureID    `json:"Departure"`
	From      station.StopID         `json:"From"`  // if empty, as before
	To        station.StopID         `json:"To"`    // if empty, as before
	Seats     []station.Seat         `json:"Seats"` // optional
	Hold      seating.HoldID         `json:"Hold"`  // optional
	// Payment says how any difference is paid or returned; if empty, as the order was paid.
	Payment station.Payment `json:"Payment"`
	// MaxFee is the fee that was quoted, if the exchange must not cost more.
	MaxFee *station.Money `json:"MaxFee,omitempty"`
	// IsReissue asks for new numbers on the same seats, for tickets that are lost. Only Order and Tickets apply then.
	IsReissue bool `json:"IsReissue,omitempty"`
}

// Selection returns the tickets that the request names.
func (r ExchangeRequest) Selection() Selection {
	return Selection{Actor: r.Actor, Order: r.Order, Numbers: r.Tickets}
}

// BuildExchange checks request against order, which its selection found, and returns its draft.
func BuildExchange(
	snapshot *catalog.Catalog, order station.Order, request ExchangeRequest, metadata station.Metadata,
) (Draft, error) {
	tickets, err := SelectTickets(snapshot, order, request.Selection())
	if err != nil {
		return Draft{}, err
	}
	if request.IsReissue {
		return buildReissue(snapshot, order, tickets, metadata)
	}
	if err := checkOneJourney(order, tickets); err != nil {
		return Draft{}, err
	}
	from := cmp.Or(request.From, tickets[0].From)
	to := cmp.Or(request.To, tickets[0].To)
	ride, err := snapshot.FindRideOnSale(request.Departure, from, to, metadata.At, request.Actor)
	if err != nil {
		return Draft{}, err
	}
	entry := station.NewEntry(station.KindExchange, metadata)
	var difference station.Money
	for _, ticket := range tickets {
		replacement, err := buildReplacement(snapshot, order, ticket, ride, metadata)
		if err != nil {
			return Draft{}, err
		}
		replacement.From = from
		replacement.To = to
		fee := getExchangeFee(snapshot, ticket, metadata)
		entry.EndTicket(ticket, station.TicketExchanged, ticket.Fare-fee, fee)
		entry.Tickets = append(entry.Tickets, replacement)
		difference += replacement.Fare - ticket.Fare + fee
	}
	if fee := entry.Receipt().Fee; request.MaxFee != nil && fee > *request.MaxFee {
		return Draft{}, station.Errorf(station.CodeWrongState,
			"the fee has risen to %s since the quote; nothing was exchanged. Quote again",
			snapshot.Group.Currency.Format(fee))
	}
	transferExtras(entry, order)
	entry.FareLimits = listFareLimits(snapshot, entry.Tickets)
	entry.Payments, err = buildDifferencePayments(order, difference, request.Payment, snapshot.Prices.PaymentTerms)
	if err != nil {
		return Draft{}, err
	}
	if err := CheckChildren(entry.Tickets); err != nil {
		return Draft{}, err
	}
	seats, err := newSeatRequest(snapshot, ride, entry.Tickets, request.Hold, request.Seats)
	if err != nil {
		return Draft{}, err
	}
	return Draft{Entry: entry, Seats: []*seating.Request{seats}}, nil
}

// buildReplacement returns the ticket on ride for which ticket is exchanged, if the rules allow that.
func buildReplacement(
	snapshot *catalog.Catalog, order station.Order, ticket station.Ticket, ride station.Ride, metadata station.Metadata,
) (replacement station.Ticket, err error) {
	replacement = ticket
	replacement.AssignRide(ride, 0)
	replacement.Replaces = ticket.Number
	replacement.State = station.TicketIssued
	replacement.Version = 1
	if err := priceTicket(snapshot, ride, &replacement); err != nil {
		return replacement, err
	}
	if err := checkExchange(snapshot, order, ticket, replacement, metadata); err != nil {
		return replacement, err
	}
	return replacement, checkRealName(snapshot, ride, replacement)
}

func checkExchange(
	snapshot *catalog.Catalog,
	order station.Order,
	ticket, replacement station.Ticket,
	metadata station.Metadata,
) error {
	exchangeCount := 0
	for later := ticket; later.Replaces != 0; {
		earlier, _ := order.Ticket(later.Replaces)
		if !later.IsReissueOf(earlier) {
			exchangeCount++
		}
		later = earlier
	}
	rules := snapshot.GetCarrierRules(ticket.Carrier)
	departureTime, _ := snapshot.GetDepartureTime(ticket)
	closes := departureTime.Add(-station.Minutes(rules.ExchangeMinutes))
	switch {
	case ticket.Departure == replacement.Departure && ticket.Legs == replacement.Legs:
		return station.Errorf(
			station.CodeInvalid,
			"ticket %s is for that ride already; choose another departure",
			ticket.Number.String(),
		)
	case FindFeeWaiver(snapshot, ticket, metadata) != WaiverNone || metadata.Approver != "":
		return nil
	case exchangeCount >= rules.ExchangeTimes:
		return station.Errorf(
			station.CodeWrongState,
			"ticket %s cannot be exchanged again; refund it and sell another",
			ticket.Number.String(),
		)
	case metadata.At.After(closes):
		return station.Errorf(
			station.CodeTooLate,
			"exchanges of ticket %s ended at %s; refund it and sell another",
			ticket.Number.String(),
			snapshot.FormatTime(closes),
		)
	}
	return nil
}

func buildDifferencePayments(
	order station.Order,
	difference station.Money,
	payment station.Payment,
	terms station.PaymentTerms,
) ([]station.Payment, error) {
	if difference <= 0 {
		return terms.BuildRefundPayments(order, -difference, payment.Method)
	}
	payment.Method = cmp.Or(payment.Method, sliceutil.First(order.Payments).Method)
	return terms.ValidatePayments([]station.Payment{payment}, difference)
}

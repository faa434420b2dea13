package ticketing

import (
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/seating"
)

// ReservationRequest asks for the seats of a sale to be kept until its buyer pays.
type ReservationRequest struct {
	SaleRequest // without payments
	// Expires is optional. It can only be earlier than the rule reservation_minutes gives.
	Expires time.Time `json:"Expires,omitzero"`
}

// PaymentRequest asks for the tickets of a reservation to be sold.
type PaymentRequest struct {
	station.Actor `json:"-"`
	Key           station.IdempotencyKey `json:"-"`
	Reservation   station.ReservationID  `json:"Reservation"`
	Payments      []station.Payment      `json:"Payments"` // one may leave its amount zero, for the rest
}

// BuildReservation checks request and returns its draft.
func BuildReservation(snapshot *catalog.Catalog, request ReservationRequest, metadata station.Metadata) (Draft, error) {
	buyer, err := request.validateBuyer()
	if err != nil {
		return Draft{}, err
	}
	if request.IsTicketless() {
		return Draft{}, station.Errorf(station.CodeInvalid, "a reservation needs passengers; sell extras alone at once")
	}
	itinerary, quote, err := priceSale(snapshot, request.SaleRequest, metadata.At)
	if err != nil {
		return Draft{}, err
	}
	if !slices.ContainsFunc(itinerary.seats, func(seats *seating.Request) bool { return !seats.IsEmpty() }) {
		return Draft{}, station.Errorf(station.CodeInvalid,
			"%s has no seat numbers, so there is nothing to reserve; sell the tickets", itinerary.seats[0].Ride.Trip)
	}
	expires, err := request.getExpiry(snapshot, itinerary.listRides(), metadata.At)
	if err != nil {
		return Draft{}, err
	}
	entry := station.NewEntry(station.KindReserve, metadata)
	entry.Reservation = &station.Reservation{
		ID:      station.NewReservationID(request.Seller),
		Version: 1,
		State:   station.ReservationOpen,
		Expires: expires,
		Seller:  request.Seller,
		Buyer:   buyer,
		Pickup:  request.Pickup,
		Total:   quote.Total,
		Tickets: itinerary.tickets,
		Extras:  quote.Extras,
	}
	return Draft{Entry: entry, Seats: itinerary.seats}, nil
}

func (r ReservationRequest) validateBuyer() (station.Buyer, error) {
	buyer, err := r.Buyer.Validate()
	switch {
	case err != nil:
		return buyer, err
	case buyer == station.Buyer{}:
		return buyer, station.Errorf(station.CodeInvalid, "a reservation needs the buyer's name or phone")
	case r.Pickup && buyer.Phone == "":
		return buyer, newPickupPhoneError()
	}
	return buyer, nil
}

// FindReservationDeadline returns the latest time until which seats on rides can stay unpaid,
// or an error if that is not after now.
func FindReservationDeadline(snapshot *catalog.Catalog, rides []station.Ride, now time.Time) (time.Time, error) {
	first := slices.MinFunc(rides, func(a, b station.Ride) int { return a.Departs().Compare(b.Departs()) })
	rules := &snapshot.Rules
	deadline := first.Departs().Add(-station.Minutes(max(rules.ReservationMinutes, rules.SaleClosesMinutes)))
	if !now.Before(deadline) {
		return deadline, station.Errorf(station.CodeSalesClosed,
			"reservations for %s closed at %s; sell the tickets now, or choose a later departure",
			first.Trip, snapshot.FormatTime(deadline))
	}
	return deadline, nil
}

// getExpiry returns the time at which a reservation of rides expires, if it is made at the time now.
func (r ReservationRequest) getExpiry(
	snapshot *catalog.Catalog,
	rides []station.Ride,
	now time.Time,
) (time.Time, error) {
	deadline, err := FindReservationDeadline(snapshot, rides, now)
	if err != nil || r.Expires.IsZero() {
		return deadline, err
	}
	expires := r.Expires.Truncate(time.Millisecond) // the precision of a claim
	if !expires.After(now) || expires.After(deadline) {
		return deadline, station.Errorf(station.CodeInvalid,
			"this reservation can expire between now and %s; give a time in that range, or none",
			snapshot.FormatTime(deadline))
	}
	return expires, nil
}

// CheckPayable returns the reason that actor cannot take the payment for reservation at the time now, or nil.
// A supervisor can allow the payment of an expired one.
func CheckPayable(
	snapshot *catalog.Catalog, reservation *station.Reservation, actor station.Actor, now time.Time,
) error {
	switch state := reservation.GetState(now); {
	case state == station.ReservationPaid:
		return newAlreadyPaidError(reservation)
	case state == station.ReservationReleased:
		return station.Errorf(station.CodeWrongState,
			"reservation %s was released; make a new sale", reservation.ID.String())
	case state == station.ReservationExpired && actor.Approver == "":
		return station.Errorf(station.CodeTooLate, "reservation %s expired at %s; make a new sale",
			reservation.ID.String(), snapshot.FormatTime(reservation.Expires))
	}
	return nil
}

func newAlreadyPaidError(reservation *station.Reservation) error {
	return station.Errorf(station.CodeWrongState, "reservation %s is paid already; its order is %s",
		reservation.ID.String(), reservation.Order.String())
}

// ReservedSeats is a reservation with the ledger's claims on its departures.
type ReservedSeats struct {
	*station.Reservation
	SeatMaps map[station.DepartureID]*seating.SeatMap
}

// BuildPayment returns the draft of the sale that pays reserved. pickupPrefix is as for BuildSale.
func BuildPayment(
	snapshot *catalog.Catalog, reserved ReservedSeats, request PaymentRequest,
	metadata station.Metadata, pickupPrefix int,
) (Draft, error) {
	if err := CheckPayable(snapshot, reserved.Reservation, request.Actor, metadata.At); err != nil {
		return Draft{}, err
	}
	entry := station.NewEntry(station.KindSale, metadata)
	entry.Order = &station.Order{Total: reserved.Total, Buyer: reserved.Buyer}
	entry.Tickets = slices.Clone(reserved.Tickets)
	entry.Extras = slices.Clone(reserved.Extras)
	entry.FareLimits = listFareLimits(snapshot, entry.Tickets)
	entry.EndReservation(reserved.Reservation, station.ReservationPaid)
	if reserved.Pickup {
		entry.Order.Pickup.Pool = station.NewCodePool(pickupPrefix, metadata.Day)
	}
	draft := Draft{Entry: entry}
	for _, tickets := range station.GroupByJourney(entry.Tickets) {
		ticket := tickets[0]
		ride, err := snapshot.FindRideOnSale(ticket.Departure, ticket.From, ticket.To, metadata.At, request.Actor)
		if err != nil {
			return Draft{}, err
		}
		draft.Seats = append(draft.Seats, reserved.newSeatRequest(snapshot, ride, tickets))
		for i := range tickets {
			tickets[i].AssignRide(ride, 0)
		}
	}
	var err error
	entry.Payments, err = snapshot.Prices.ValidatePayments(request.Payments, reserved.Total)
	return draft, err
}

// newSeatRequest asks for the reserved seats of tickets, which are on ride. It accepts other seats only if the
// reservation has lost one of its own: after its expiry, or to a ticket that was sold offline.
func (r ReservedSeats) newSeatRequest(
	snapshot *catalog.Catalog, ride station.Ride, tickets []station.Ticket,
) *seating.Request {
	request := snapshot.NewSeatRequest(ride, station.ListFareTypes(tickets)...)
	request.ConfirmedHold = int64(r.ID)
	request.ReplacesReservation = true
	isOwn := func(claim station.Claim) bool {
		return claim.Kind == station.ClaimReserved && claim.Owner == int64(r.ID) && claim.Legs.Covers(ride.Legs)
	}
	intactCount := 0
	for _, claim := range station.ListTicketClaims(tickets...) {
		if claim.Seat.IsChildPlace() {
			continue
		}
		request.Preferred = append(request.Preferred, claim.Seat)
		if ride.HasSeat(claim.Seat) && slices.ContainsFunc(r.SeatMaps[ride.ID].ClaimsOn(claim.Seat), isOwn) {
			intactCount++
		}
	}
	request.PreferredOnly = intactCount >= request.SeatCount
	return &request
}

// BuildRelease returns the draft that ends reservation, which is open or expired, without a sale.
func BuildRelease(reservation *station.Reservation, metadata station.Metadata) (Draft, error) {
	if reservation.State == station.ReservationPaid {
		return Draft{}, newAlreadyPaidError(reservation)
	}
	entry := station.NewEntry(station.KindRelease, metadata)
	entry.EndReservation(reservation, station.ReservationReleased)
	entry.AuditEvent = station.AuditEvent{Action: station.ActionReservationRelease, Subject: reservation.ID.String()}
	return Draft{Entry: entry}, nil
}

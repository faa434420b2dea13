package httpapi

import (
	"context"
	"net/http"
	"time"

	"wicket/station"
	"wicket/station/ticketing"
)

func (s *server) registerReservationOperations() {
	s.register(operation{
		id: "reserve", pattern: "POST /v1/reservations", summary: "Keep seats for a named buyer, unpaid",
		status: http.StatusCreated,
	}, s.reserveSeats)
	s.register(operation{
		id: "listReservations", pattern: "GET /v1/reservations", summary: "List your reservations, or a buyer's",
	}, s.listReservations)
	s.register(operation{
		id: "getReservation", pattern: "GET /v1/reservations/{id}", summary: "Show a reservation",
	}, s.getReservation)
	s.register(operation{
		id: "payReservation", pattern: "POST /v1/reservations/{id}/pay", summary: "Sell a reservation's tickets",
		status: http.StatusCreated,
	}, s.payReservation)
	s.registerRaw(operation{
		id: "releaseReservation", pattern: "DELETE /v1/reservations/{id}", summary: "Give reserved seats back",
		status: http.StatusNoContent,
	}, s.releaseReservation)
}

// ReservationRequest is the body of a request to reserve seats: an order without a payment.
type ReservationRequest struct {
	OrderRequest
	Expires string `json:"expires,omitempty" format:"date-time" doc:"If left out, the latest that the rules allow"`
}

// Parse validates the request's syntax, and returns it without its actor and key.
func (r *ReservationRequest) Parse(currency station.Currency) (ticketing.ReservationRequest, error) {
	var request ticketing.ReservationRequest
	if r.Payment != nil || len(r.Payments) > 0 {
		return request, station.Errorf(station.CodeInvalid,
			"a reservation has no payment; leave it out, and pay the reservation later")
	}
	var err error
	request.SaleRequest, err = r.OrderRequest.Parse(currency)
	if err != nil || r.Expires == "" {
		return request, err
	}
	expires, err := time.Parse(time.RFC3339, r.Expires)
	if err != nil {
		return request, station.Errorf(station.CodeInvalid,
			"%q is not a time; write expires like 2027-02-01T08:30:00+08:00", r.Expires)
	}
	request.Expires = expires.UTC() // One instant has one fingerprint, in whichever zone it is written.
	return request, nil
}

// PaymentRequest is the body of a request to pay a reservation.
type PaymentRequest struct {
	Payment  *Payment  `json:"payment,omitempty" doc:"Give this or payments"`
	Payments []Payment `json:"payments,omitempty" doc:"A split payment"`
}

// Parse validates the request's syntax, and returns its payments.
func (r PaymentRequest) Parse(currency station.Currency) ([]station.Payment, error) {
	payments := r.Payments
	if r.Payment != nil {
		if len(r.Payments) > 0 {
			return nil, station.Errorf(station.CodeInvalid, "give payment or payments, not both")
		}
		payments = []Payment{*r.Payment}
	}
	return parseSlice(payments, func(payment Payment) (station.Payment, error) { return payment.parse(currency) })
}

// ReservedJourney is one ride of a reservation.
type ReservedJourney struct {
	Departure     string   `json:"departure"`
	From          string   `json:"from"`
	To            string   `json:"to"`
	DepartureTime string   `json:"departs" format:"date-time" doc:"With any delay"`
	Trip          string   `json:"trip"`
	Seats         []string `json:"seats" nullable:"false"`
}

// Reservation is the JSON representation of a reservation.
type Reservation struct {
	ID        string            `json:"id" example:"R5K2M9QX"`
	State     string            `json:"state" enum:"open,expired,paid,released"`
	Seats     []string          `json:"seats" nullable:"false" doc:"Of all journeys, in their order"`
	Total     string            `json:"total" doc:"What the payment must add up to"`
	Currency  string            `json:"currency"`
	ExpiresAt string            `json:"expires" format:"date-time"`
	Buyer     Buyer             `json:"buyer,omitzero"`
	Journeys  []ReservedJourney `json:"journeys" nullable:"false"`
	Order     string            `json:"order,omitempty" doc:"Once it is paid"`
}

// Reservations lists reservations in the order of their expiry times.
type Reservations struct {
	Reservations []Reservation `json:"reservations" nullable:"false"`
}

// PresentReservation converts reservation, in its state at the time now.
func (p Presenter) PresentReservation(reservation *station.Reservation, now time.Time) Reservation {
	view := Reservation{
		ID:        reservation.ID.String(),
		State:     string(reservation.GetState(now)),
		Seats:     formatTicketSeats(reservation.Tickets),
		Total:     p.formatMoney(reservation.Total),
		Currency:  p.Group.Currency.Code,
		ExpiresAt: reservation.Expires.In(p.Timetable.Zone(reservation.Tickets[0].From)).Format(rfc3339Milli),
		Buyer:     Buyer(reservation.Buyer),
		Journeys:  mapSlice(station.GroupByJourney(reservation.Tickets), p.presentReservedJourney),
	}
	if reservation.Order != 0 {
		view.Order = reservation.Order.String()
	}
	return view
}

// PresentReservations converts reservations, in their states at the time now.
func (p Presenter) PresentReservations(reservations []*station.Reservation, now time.Time) Reservations {
	return Reservations{Reservations: mapSlice(reservations, func(reservation *station.Reservation) Reservation {
		return p.PresentReservation(reservation, now)
	})}
}

func (p Presenter) presentReservedJourney(tickets []station.Ticket) ReservedJourney {
	ticket := tickets[0]
	departureTime, _ := p.GetDepartureTime(ticket)
	return ReservedJourney{
		Departure:     ticket.Departure.String(),
		From:          string(ticket.From),
		To:            string(ticket.To),
		DepartureTime: departureTime.Format(time.RFC3339),
		Trip:          ticket.Trip,
		Seats:         formatTicketSeats(tickets),
	}
}

func formatTicketSeats(tickets []station.Ticket) []string {
	return mapSlice(station.ListSeats(station.ListTicketClaims(tickets...)), station.Seat.String)
}

type reserveInput struct {
	IdempotencyHeader
	Body ReservationRequest
}

func (s *server) reserveSeats(ctx context.Context, caller principal, input *reserveInput) (Reservation, error) {
	request, err := input.Body.Parse(s.currency())
	if err != nil {
		return Reservation{}, err
	}
	request.Actor = caller.actor()
	request.Key = input.Key
	reservation, err := s.sales.Reserve(ctx, request)
	if err != nil {
		return Reservation{}, err
	}
	return s.newPresenter(caller).PresentReservation(reservation, s.sales.Now()), nil
}

type listReservationsInput struct {
	Phone string `query:"phone" doc:"The buyer's"`
	Name  string `query:"name" doc:"The buyer's"`
}

// listReservations returns a buyer's reservations in any state, or without a buyer the caller's open ones.
func (s *server) listReservations(
	ctx context.Context, caller principal, input *listReservationsInput,
) (Reservations, error) {
	buyer, err := station.Buyer{Name: input.Name, Phone: input.Phone}.Validate()
	if err != nil {
		return Reservations{}, err
	}
	now := s.sales.Now()
	filter := station.ReservationQuery{
		Name:   station.NormalizeName(buyer.Name),
		Phone:  buyer.Phone,
		Seller: caller.Seller,
	}
	if buyer == (station.Buyer{}) {
		filter.OpenAt = now
	}
	reservations, err := s.sales.Queries.FindReservations(ctx, filter)
	return s.newPresenter(caller).PresentReservations(reservations, now), err
}

// ReservationPath is the reservation ID in a path.
type ReservationPath struct {
	ID string `path:"id"`
}

func (s *server) getReservation(ctx context.Context, caller principal, input *ReservationPath) (Reservation, error) {
	id, err := station.ParseReservationID(input.ID)
	if err != nil {
		return Reservation{}, err
	}
	reservation, err := s.sales.Queries.GetReservation(ctx, caller.actor(), id)
	if err != nil {
		return Reservation{}, err
	}
	return s.newPresenter(caller).PresentReservation(reservation, s.sales.Now()), nil
}

type payReservationInput struct {
	IdempotencyHeader
	ReservationPath
	Body PaymentRequest
}

func (s *server) payReservation(ctx context.Context, caller principal, input *payReservationInput) (Order, error) {
	id, err := station.ParseReservationID(input.ID)
	if err != nil {
		return Order{}, err
	}
	payments, err := input.Body.Parse(s.currency())
	if err != nil {
		return Order{}, err
	}
	request := ticketing.PaymentRequest{Actor: caller.actor(), Key: input.Key, Reservation: id, Payments: payments}
	order, err := s.sales.PayReservation(ctx, request)
	if err != nil {
		return Order{}, err
	}
	return s.newPresenter(caller).PresentOrder(order), nil
}

func (s *server) releaseReservation(ctx context.Context, caller principal, input *ReservationPath) (*struct{}, error) {
	id, err := station.ParseReservationID(input.ID)
	if err != nil {
		return nil, err
	}
	return nil, s.sales.ReleaseReservation(ctx, caller.actor(), id)
}

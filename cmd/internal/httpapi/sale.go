package httpapi

import (
	"context"
	"net/http"

	"wicket/station"
	"wicket/station/seating"
	"wicket/station/ticketing"
)

func (s *server) registerSaleOperations() {
	s.registerReservationOperations()
	s.register(operation{
		id: "listConnections", pattern: "GET /v1/connections",
		summary: "List a day's ways between two stops with one change",
	}, s.listConnections)
	s.register(operation{
		id: "hold", pattern: "POST /v1/holds", summary: "Keep seats while someone pays", status: http.StatusCreated,
	}, s.holdSeats)
	s.registerRaw(operation{
		id: "release", pattern: "DELETE /v1/holds/{id}", summary: "Give held seats back", status: http.StatusNoContent,
	}, s.releaseHold)
	s.register(operation{
		id: "sell", pattern: "POST /v1/orders", summary: "Sell tickets", status: http.StatusCreated,
	}, s.sellTickets)
	s.register(operation{
		id: "lookUpKey", pattern: "GET /v1/orders/by-key", summary: "Show the order that a key sold",
	}, s.findOrderByKey)
	s.register(operation{
		id: "cancelKey", pattern: "DELETE /v1/orders/by-key",
		summary: "Void a key's sale, if it has one, and end the key",
	}, s.cancelKey)
	s.register(operation{
		id: "pickUp", pattern: "POST /v1/pickups", summary: "Hand over an order's tickets, once",
	}, s.collectOrder)
	s.register(operation{
		id: "print", pattern: "POST /v1/orders/{id}/print",
		summary: "Print an order's tickets on this terminal's printer", targetParameter: orderParameter,
	}, s.printTickets)
}

// Hold keeps seats during a payment.
type Hold struct {
	ID        seating.HoldID `json:"id"`
	Seats     []string       `json:"seats" nullable:"false"`
	ExpiresAt string         `json:"expires" format:"date-time"`
}

// rfc3339Milli is the RFC 3339 layout with milliseconds, the precision of a hold's stored expiry.
const rfc3339Milli = "2006-01-02T15:04:05.000Z07:00"

// NewHold converts hold to its JSON representation.
func NewHold(hold ticketing.Hold) Hold {
	return Hold{
		ID:        hold.ID,
		Seats:     mapSlice(hold.Seats, station.Seat.String),
		ExpiresAt: hold.Expires.Format(rfc3339Milli),
	}
}

type holdInput struct{ Body HoldRequest }

func (s *server) holdSeats(ctx context.Context, caller principal, input *holdInput) (Hold, error) {
	request, err := input.Body.Parse()
	if err != nil {
		return Hold{}, err
	}
	request.Actor = caller.actor()
	request.UsesToken = true
	hold, err := s.sales.HoldSeats(ctx, request)
	if err != nil {
		return Hold{}, err
	}
	return NewHold(hold), nil
}

type releaseInput struct {
	ID seating.HoldID `path:"id"`
}

func (s *server) releaseHold(ctx context.Context, caller principal, input *releaseInput) (*struct{}, error) {
	return nil, s.sales.ReleaseHold(ctx, caller.actor(), input.ID)
}

type saleInput struct {
	IdempotencyHeader
	Body OrderRequest
}

func (s *server) sellTickets(ctx context.Context, caller principal, input *saleInput) (Order, error) {
	request, err := input.Body.Parse(s.currency())
	if err != nil {
		return Order{}, err
	}
	request.Actor = caller.actor()
	request.Key = input.Key
	order, err := s.sales.Sell(ctx, request)
	if err != nil {
		return Order{}, err
	}
	return s.newPresenter(caller).PresentOrder(order), nil
}

func (s *server) findOrderByKey(ctx context.Context, caller principal, input *IdempotencyHeader) (Order, error) {
	order, err := s.sales.FindOrderByKey(ctx, caller.actor(), input.Key)
	if err != nil {
		return Order{}, err
	}
	return s.newPresenter(caller).PresentOrder(order), nil
}

func (s *server) cancelKey(ctx context.Context, caller principal, input *IdempotencyHeader) (Receipt, error) {
	receipt, err := s.sales.CancelKey(ctx, caller.actor(), input.Key)
	if err != nil {
		return Receipt{}, err
	}
	return s.newPresenter(caller).PresentReceipt(receipt), nil
}

type pickupRequest struct {
	Code       station.PickupCode `json:"code"`
	PhoneLast4 string             `json:"phone_last4"`
}

type pickupInput struct {
	Key  station.IdempotencyKey `header:"Idempotency-Key" doc:"With it, a repeat gets the same answer"`
	Body pickupRequest
}

func (s *server) collectOrder(ctx context.Context, caller principal, input *pickupInput) (Order, error) {
	order, err := s.sales.Collect(ctx, ticketing.CollectRequest{
		Actor: caller.actor(), Key: input.Key, Code: input.Body.Code, PhoneLast4: input.Body.PhoneLast4,
	})
	if err != nil {
		return Order{}, err
	}
	return s.newPresenter(caller).PresentOrder(order), nil
}

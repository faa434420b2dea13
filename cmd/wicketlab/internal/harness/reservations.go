package harness

import (
	"context"
	"net/http"
)

// Journey is one ride of an order that has several.
type Journey struct {
	Ride
	Hold string `json:"hold,omitempty"`
}

// ListRides returns the ride of each journey of the order.
func (r OrderRequest) ListRides() []Ride {
	if len(r.Journeys) == 0 {
		return []Ride{r.Ride}
	}
	rides := make([]Ride, len(r.Journeys))
	for i, journey := range r.Journeys {
		rides[i] = journey.Ride
	}
	return rides
}

// Reservation is the response of POST /v1/reservations.
type Reservation struct {
	ID    string   `json:"id"`
	Seats []string `json:"seats"`
	Total Cents    `json:"total"`
}

// CreateReservation reserves the seats of request, without its payment, under the idempotency key.
func (c *Client) CreateReservation(ctx context.Context, key string, request OrderRequest) (Reservation, error) {
	request.Payment = Payment{}
	return c.sendRequest[Reservation](ctx, http.MethodPost, "/v1/reservations", key, request)
}

// PayReservation buys the tickets of the reservation with id.
func (c *Client) PayReservation(ctx context.Context, key, id string, payment Payment) (Order, error) {
	body := map[string]Payment{"payment": payment}
	return c.sendRequest[Order](ctx, http.MethodPost, "/v1/reservations/"+id+"/pay", key, body)
}

// ReleaseReservation ends the reservation with id.
func (c *Client) ReleaseReservation(ctx context.Context, id string) error {
	_, err := c.sendRequest[struct{}](ctx, http.MethodDelete, "/v1/reservations/"+id, "", nil)
	return err
}

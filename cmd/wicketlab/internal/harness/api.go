package harness

import (
	"fmt"
	"strconv"
	"strings"
)

// The API's request and response types are declared again here, so that an incompatible change to them
// breaks the lab as it would break any other client.

// Cents is an amount in hundredths of Currency.
type Cents int64

// UnmarshalText parses an amount with two decimals.
func (c *Cents) UnmarshalText(text []byte) error {
	cents, err := strconv.ParseInt(strings.Replace(string(text), ".", "", 1), 10, 64)
	if err != nil {
		return fmt.Errorf("parse the amount %q: %w", text, err)
	}
	*c = Cents(cents)
	return nil
}

// MarshalText formats c, which must not be negative, with two decimals.
func (c Cents) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%d.%02d", c/100, c%100), nil }

// Status is the response of GET /v1/status.
type Status struct {
	Mode           string `json:"mode"`
	Unsynced       int    `json:"unsynced"`
	OfflineNumbers int    `json:"offline_numbers"`
	OfflineSeats   int    `json:"offline_seats"`
}

// Ride is the part of a departure between two stops.
type Ride struct {
	Departure string `json:"departure"`
	From      string `json:"from"`
	To        string `json:"to"`
}

// HoldRequest is the body of POST /v1/holds.
type HoldRequest struct {
	Ride
	Count      int `json:"count"`
	TTLSeconds int `json:"ttl_seconds,omitempty"`
}

// Passenger is one traveller of an order.
type Passenger struct {
	FareType string `json:"fare_type"`
	Name     string `json:"name,omitempty"`
}

// Payment is the payment method of an order.
type Payment struct {
	Method string `json:"method"`
}

// Buyer is the contact data of an order.
type Buyer struct {
	Phone string `json:"phone,omitempty"`
}

// OrderRequest is the body of POST /v1/orders.
type OrderRequest struct {
	Ride
	Passengers []Passenger    `json:"passengers"`
	Journeys   []Journey      `json:"journeys,omitempty"` // in place of Ride and Hold
	Extras     []ExtraRequest `json:"extras,omitempty"`
	Payment    Payment        `json:"payment,omitzero"`
	Hold       string         `json:"hold,omitempty"`
	Buyer      Buyer          `json:"buyer,omitzero"`
	Pickup     bool           `json:"pickup,omitempty"`
}

// Order is the response to a sale, an exchange or a pickup.
type Order struct {
	ID         string   `json:"id"`
	Total      Cents    `json:"total"`
	PickupCode string   `json:"pickup_code"`
	Tickets    []Ticket `json:"tickets"`
	Extras     []Extra  `json:"extras"`
}

// Ticket is one passenger's ride.
type Ticket struct {
	Number string `json:"number"`
	Order  string `json:"order"`
	Ride
	Seat  string `json:"seat"`
	Name  string `json:"name"`
	Fare  Cents  `json:"fare"`
	State string `json:"state"`
}

// Refund is the response to a refund: the amount paid back, and the fee retained.
type Refund struct {
	Refunded Cents `json:"refunded"`
	Fee      Cents `json:"fee"`
}

// ExtraRequest asks for units of an extra.
type ExtraRequest struct {
	ID    string `json:"id"`
	Count int    `json:"count"`
}

// Extra is a line of an order that is not a ticket.
type Extra struct {
	Ticket string `json:"ticket"` // empty if it was sold alone
	Amount Cents  `json:"amount"`
}

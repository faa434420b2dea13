package baseline

import (
	"slices"
	"strconv"
	"time"

	"wicket/cmd/wicketlab/internal/harness"
	"wicket/station"
)

// Order is the response to a sale, with the JSON shape of Wicket's.
type Order struct {
	ID      station.OrderID  `json:"id"`
	State   string           `json:"state"`
	Total   harness.Cents    `json:"total"`
	Tickets []harness.Ticket `json:"tickets"`
}

// sale is a validated request, and what Server.Sell has allocated for it.
type sale struct {
	request   harness.OrderRequest
	soldAt    time.Time
	departure station.DepartureID
	legs      station.Legs // indexes in harness.Stops

	seat         int
	orderID      station.OrderID
	ticketNumber station.TicketNumber
}

func newSale(request harness.OrderRequest) (sale, error) {
	legs := station.Legs{From: slices.Index(harness.Stops, request.From), To: slices.Index(harness.Stops, request.To)}
	departure, err := station.ParseDepartureID(request.Departure)
	if err != nil || legs.From < 0 || legs.To <= legs.From || len(request.Passengers) != 1 {
		return sale{}, &harness.APIError{
			Code:   "invalid",
			Detail: "the recipe sells one ticket on a ride of the lab's route",
		}
	}
	return sale{request: request, soldAt: time.Now(), departure: departure, legs: legs}, nil
}

func (s *sale) legCount() int { return s.legs.To - s.legs.From }

func (s *sale) fare() int { return s.legCount() * harness.LegFare }

func (s *sale) toOrder() Order {
	ticket := harness.Ticket{
		Number: s.ticketNumber.String(),
		Order:  s.orderID.String(),
		Ride:   s.request.Ride,
		Seat:   strconv.Itoa(s.seat),
		Fare:   harness.Cents(s.fare()),
		State:  "issued",
	}
	return Order{ID: s.orderID, State: "paid", Total: ticket.Fare, Tickets: []harness.Ticket{ticket}}
}

package wickettest

import (
	"wicket/station"
	"wicket/station/ticketing"
)

// NewSaleRequest returns a request, with a new idempotency key, for passengerCount full fares paid in cash.
func NewSaleRequest(ride station.Ride, passengerCount int) ticketing.SaleRequest {
	return ticketing.SaleRequest{
		Key:        station.NewIdempotencyKey(),
		Departure:  ride.ID,
		From:       ride.From(),
		To:         ride.To(),
		Passengers: make([]ticketing.Passenger, passengerCount),
		Payments:   []station.Payment{{Method: station.MethodCash}},
	}
}

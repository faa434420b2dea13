package main

import (
	"context"

	"wicket/station"
	"wicket/station/pos"
	"wicket/station/ticketing"
)

// demoBuyerPhone finds the demo's reservation.
const demoBuyerPhone = "5550100"

// reserveDemoSeats reserves two seats on tomorrow's first bus to the first stop that the window's station serves.
func (c *cli) reserveDemoSeats(ctx context.Context, sales *pos.Service) error {
	snapshot := sales.Catalog()
	from := sales.Terminal.Station
	to := snapshot.Timetable.ListReachableStops(from)[0].ID
	rides, err := snapshot.ListRides(from, to, sales.Today().Add(1))
	if err != nil {
		return err
	}
	_, err = sales.Reserve(ctx, ticketing.ReservationRequest{SaleRequest: ticketing.SaleRequest{
		Key:        station.NewIdempotencyKey(),
		Departure:  rides[0].ID,
		From:       from,
		To:         to,
		Passengers: make([]ticketing.Passenger, 2),
		Buyer:      station.Buyer{Name: c.language.T("Buyer"), Phone: demoBuyerPhone},
	}})
	return err
}

package report_test

import (
	"time"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/ticketing"
)

// sellWithVariation sells request, which is for ride. Depending on choice, it adds a journey
// on the next bus, which is the other carrier's, and reserves the seats before it takes the payment.
func (s *simulation) sellWithVariation(
	window *wickettest.Node, request ticketing.SaleRequest, ride station.Ride, choice int,
) (station.Order, error) {
	ctx := s.t.Context()
	if window.Mode() == station.ModeOffline {
		return window.Sell(ctx, request)
	}
	if choice%5 < 2 {
		next := s.cluster.FindRide(ride.From(), ride.To(), ride.Departs().Sub(s.cluster.Now())+time.Hour)
		request.Journeys = []ticketing.Journey{
			{Departure: ride.ID, From: ride.From(), To: ride.To()},
			{Departure: next.ID, From: next.From(), To: next.To()},
		}
		request.Departure = 0
		request.From = ""
		request.To = ""
	}
	if choice%7 >= 2 {
		return window.Sell(ctx, request)
	}
	reservationRequest := ticketing.ReservationRequest{SaleRequest: request}
	reservationRequest.Payments = nil
	reservationRequest.Buyer.Name = "Buyer B"
	reservation, err := window.Reserve(ctx, reservationRequest)
	if err != nil {
		return station.Order{}, err
	}
	return window.PayReservation(ctx, ticketing.PaymentRequest{
		Actor: request.Actor, Key: station.NewIdempotencyKey(), Reservation: reservation.ID, Payments: request.Payments,
	})
}

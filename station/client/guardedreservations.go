package client

import (
	"context"

	"wicket/station"
)

func (g guardedLedger) FindReservations(
	ctx context.Context, query station.ReservationQuery,
) ([]*station.Reservation, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]*station.Reservation, error) {
		return g.ledger.FindReservations(ctx, query)
	})
}

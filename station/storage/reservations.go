package storage

import (
	"context"

	"wicket/station"
)

// ReservationReader reads reservations.
type ReservationReader interface {
	// FindReservations returns the current version of up to station.MaxPageSize reservations that match query,
	// in the order of their expiry times.
	FindReservations(ctx context.Context, query station.ReservationQuery) ([]*station.Reservation, error)
}

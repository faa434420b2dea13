package pos

import (
	"context"
	"errors"

	"wicket/station"
	"wicket/station/query"
	"wicket/station/transfer"
)

// ListAvailability returns the rides between two stops on date, earliest first, as this terminal can sell them.
func (s *Service) ListAvailability(
	ctx context.Context, from, to station.StopID, date station.Date,
) ([]query.Availability, error) {
	rides, err := s.Catalog().ListRides(from, to, date)
	if err != nil {
		return nil, err
	}
	return s.LoadAvailability(ctx, rides)
}

// GetAvailability returns one ride with its seat map.
func (s *Service) GetAvailability(
	ctx context.Context, departure station.DepartureID, from, to station.StopID,
) (query.Availability, error) {
	ride, err := s.Catalog().FindRide(departure, from, to)
	if err != nil {
		return query.Availability{}, err
	}
	availabilities, err := s.LoadAvailability(ctx, []station.Ride{ride})
	if err != nil {
		return query.Availability{}, err
	}
	return availabilities[0], nil
}

// LoadAvailability returns the seats of rides from the ledger or, offline, from this terminal and its peers.
func (s *Service) LoadAvailability(ctx context.Context, rides []station.Ride) ([]query.Availability, error) {
	if s.Mode() != station.ModeOffline {
		availabilities, err := s.Queries.LoadLedgerAvailability(ctx, rides)
		if !errors.Is(err, station.ErrUnreachable) {
			return availabilities, err
		}
	}
	return s.Queries.BuildOfflineAvailability(
		rides,
		s.inventory,
		transfer.ListRideOffers(ctx, s.Queries.Peers, rides),
	), nil
}

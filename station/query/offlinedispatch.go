package query

import (
	"context"

	"wicket/station"
)

// ListDispatchDepartures is ListDeparturesAsOperated, except that without the ledger it lists the catalog's departures.
func (s *Service) ListDispatchDepartures(ctx context.Context, date station.Date) ([]*station.Departure, error) {
	departures, err := s.ListDeparturesAsOperated(ctx, date)
	if station.GetErrorCode(err) == station.CodeNeedsLedger {
		return s.Catalog().ListDepartures(date), nil
	}
	return departures, err
}

// refreshOfflineChanges applies the offline changes that other processes of this data directory have stored.
// If isOffline, it also exchanges them with the station's terminals.
func (s *Service) refreshOfflineChanges(ctx context.Context, isOffline bool) error {
	if err := s.client.LoadOfflineChanges(ctx); err != nil {
		return err
	}
	if isOffline {
		s.client.ExchangeOfflineChanges(ctx, s.client.ListNearbyPeers())
	}
	return nil
}

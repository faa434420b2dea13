package pos

import (
	"context"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/ticketing"
)

// Sell makes a sale, or returns the one that was made under the request's key before.
// When it returns an order, that order is on disk and will be in the ledger exactly once.
func (s *Service) Sell(ctx context.Context, request ticketing.SaleRequest) (station.Order, error) {
	build := func(snapshot *catalog.Catalog, isOffline bool) (ticketing.Draft, error) {
		metadata := s.NewMetadata(request.Actor)
		draft, err := ticketing.BuildSale(snapshot, request, metadata, s.Terminal.Prefix)
		if err != nil {
			return draft, err
		}
		if request.Pickup && isOffline {
			return draft, station.NewNeedsLedgerError()
		}
		return draft, s.Shifts.checkOperator(metadata)
	}
	keyed := keyedRequest{actor: request.Actor, key: request.Key, kind: station.KindSale, body: request}
	entry, err := s.executeIdempotent(ctx, keyed, command{build: build})
	if err != nil {
		return station.Order{}, err
	}
	var order station.Order
	entry.ApplyTo(&order)
	return order, nil
}

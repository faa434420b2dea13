package pos

import (
	"context"
	"slices"
	"strings"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/ticketing"
)

// Collect marks an order as picked up, once, whoever sold it.
func (s *Service) Collect(ctx context.Context, request ticketing.CollectRequest) (station.Order, error) {
	if request.Key == "" {
		request.Key = station.NewIdempotencyKey()
	}
	var order station.Order
	build := func(snapshot *catalog.Catalog, isOffline bool) (draft ticketing.Draft, err error) {
		if isOffline {
			return draft, station.NewNeedsLedgerError()
		}
		order, err = s.findPickupOrder(request)
		if err != nil {
			return draft, err
		}
		return ticketing.BuildCollection(snapshot, order, s.NewMetadata(request.Actor))
	}
	keyed := keyedRequest{actor: request.Actor, key: request.Key, kind: station.KindCollect, body: request}
	entry, err := s.executeIdempotent(ctx, keyed, command{build: build})
	if err != nil {
		return station.Order{}, err
	}
	if order.ID == 0 { // A retry, for which build did not run.
		return s.Queries.GetOrder(ctx, station.Actor{}, entry.OrderID)
	}
	entry.ApplyTo(&order)
	return order, nil
}

// findPickupOrder returns the order with the request's code and phone digits, and rate-limits failures.
func (s *Service) findPickupOrder(request ticketing.CollectRequest) (station.Order, error) {
	code := strings.Join(strings.Fields(station.NormalizeWidth(string(request.Code))), "")
	phoneSuffix := station.NormalizeWidth(request.PhoneLast4)
	caller := "by " + request.Seller + "/" + request.Operator

	// Without the lock, concurrent guesses at one code would all pass before the first is counted.
	unlock := s.keys.locks.lock(station.NewDigest("guess", code))
	defer unlock()
	now := s.Now()
	if !s.pickupLimiter.isAllowed(now, caller, code) {
		return station.Order{}, station.Errorf(station.CodeRateLimited,
			"too many wrong pickup codes; wait a minute, or go to a window")
	}
	if len(code) == station.PickupCodeDigits && len(phoneSuffix) == station.MinPhoneDigits {
		filter := station.OrderQuery{Code: station.PickupCode(code), Limit: station.MaxPageSize}
		orders, err := s.client.Ledger.FindOrders(s.ctx, filter)
		if err != nil {
			return station.Order{}, err
		}
		hasSuffix := func(order station.Order) bool { return strings.HasSuffix(order.Buyer.Phone, phoneSuffix) }
		if index := slices.IndexFunc(orders, hasSuffix); index >= 0 {
			return orders[index], nil
		}
	}
	s.pickupLimiter.recordFailure(now, caller, code)
	return station.Order{}, station.Errorf(station.CodeNotFound, "no order has that code and phone; check both")
}

package query

import (
	"context"
	"slices"
	"strings"

	"wicket/station"
)

// ResolveCarrier returns the spelling of a carrier's name that tickets have, whatever the letter case, width and
// spacing of name. A carrier that is only on past tickets must be spelled exactly. An empty name stays empty.
func (s *Service) ResolveCarrier(ctx context.Context, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	if err := s.RefreshCatalog(ctx); err != nil {
		return "", station.ToUserError(err)
	}
	carriers := s.Catalog().ListCarriers()
	if slices.Contains(carriers, name) {
		return name, nil
	}
	isDifferent := func(carrier string) bool { return station.NormalizeName(carrier) != station.NormalizeName(name) }
	matches := slices.DeleteFunc(slices.Clone(carriers), isDifferent)
	if len(matches) == 1 {
		return matches[0], nil
	}
	orders, err := s.FindOrders(ctx, station.OrderQuery{Carrier: name, Limit: 1})
	switch {
	case err != nil:
		return "", err
	case len(orders) > 0:
		return name, nil
	case len(carriers) == 0:
		return "", station.Errorf(
			station.CodeNotFound,
			"there is no carrier %q; import a timetable that names it first",
			name,
		)
	}
	return "", station.Errorf(
		station.CodeNotFound,
		"there is no carrier %q; use one of: %s",
		name,
		strings.Join(carriers, ", "),
	)
}

// FilterOrders is FindOrders for a query whose Carrier and Seller a person typed. An unknown name is an error.
func (s *Service) FilterOrders(ctx context.Context, query station.OrderQuery) ([]station.Order, error) {
	carrier, err := s.ResolveCarrier(ctx, query.Carrier)
	if err != nil {
		return nil, err
	}
	query.Carrier = carrier
	orders, err := s.FindOrders(ctx, query)
	if err != nil || len(orders) > 0 || query.Seller == "" {
		return orders, err
	}
	return orders, s.checkSellerExists(ctx, query.Seller)
}

// checkSellerExists returns NotFound for a seller that has neither a token nor an order.
func (s *Service) checkSellerExists(ctx context.Context, seller string) error {
	if s.Catalog().HasToken(seller) {
		return nil
	}
	orders, err := s.FindOrders(ctx, station.OrderQuery{Seller: seller, Limit: 1})
	if err != nil || len(orders) > 0 {
		return err
	}
	return station.Errorf(
		station.CodeNotFound,
		"seller %q has no token and no order; `wicket token list` lists the sellers",
		seller,
	)
}

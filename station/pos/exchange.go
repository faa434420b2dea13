package pos

import (
	"cmp"
	"context"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/ticketing"
)

// QuoteExchange returns what Exchange would do now, without numbers or seats. The payments are the difference.
func (s *Service) QuoteExchange(ctx context.Context, request ticketing.ExchangeRequest) (station.Receipt, error) {
	isOffline := s.Mode() == station.ModeOffline
	// No payment has been made yet, so a quote does without the reference that its method may need.
	const placeholderReference = "\u2026"
	request.Payment.Reference = cmp.Or(request.Payment.Reference, placeholderReference)
	quote, err := s.newQuote(s.buildOrderChange(ctx, s.Catalog(), request, isOffline, ticketing.BuildExchange))
	for i := range quote.Payments {
		if quote.Payments[i].Reference == placeholderReference {
			quote.Payments[i].Reference = ""
		}
	}
	return quote, err
}

// Exchange issues new tickets for old ones, all or nothing.
func (s *Service) Exchange(ctx context.Context, request ticketing.ExchangeRequest) (station.Receipt, error) {
	build := func(snapshot *catalog.Catalog, isOffline bool) (ticketing.Draft, error) {
		return s.buildOrderChange(s.ctx, snapshot, request, isOffline, ticketing.BuildExchange)
	}
	keyed := keyedRequest{actor: request.Actor, key: request.Key, kind: station.KindExchange, body: request}
	return newReceipt(s.executeIdempotent(ctx, keyed, command{build: build}))
}

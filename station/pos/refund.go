package pos

import (
	"context"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/internal/sliceutil"
	"wicket/station/ticketing"
)

// QuoteRefund returns what Refund would do now, and changes nothing.
func (s *Service) QuoteRefund(ctx context.Context, request ticketing.RefundRequest) (station.Receipt, error) {
	isOffline := s.Mode() == station.ModeOffline
	return s.newQuote(s.buildOrderChange(ctx, s.Catalog(), request, isOffline, ticketing.BuildRefund))
}

// Refund ends tickets, puts their seats back on sale and records the money that is paid back.
// However many terminals try, a ticket is refunded once.
func (s *Service) Refund(ctx context.Context, request ticketing.RefundRequest) (station.Receipt, error) {
	build := func(snapshot *catalog.Catalog, isOffline bool) (ticketing.Draft, error) {
		return s.buildOrderChange(s.ctx, snapshot, request, isOffline, ticketing.BuildRefund)
	}
	keyed := keyedRequest{actor: request.Actor, key: request.Key, kind: station.KindRefund, body: request}
	return newReceipt(s.executeIdempotent(ctx, keyed, command{build: build}))
}

// selector is a request that names tickets of one order.
type selector interface {
	Selection() ticketing.Selection
}

// buildOrderChange reads the order that request selects from the ledger, and returns the draft that build makes of it.
func (s *Service) buildOrderChange[Request selector](
	ctx context.Context, snapshot *catalog.Catalog, request Request, isOffline bool,
	build func(*catalog.Catalog, station.Order, Request, station.Metadata) (ticketing.Draft, error),
) (ticketing.Draft, error) {
	selection := request.Selection()
	order, err := s.findLedgerOrder(ctx, selection.OrderQuery(), isOffline)
	if err != nil {
		return ticketing.Draft{}, err
	}
	metadata := s.NewMetadata(selection.Actor)
	draft, err := build(snapshot, order, request, metadata)
	if err != nil {
		return draft, err
	}
	return draft, s.Shifts.checkOperator(metadata)
}

// findLedgerOrder reads an order for a change that only the ledger can decide. Its ID is zero if there is none.
func (s *Service) findLedgerOrder(
	ctx context.Context, filter station.OrderQuery, isOffline bool,
) (station.Order, error) {
	if isOffline {
		return station.Order{}, station.NewNeedsLedgerError()
	}
	orders, err := s.client.Ledger.FindOrders(ctx, filter)
	return sliceutil.First(orders), err
}

func newReceipt(entry *station.Entry, err error) (station.Receipt, error) {
	if err != nil {
		return station.Receipt{}, err
	}
	return entry.Receipt(), nil
}

// newQuote returns the receipt that draft would have, or the error that executing it would return.
func (s *Service) newQuote(draft ticketing.Draft, err error) (station.Receipt, error) {
	if err != nil {
		return station.Receipt{}, station.ToUserError(err)
	}
	return newReceipt(draft.Entry, ticketing.CheckCashless(s.Terminal.Kind, draft.Entry))
}

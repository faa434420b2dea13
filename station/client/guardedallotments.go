package client

import (
	"context"
	"time"

	"wicket/station"
	"wicket/station/storage"
)

func (g guardedLedger) ListAllotments(
	ctx context.Context,
	terminal station.TerminalID,
	from station.Date,
) ([]station.Claim, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]station.Claim, error) {
		return g.ledger.ListAllotments(ctx, terminal, from)
	})
}

func (g guardedLedger) CountAllotments(ctx context.Context, from station.Date) ([]storage.AllotmentCount, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]storage.AllotmentCount, error) {
		return g.ledger.CountAllotments(ctx, from)
	})
}

func (g guardedLedger) CountBoardings(
	ctx context.Context,
	departures []station.DepartureID,
) ([]storage.BoardingCount, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]storage.BoardingCount, error) {
		return g.ledger.CountBoardings(ctx, departures)
	})
}

func (g guardedLedger) ListReleaseRequests(ctx context.Context, maxAge time.Duration) ([]station.Claim, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]station.Claim, error) {
		return g.ledger.ListReleaseRequests(ctx, maxAge)
	})
}

func (g guardedLedger) RequestRelease(ctx context.Context, claims []station.Claim) error {
	return g.breaker.Retry(ctx, func(ctx context.Context) error { return g.ledger.RequestRelease(ctx, claims) })
}

package client

import (
	"context"
	"time"

	"wicket/station"
	"wicket/station/breaker"
	"wicket/station/storage"
)

// guardedCache puts every call to the shared cache behind its circuit breaker. Any failure trips the
// breaker and becomes station.ErrUnreachable, because the ledger can do the cache's work.
type guardedCache struct {
	cache   storage.SharedCache // nil on a standalone terminal, where every call is unreachable
	breaker *breaker.CircuitBreaker
}

func (g guardedCache) run(ctx context.Context, call func(context.Context) error) error {
	if g.cache == nil {
		return station.ErrUnreachable
	}
	err := g.breaker.Retry(ctx, call)
	if err != nil && ctx.Err() == nil {
		g.breaker.Trip(err)
		return station.ErrUnreachable
	}
	return err
}

func (g guardedCache) query[T any](ctx context.Context, call func(context.Context) (T, error)) (T, error) {
	var result T
	err := g.run(ctx, func(ctx context.Context) (err error) {
		result, err = call(ctx)
		return err
	})
	return result, err
}

func (g guardedCache) Allocate(
	ctx context.Context, now time.Time, requests []storage.AllocateRequest,
) ([]storage.AllocateResult, error) {
	return g.query(ctx, func(ctx context.Context) ([]storage.AllocateResult, error) {
		return g.cache.Allocate(ctx, now, requests)
	})
}

func (g guardedCache) ReloadClaims(
	ctx context.Context, now time.Time, departures []station.DepartureID, claims []station.Claim,
) ([]station.Claim, error) {
	return g.query(ctx, func(ctx context.Context) ([]station.Claim, error) {
		return g.cache.ReloadClaims(ctx, now, departures, claims)
	})
}

func (g guardedCache) ListHolds(ctx context.Context, departures []station.DepartureID) ([]station.Claim, error) {
	return g.query(ctx, func(ctx context.Context) ([]station.Claim, error) {
		return g.cache.ListHolds(ctx, departures)
	})
}

func (g guardedCache) ListSellerHolds(
	ctx context.Context, now time.Time, tag station.SellerTag, added []station.Claim,
) ([]station.Claim, error) {
	return g.query(ctx, func(ctx context.Context) ([]station.Claim, error) {
		return g.cache.ListSellerHolds(ctx, now, tag, added)
	})
}

func (g guardedCache) MirrorClaims(ctx context.Context, removed, added []station.Claim) error {
	return g.run(ctx, func(ctx context.Context) error {
		return g.cache.MirrorClaims(ctx, removed, added)
	})
}

func (g guardedCache) ReturnNumbers(ctx context.Context, numbers []station.TicketNumber) error {
	return g.run(ctx, func(ctx context.Context) error {
		return g.cache.ReturnNumbers(ctx, numbers)
	})
}

func (g guardedCache) GetCounter(ctx context.Context) (station.TicketNumber, error) {
	return g.query(ctx, func(ctx context.Context) (station.TicketNumber, error) {
		return g.cache.GetCounter(ctx)
	})
}

func (g guardedCache) RepairCounter(
	ctx context.Context, floor, ceiling station.TicketNumber,
) (storage.CounterRepair, error) {
	return g.query(ctx, func(ctx context.Context) (storage.CounterRepair, error) {
		return g.cache.RepairCounter(ctx, floor, ceiling)
	})
}

func (g guardedCache) RepairCursor(ctx context.Context, pool station.CodePool, floor, ceiling int) error {
	return g.run(ctx, func(ctx context.Context) error {
		return g.cache.RepairCursor(ctx, pool, floor, ceiling)
	})
}

// Package report aggregates the ledger into daily totals, shift sheets and settlements, and reads the audit log.
package report

import (
	"context"

	"wicket/station"
	"wicket/station/admin"
	"wicket/station/client"
	"wicket/station/query"
)

// Service computes reports from a group's ledger.
type Service struct {
	Queries *query.Service

	client *client.Client
	admin  *admin.Service
	store  Store
}

// New returns a service that reads store, which is the ledger of storeClient.
func New(storeClient *client.Client, adminService *admin.Service, store Store) Service {
	return Service{Queries: adminService.Queries, client: storeClient, admin: adminService, store: store}
}

// readSnapshot calls read with one snapshot of the ledger. It has no timeout, because a report can take long,
// but it is cancelled when the ledger becomes unreachable.
func (s Service) readSnapshot(ctx context.Context, read func(context.Context, Snapshot) error) error {
	err := s.client.LedgerBreaker.DoWithoutTimeout(ctx, func(ctx context.Context) error {
		return s.store.ReadSnapshot(ctx, func(snapshot Snapshot) error { return read(ctx, snapshot) })
	})
	return station.ToUserError(err)
}

// querySnapshot is readSnapshot for a read function that returns a result.
func (s Service) querySnapshot[T any](ctx context.Context, read func(context.Context, Snapshot) (T, error)) (T, error) {
	var result T
	err := s.readSnapshot(ctx, func(ctx context.Context, snapshot Snapshot) (err error) {
		result, err = read(ctx, snapshot)
		return err
	})
	return result, err
}

// Package query is the read service. It changes nothing, so it works beside a terminal that is selling.
package query

import (
	"context"
	"time"

	"wicket/station"
	"wicket/station/batch"
	"wicket/station/catalog"
	"wicket/station/client"
	"wicket/station/internal/sliceutil"
	"wicket/station/peer"
	"wicket/station/storage"
	"wicket/station/ticketing"
)

// Service answers enquiries. It is safe for concurrent use.
type Service struct {
	// Peers calls the other terminals.
	Peers *peer.Network

	ctx      context.Context // for reads that several callers share
	client   *client.Client
	orders   storage.OrderReader
	events   storage.EventReader
	editions storage.EditionHistory

	overviewLoader batch.Batcher[[]station.Ride, client.SeatOverview]
}

// New returns a service that reads through storeClient and peers. Its shared reads end with ctx.
func New(ctx context.Context, storeClient *client.Client, peers *peer.Network) *Service {
	s := &Service{
		Peers:    peers,
		ctx:      ctx,
		client:   storeClient,
		orders:   storeClient.Ledger,
		events:   storeClient.Ledger,
		editions: storeClient.Ledger,
	}
	s.overviewLoader.Run = s.loadOverviews
	return s
}

// Catalog returns the cached catalog.
func (s *Service) Catalog() *catalog.Catalog { return s.client.Catalog() }

// RefreshCatalog brings the cached catalog up to date. Without the ledger it
// returns an error, but still applies the supervisors' offline changes that are in reach.
func (s *Service) RefreshCatalog(ctx context.Context) error {
	status, err := s.client.RefreshStatus(ctx)
	if changesErr := s.refreshOfflineChanges(ctx, err != nil || status.Recovering); err == nil {
		return changesErr
	}
	return err
}

// Now returns the terminal's time.
func (s *Service) Now() time.Time { return s.client.Now() }

// Today returns the current business day.
func (s *Service) Today() station.Date { return s.client.Today() }

// IsStandalone reports whether the ledger is a file in this terminal's data directory.
func (s *Service) IsStandalone() bool { return s.client.IsStandalone() }

// ListConflicts returns conflicts, oldest first.
func (s *Service) ListConflicts(ctx context.Context, includeResolved bool) ([]station.Conflict, error) {
	conflicts, err := s.orders.ListConflicts(ctx, includeResolved)
	return conflicts, station.ToUserError(err)
}

// QuoteRefund returns what a refund would do now. Unlike the sales service's, it needs no terminal or shift.
func (s *Service) QuoteRefund(ctx context.Context, request ticketing.RefundRequest) (station.Receipt, error) {
	orders, err := s.orders.FindOrders(ctx, request.Selection().OrderQuery())
	if err != nil {
		return station.Receipt{}, station.ToUserError(err)
	}
	metadata := station.Metadata{At: s.Now(), Actor: request.Actor}
	draft, err := ticketing.BuildRefund(s.Catalog(), sliceutil.First(orders), request, metadata)
	if err != nil {
		return station.Receipt{}, err
	}
	return draft.Entry.Receipt(), nil
}

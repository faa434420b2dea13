package admin

import (
	"context"
	"errors"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/storage"
)

// PublishPeer stores the key and the address of a terminal, which every other terminal then keeps in its journal.
func (s *Service) PublishPeer(ctx context.Context, peer station.Peer) error {
	snapshot := s.Catalog()
	known := station.CatalogVersion{Revision: snapshot.Revision, Epoch: snapshot.Epoch}
	err := s.client.Ledger.PutRecord(ctx, known, peer.Record())
	if errors.Is(err, storage.ErrStaleFence) {
		// The longer way also begins a recovery, or explains that one is under way.
		return s.UpdateCatalog(ctx, station.Actor{}, func(_ *catalog.Catalog, tx *Tx) error {
			tx.Put(peer.Record())
			return nil
		})
	}
	if err != nil {
		return err
	}
	return s.client.RefreshCatalog(ctx)
}

package ledger

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
)

func TestPutRecord_RaisesRevisionUnlessRolledBack(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		ctx := t.Context()
		status, err := l.GetStatus(ctx, testTerminal)
		require.NoError(t, err)
		known := station.CatalogVersion{Revision: status.Revision, Epoch: status.Epoch}
		expected := station.Peer{Terminal: testTerminal, Address: "10.0.0.7:1"}.Record()

		ahead := station.CatalogVersion{Revision: known.Revision + 1, Epoch: known.Epoch}
		require.ErrorIs(t, l.PutRecord(ctx, ahead, expected), storage.ErrStaleFence)
		require.NoError(t, l.PutRecord(ctx, known, station.Peer{Terminal: testTerminal}.Record()))
		require.NoError(t, l.PutRecord(ctx, known, expected))

		status, err = l.GetStatus(ctx, testTerminal)
		require.NoError(t, err)
		expected.Revision = status.Revision
		actual, err := l.ListRecords(ctx, known.Revision)
		require.NoError(t, err)
		require.Equal(t, []station.Record{expected}, actual)
		fence := l.newFence()
		fence.Revision = known.Revision
		require.ErrorIs(t, l.Apply(ctx, fence, storage.NewAttempts(l.newSale(1))), storage.ErrStaleFence)

		require.NoError(t, l.BeginRecovery(ctx, known.Epoch))
		require.ErrorIs(t, l.PutRecord(ctx, known, expected), storage.ErrStaleFence)
	})
}

package allocator_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage/storagetest"
)

func TestReleaseHold_OneBrokenConnection(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := openSeller(group, station.ModeNoRedis)
		id, _, err := holdSeat(seller)
		require.NoError(t, err)
		group.Script.Enqueue(storagetest.LedgerUpdateHolds, storagetest.LoseRequest)

		require.NoError(t, seller.Allocator.ReleaseHold(t.Context(), id))
	})
}

package integration

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/storage"
	"wicket/station/ticketing"
)

func disconnectRedis(node *wickettest.Node) {
	node.RedisProxy.Disconnect()
	node.WaitForMode(station.ModeNoRedis)
}

// markAsStopped saves the heartbeat of a stopped terminal for node, instead of waiting for station.HeartbeatTimeout.
func markAsStopped(t *testing.T, cluster *wickettest.Cluster, node *wickettest.Node) {
	t.Helper()
	heartbeat := station.Heartbeat{Terminal: node.Terminal.ID}
	require.NoError(t, cluster.AdminApp.Ledger.SaveHeartbeat(t.Context(), heartbeat))
}

// backdateHeartbeats makes every heartbeat too old to show that its terminal is online now, though newer
// than station.HeartbeatTimeout. No terminal may be connected.
func backdateHeartbeats(t *testing.T, cluster *wickettest.Cluster) {
	t.Helper()
	const addedAge = 3 * time.Second
	executeSQL(t, cluster, "UPDATE presences SET seen_ms = seen_ms - ? WHERE seen_ms > 0", addedAge.Milliseconds())
}

// runWithLostResponse runs operation, whose commit succeeds in the ledger while node receives no response.
// It holds the fences until that commit blocks on them, and drops the responses before it releases them.
func runWithLostResponse(t *testing.T, cluster *wickettest.Cluster, node *wickettest.Node, operation func()) {
	t.Helper()
	var running sync.WaitGroup
	updateCatalog(t, cluster, func(*admin.Tx) {
		running.Go(operation)
		waitForBlockedCommit(t, cluster, "")
		node.MySQLProxy.DropResponses()
	})
	running.Wait()
}

// sellWithLostResponse sells request inside runWithLostResponse.
func sellWithLostResponse(
	t *testing.T, cluster *wickettest.Cluster, node *wickettest.Node, request ticketing.SaleRequest,
) (order station.Order, err error) {
	t.Helper()
	runWithLostResponse(t, cluster, node, func() { order, err = node.Sell(t.Context(), request) })
	return order, err
}

// uploadWithLostResponse applies the backlog of node, which is disconnected, to the ledger.
// Its journal has those entries as sent but not as committed.
func uploadWithLostResponse(t *testing.T, cluster *wickettest.Cluster, node *wickettest.Node) {
	t.Helper()
	entries, err := node.Pipeline.NextBacklogBatch(0)
	require.NoError(t, err)
	fence := storage.Fence{
		Writer: node.Terminal.ID, CommitSeq: node.Session.NextCommitSeq(), Revision: station.AnyRevision,
	}
	// The node may have been disconnected during an upload, so the ledger may have some of the entries.
	entries = slices.DeleteFunc(entries, func(entry *station.Entry) bool {
		storedCount, err := cluster.AdminApp.Ledger.CountEntries(t.Context(), entry.Terminal, entry.Seq, entry.Seq)
		require.NoError(t, err)
		return storedCount > 0
	})
	err = cluster.AdminApp.Ledger.Apply(t.Context(), fence, storage.NewAttempts(entries...))
	if rejected, isBatchError := errors.AsType[storage.BatchError](err); isBatchError {
		// The disconnection may have cut off the response to a real upload.
		entries = slices.DeleteFunc(entries, func(entry *station.Entry) bool {
			return rejected[entry.ID].Rejection == storage.ErrAlreadyCommitted
		})
		err = cluster.AdminApp.Ledger.Apply(t.Context(), fence, storage.NewAttempts(entries...))
	}
	require.NoError(t, err)
}

// uploadWithLostRequest marks the backlog of node as sent, though the ledger does not receive it.
func uploadWithLostRequest(t *testing.T, node *wickettest.Node) {
	t.Helper()
	_, err := node.Pipeline.NextBacklogBatch(0)
	require.NoError(t, err)
}

// releaseAllotment journals the release of node's allotment on the departure of ride, and returns those claims.
func releaseAllotment(t *testing.T, node *wickettest.Node, ride station.Ride) []station.Claim {
	t.Helper()
	entry := node.Pipeline.NewEntry(station.KindStock)
	entry.RemovedClaims = node.Inventory.RemoveSeats(ride.ID, node.Now(), func(station.Claim) bool { return true })
	require.NoError(t, node.Pipeline.Enqueue(entry))
	return entry.RemovedClaims
}

// copyDataDir returns a new data directory with the settings of node and a snapshot of its journal.
func copyDataDir(t *testing.T, node *wickettest.Node) string {
	t.Helper()
	dataDir := filepath.Join(t.TempDir(), "copy")
	require.NoError(t, os.Mkdir(dataDir, 0o700))
	require.NoError(t, node.App.Journal.Backup(t.Context(), filepath.Join(dataDir, app.JournalFile)))
	require.NoError(t, node.App.Settings.Write(dataDir))
	return dataDir
}

// crashNode stops node as a power failure would. After restart, its journal lacks the deferred writes.
func crashNode(t *testing.T, node *wickettest.Node) (restart func()) {
	t.Helper()
	dataDir := copyDataDir(t, node)
	node.MySQLProxy.Disconnect()
	require.NoError(t, node.App.Close())
	return func() {
		node.MySQLProxy.Restore()
		node.Start(dataDir)
	}
}

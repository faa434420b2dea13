package integration

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
)

// waitForAllotments waits until kiosk, the only one of its cluster, has its block of numbers and an
// allotment on every upcoming departure. It then has no reason to commit in the background.
func waitForAllotments(t *testing.T, kiosk *wickettest.Node) {
	t.Helper()
	snapshot := kiosk.Catalog()
	now := kiosk.Now()
	horizon := now.Add(time.Duration(snapshot.Rules.AllotHours) * time.Hour)
	departures := snapshot.ListDeparturesFrom(kiosk.Terminal.Station, now, horizon)
	require.NotEmpty(t, departures)
	for _, departure := range departures {
		ride, boardsHere := snapshot.FindOnwardRide(departure, kiosk.Terminal.Station)
		if boardsHere && snapshot.CheckOnSale(ride, now, station.Actor{}) == nil {
			kiosk.WaitForSeats(ride, 1)
		}
	}
	waitForNumberBlock(t, kiosk)
	wickettest.WaitUntil(t, "the last grant to be committed", kiosk.Pipeline.IsIdle)
}

func waitForNumberBlock(t *testing.T, node *wickettest.Node) {
	t.Helper()
	wickettest.WaitUntil(t, "a block of numbers", func() bool { return len(node.Inventory.Numbers()) > 0 })
}

func waitWhileOffline(t *testing.T, node *wickettest.Node) {
	t.Helper()
	wickettest.WaitUntil(t, "the terminal to reach the ledger", func() bool {
		return node.Mode() != station.ModeOffline
	})
}

func waitForRecoveryStart(t *testing.T, node *wickettest.Node) {
	t.Helper()
	wickettest.WaitUntil(t, "a recovery to start", func() bool { return node.Session.LedgerStatus().Recovering })
}

// waitForRecoveryEnd waits until each of nodes is online after a recovery and has uploaded its backlog.
func waitForRecoveryEnd(t *testing.T, nodes ...*wickettest.Node) {
	t.Helper()
	for _, node := range nodes {
		wickettest.WaitUntil(t, "the recovery to end at "+node.Terminal.Name, func() bool {
			status := node.Session.LedgerStatus()
			hasRecovered := status.Epoch != 0 && !status.Recovering
			return hasRecovered && node.Mode() == station.ModeOnline && node.Status().Unsynced == 0
		})
	}
}

// waitUntilOnlyAwaited waits until a recovery lacks the journal of node and no other.
func waitUntilOnlyAwaited(t *testing.T, cluster *wickettest.Cluster, node *wickettest.Node) {
	t.Helper()
	wickettest.WaitUntil(t, "the recovery to await only "+node.Terminal.Name, func() bool {
		_, awaited, err := cluster.AdminApp.Client.GetRecoveryStatus(t.Context())
		return err == nil && len(awaited) == 1 && awaited[0].ID == node.Terminal.ID
	})
}

// waitForBlockedCommit waits until the server runs a terminal's fence update whose text is not previous, and returns
// that text. The caller holds the fences, so the update is blocked, and the server already has the COMMIT that follows
// it in the same packet. The text includes the commit sequence number, so it differs for each attempt.
func waitForBlockedCommit(t *testing.T, cluster *wickettest.Cluster, previous string) (statement string) {
	t.Helper()
	// information_schema.innodb_trx is no alternative: its cache is not refreshed while any test polls it.
	const query = "SELECT COALESCE(MAX(info), '') FROM information_schema.processlist " +
		"WHERE db = DATABASE() AND info LIKE 'UPDATE fences SET drawn%'"
	db := openDatabase(t, cluster)
	defer db.Close()
	wickettest.WaitUntil(t, "a commit to block on the fences", func() bool {
		require.NoError(t, db.QueryRowContext(t.Context(), query).Scan(&statement))
		// While the server parses a statement, the text also has the rest of the packet.
		statement, _, _ = strings.Cut(statement, ";")
		return statement != "" && statement != previous
	})
	return statement
}

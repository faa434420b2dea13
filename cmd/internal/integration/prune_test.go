package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/storage"
)

func TestPrune_KeepsUnsyncedAndRecentEntries(t *testing.T) {
	t.Parallel()
	const pastRetention = 200 * oneDay
	// Pruning also uses the server's clock, so the test starts in the real past.
	cluster := wickettest.NewCluster(t, wickettest.Options{
		Backend: wickettest.BackendMariaDB, StartTime: time.Now().Add(-pastRetention),
	})
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", time.Hour)
	isInJournal := func(order station.Order) bool {
		for _, err := range kiosk.App.Client.Journal.ScanReverse(t.Context(), storage.JournalFilter{Order: order.ID}) {
			require.NoError(t, err)
			return true
		}
		return false
	}
	soldOnline := kiosk.MustSell(ride, 1)
	kiosk.WaitForSeats(ride, 1)
	kiosk.DisconnectLedger()
	soldOffline := kiosk.MustSell(ride, 1)

	cluster.AdvanceClock(pastRetention)
	require.NoError(t, kiosk.App.Client.Journal.Prune(t.Context(), cluster.Now()))
	require.False(t, isInJournal(soldOnline))
	require.True(t, isInJournal(soldOffline))
	kiosk.Reconnect()
	recent := kiosk.MustSell(cluster.FindRide("A", "C", time.Hour), 1)

	cluster.AdvanceClock(pastRetention) // The clock is now ahead of the real time.
	kiosk.Restart()
	wickettest.WaitUntil(t, "the uploaded sale to be pruned", func() bool { return !isInJournal(soldOffline) })
	require.True(t, isInJournal(recent))
	require.Len(t, cluster.ListTickets(), 3)
}

func TestPrune_EmptyJournalKeepsSequence(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendMariaDB)
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", oneDay)
	beforePrune := kiosk.MustSell(ride, 1)
	dataDir := kiosk.App.Dir
	require.NoError(t, kiosk.App.Close())
	idleApp := cluster.OpenApp(dataDir)
	require.NoError(t, idleApp.Journal.Prune(t.Context(), cluster.Now().Add(time.Hour)))
	require.NoError(t, idleApp.Close())
	kiosk.Start(dataDir)
	require.Greater(t, kiosk.MustSell(ride, 1).Sold.Seq, beforePrune.Sold.Seq)
}

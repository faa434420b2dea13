package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/storage"
)

// neverPollInterval is the interval of require.Never, for a background job that must have no effect.
// Such a job emits no event to wait for.
const neverPollInterval = 50 * time.Millisecond

func TestClock_FastOfflineKeepsAllotment(t *testing.T) {
	t.Parallel()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
	kiosk.DisconnectLedger()
	expectedSeatCount := len(kiosk.Inventory.Seats(ride.ID))
	requireAllotmentRetained := func(duration time.Duration) {
		t.Helper()
		inventory := kiosk.Inventory // Restart replaces the field, and the condition runs on another goroutine.
		isChanged := func() bool { return len(inventory.Seats(ride.ID)) != expectedSeatCount }
		require.Never(t, isChanged, duration, neverPollInterval)
	}

	cluster.SetClockSkew("K1", oneDay)
	require.ErrorContains(t, kiosk.Status().Warning, "ahead of the ledger's")
	requireAllotmentRetained(3 * time.Second) // The allotment is rebalanced every 2 seconds, and at each start.

	kiosk.Restart() // Discards the sample of the ledger's clock.
	requireAllotmentRetained(time.Second)

	cluster.SetClockSkew("K1", 0)
	require.Len(t, kiosk.MustSell(ride, 1).Tickets, 1)
}

func TestClock_SkewedOnlineKeepsHolds(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL, SeatCount: 1})
	cluster.SetRule("allot_percent", 0)
	correct := cluster.AddNode("K1", station.TerminalKiosk)
	skewed := cluster.AddNode("K2", station.TerminalKiosk)
	leadTime := time.Hour
	requireHoldRespected := func(holder, seller *wickettest.Node) {
		t.Helper()
		leadTime += time.Hour // Each call uses its own departure.
		ride := cluster.FindRide("A", "C", leadTime)
		_, err := holder.HoldSeats(t.Context(), newHoldRequest(ride, 1))
		require.NoError(t, err)
		requireSaleError(t, seller, wickettest.NewSaleRequest(ride, 1), station.CodeSoldOut)
	}
	for _, skew := range []time.Duration{20 * time.Minute, -20 * time.Minute, oneDay} {
		cluster.SetClockSkew("K2", skew)
		require.ErrorContains(t, skewed.Status().Warning, "clock")
		require.NoError(t, correct.Status().Warning)
		require.Equal(t, correct.Today(), skewed.Today())
		requireHoldRespected(correct, skewed)
		requireHoldRespected(skewed, correct)
	}
	cluster.SetClockSkew("K2", 0)
	require.NoError(t, skewed.Status().Warning)
}

func TestClock_FastStandaloneKeepsJournal(t *testing.T) {
	t.Parallel()
	skipSlowTest(t)
	cluster := wickettest.NewCluster(t, wickettest.Options{StartTime: time.Now().AddDate(-1, 0, 0)})
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	kiosk.MustSell(cluster.FindRide("A", "C", time.Hour), 1)
	setClock(cluster, time.Now().Round(0)) // The clock jumps a year. Round(0) removes the monotonic reading.
	kiosk.Restart()
	time.Sleep(time.Second) // The job that must prune nothing runs at the start.
	saleCount := 0
	for _, err := range kiosk.App.Client.Journal.ScanReverse(t.Context(), storage.JournalFilter{IssuesTickets: true}) {
		require.NoError(t, err)
		saleCount++
	}
	require.Equal(t, 1, saleCount)
}

func TestClock_JumpsRepeatNoOrderID(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendMySQL)
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", 3*oneDay)
	start := cluster.Now().Truncate(time.Second)
	var orderIDs []station.OrderID
	for _, offset := range []time.Duration{0, 0, 0, oneDay, 0, -oneDay, 0} {
		setClock(cluster, start.Add(offset))
		require.NoError(t, cluster.Redis.Flush()) // Resets the order sequence within the same second.
		orderID := kiosk.MustSell(ride, 1).ID
		require.NotContains(t, orderIDs, orderID)
		orderIDs = append(orderIDs, orderID)
	}
	requireAuditPasses(t, cluster)
}

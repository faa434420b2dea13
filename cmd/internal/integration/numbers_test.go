package integration

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/allocator"
	"wicket/station/storage"
	"wicket/station/ticketing"
)

func TestNumbers_RedisKilledDuringConcurrentSales(t *testing.T) {
	t.Parallel()
	const batchSize = 200
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL, SeatCount: 2 * batchSize})
	kiosks := addNodes(cluster, 3, station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", oneDay)

	// The first sale to complete kills Redis while the others are in flight.
	killRedis := sync.OnceFunc(cluster.Redis.Kill)
	duringKill := make([]station.Order, batchSize)
	errs := runConcurrently(batchSize, func(index int) (err error) {
		duringKill[index], err = kiosks[index%len(kiosks)].Sell(t.Context(), wickettest.NewSaleRequest(ride, 1))
		killRedis()
		return err
	})
	require.NoError(t, errors.Join(errs...))
	afterKill := requireConcurrentSales(t, kiosks, newSaleRequests(ride, batchSize))
	requireLedgerMatches(t, cluster, slices.Concat(duringKill, afterKill)...)
	requireAuditPasses(t, cluster)
}

func TestNumbers_SequenceResumesAfterRedisLoss(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMariaDB, FirstNumber: 891})
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", oneDay)
	requireNumberRange(t, 891, 900, kiosk.MustSell(ride, 10))
	require.NoError(t, cluster.Redis.SaveSnapshot())
	requireNumberRange(t, 901, 910, kiosk.MustSell(ride, 10))

	require.NoError(t, cluster.Redis.Flush())
	requireNumberRange(t, 911, 911, kiosk.MustSell(ride, 1))

	cluster.Redis.Kill()
	fromBlock := kiosk.MustSell(ride, 1).Tickets[0]
	require.Equal(t, station.ModeNoRedis, kiosk.Mode())
	require.Greater(t, fromBlock.Number, station.TicketNumber(allocator.BlockLead))

	require.NoError(t, cluster.Redis.Start()) // The snapshot has the counter at 900, and ten seats sold.
	kiosk.WaitForMode(station.ModeOnline)
	requireNumberRange(t, 912, 914, kiosk.MustSell(ride, 3))
	auditReport := requireAuditPasses(t, cluster)
	require.Empty(t, auditReport.Pending)
	require.Empty(t, auditReport.Skipped)
}

func TestNumbers_RejectedSalesUseNone(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend, SeatCount: 2})
		kiosk := cluster.AddNode("K1", station.TerminalKiosk)
		ride := cluster.FindRide("A", "C", oneDay)
		departedRide := cluster.FindRide("A", "C", -2*time.Hour)
		unknownStop := wickettest.NewSaleRequest(ride, 1)
		unknownStop.To = "NOWHERE"
		underpaid := wickettest.NewSaleRequest(ride, 1)
		underpaid.Payments[0].Amount = 1
		for expected, request := range map[station.ErrorCode]ticketing.SaleRequest{
			station.CodeNotFound:    unknownStop,
			station.CodeSalesClosed: wickettest.NewSaleRequest(departedRide, 1),
			station.CodeSoldOut:     wickettest.NewSaleRequest(ride, 3),
			station.CodeInvalid:     underpaid,
		} {
			requireSaleError(t, kiosk, request, expected)
		}
		requireNumberRange(t, 1, 1, kiosk.MustSell(ride, 1))
	})
}

func TestNumbers_AllocatedAndUnusedIsSkipped(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendMySQL)
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", oneDay)
	kiosk.MustSell(ride, 1)
	// Allocate number 2 as a terminal does that crashes right after incrementing the counter.
	requests := []storage.AllocateRequest{{NumberCount: 1, MaxCounter: station.LastTicketNumber}}
	_, err := kiosk.App.Client.Cache.Allocate(t.Context(), cluster.Now(), requests)
	require.NoError(t, err)
	requireNumberRange(t, 3, 3, kiosk.MustSell(ride, 1))
	require.Len(t, requireAuditPasses(t, cluster).Pending, 1)
	require.Equal(t, "pending", getNumberStatus(t, cluster, 2))

	cluster.SetRule("skip_grace_seconds", 1)
	wickettest.WaitUntil(t, "number 2 to be skipped", func() bool {
		return getNumberStatus(t, cluster, 2) == "skipped"
	})
	require.Equal(t, "issued", getNumberStatus(t, cluster, 1))
	require.Equal(t, "not_drawn", getNumberStatus(t, cluster, 4))
	require.Equal(t, "reserved", getNumberStatus(t, cluster, allocator.BlockLead+1))
}

func TestNumbers_BlockMovesAheadAndCounterSkipsUsedNumbers(t *testing.T) {
	t.Parallel()
	const blockStart station.TicketNumber = allocator.BlockLead + 1
	cluster := newCluster(t, wickettest.BackendMySQL)
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", oneDay)
	kiosk.RedisProxy.Disconnect()
	requireNumberRange(t, blockStart, blockStart+1, kiosk.MustSell(ride, 2))
	kiosk.Reconnect()

	require.NoError(t, cluster.AdminApp.Ledger.SkipThrough(t.Context(), blockStart-3))
	_, err := kiosk.App.Seller.Allocator.RepairCounter(t.Context(), 0)
	require.NoError(t, err)
	wickettest.WaitUntil(t, "the block to move", func() bool {
		return getNumberStatus(t, cluster, blockStart+4999) == "not_drawn"
	})
	blockNumbers := kiosk.Inventory.Numbers()
	require.Len(t, blockNumbers, 4998)
	require.GreaterOrEqual(t, blockNumbers[0], blockStart+allocator.BlockLead/2)
	expected := []station.TicketNumber{blockStart - 2, blockStart - 1, blockStart + 2, blockStart + 3}
	require.Equal(t, expected, listTicketNumbers(kiosk.MustSell(ride, 4).Tickets))
}

func TestNumbers_BlockRefillsWithoutRedis(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMariaDB, SeatCount: 400})
	cluster.SetRule("block_size", 100)
	nodes := addNodes(cluster, 1, station.TerminalChannel)
	ride := cluster.FindRide("A", "C", oneDay)
	cluster.Redis.Kill()
	orders := requireConcurrentSales(t, nodes, newSaleRequests(ride, 350))
	requireLedgerMatches(t, cluster, orders...)
	requireAuditPasses(t, cluster)
}

func TestNumbers_SequenceExhausted(t *testing.T) {
	t.Parallel()
	skipSlowTest(t) // The warning appears at the next maintenance run.
	cluster := wickettest.NewCluster(t, wickettest.Options{FirstNumber: station.LastTicketNumber - 1})
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", oneDay)
	requireSaleError(t, kiosk, wickettest.NewSaleRequest(ride, 3), station.CodeNoNumbers)
	requireNumberRange(t, station.LastTicketNumber-1, station.LastTicketNumber, kiosk.MustSell(ride, 2))
	requireSaleError(t, kiosk, wickettest.NewSaleRequest(ride, 1), station.CodeNoNumbers)
	wickettest.WaitUntil(t, "a warning", func() bool {
		return station.GetErrorCode(kiosk.Status().Warning) == station.CodeNoNumbers
	})
}

// Only the ledger can detect that Redis repeated a value, so a sale that continues offline must use none from Redis.
func TestSell_OfflineFallbackDiscardsOrderIDFromRedis(t *testing.T) {
	t.Parallel()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
	channel := cluster.AddNode("C1", station.TerminalChannel)
	start := cluster.Now().Truncate(time.Second)
	resetOrderSequence := func(now time.Time) {
		require.NoError(t, cluster.Redis.Flush())
		_, err := channel.App.Seller.Allocator.RepairCounter(t.Context(), 0)
		require.NoError(t, err)
		setClock(cluster, now)
	}
	// Use the sequence's first ID in each second in which the kiosk's sale may happen.
	var acknowledged []station.Order
	for second := range 5 {
		resetOrderSequence(start.Add(time.Duration(second) * time.Second))
		acknowledged = append(acknowledged, channel.MustSell(cluster.FindRide("A", "C", oneDay), 1))
	}
	waitForAllotments(t, kiosk)
	resetOrderSequence(start)
	// The hold loads the seat map into Redis, so that the sale does not need the ledger before its commit.
	_, err := kiosk.HoldSeats(t.Context(), newHoldRequest(ride, 1))
	require.NoError(t, err)
	kiosk.MySQLProxy.Disconnect()
	acknowledged = append(acknowledged, kiosk.MustSell(ride, 1))

	kiosk.Reconnect()
	requireLedgerMatches(t, cluster, acknowledged...)
	require.Zero(t, requireAuditPasses(t, cluster).OpenConflictCount)
}

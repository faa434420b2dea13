package integration

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
)

func TestSell_StalledServers(t *testing.T) {
	t.Parallel()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
	kiosk.MySQLProxy.Stall()
	kiosk.RedisProxy.Stall()
	first := kiosk.MustSell(ride, 1)
	second := kiosk.MustSell(ride, 2)
	require.Equal(t, station.ModeOffline, kiosk.Mode())
	kiosk.Reconnect()
	requireLedgerMatches(t, cluster, first, second)
	requireAuditPasses(t, cluster)
}

func TestSell_LockTimeoutIsNotAnOutage(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendMySQL)
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", oneDay)
	waitForAllotments(t, kiosk)
	var order station.Order
	var err error
	var sale sync.WaitGroup
	updateCatalog(t, cluster, func(*admin.Tx) {
		sale.Go(func() { order, err = kiosk.Sell(t.Context(), wickettest.NewSaleRequest(ride, 1)) })
		// A second attempt shows that the first had a lock timeout, while probes kept succeeding.
		firstAttempt := waitForBlockedCommit(t, cluster, "")
		waitForBlockedCommit(t, cluster, firstAttempt)
	})
	sale.Wait()
	require.NoError(t, err)
	requireNumberRange(t, 1, 1, order)
}

func TestUpload_RepeatedBatchIsIdempotent(t *testing.T) {
	t.Parallel()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMariaDB)
	kiosk.DisconnectLedger()
	first := kiosk.MustSell(ride, 2)
	second := kiosk.MustSell(ride, 1)
	uploadWithLostResponse(t, cluster, kiosk)
	kiosk.Restart()
	kiosk.Reconnect()
	requireLedgerMatches(t, cluster, first, second)
	require.Zero(t, requireAuditPasses(t, cluster).OpenConflictCount)
}

func TestUpload_SalesKeepShiftAndDay(t *testing.T) {
	t.Parallel()
	const cashTotal station.Money = 3 * 45_00
	cluster := wickettest.NewCluster(t, wickettest.Options{
		Backend:   wickettest.BackendMySQL,
		StartTime: time.Date(2027, 3, 1, 15, 50, 0, 0, time.UTC), // 23:50 in Shanghai
	})
	window := cluster.AddNode("W1", station.TerminalWindow)
	ride := cluster.FindRide("A", "B", 2*time.Hour)
	clerk := station.Actor{Operator: "07"}
	firstShift, err := window.Shifts.Open(clerk, 0)
	require.NoError(t, err)
	window.WaitForSeats(ride, kioskSeatCount)
	window.DisconnectLedger()
	for _, request := range newSaleRequests(ride, 3) {
		request.Actor = clerk
		requireSale(t, window, request)
	}
	firstSheet, err := window.Shifts.Close(t.Context(), clerk, cashTotal)
	require.NoError(t, err)
	require.Equal(t, cashTotal, firstSheet.Expected())
	require.Equal(t, 3, firstSheet.Unsynced)

	cluster.AdvanceClock(time.Hour)
	secondShift, err := window.Shifts.Open(clerk, 0)
	require.NoError(t, err)
	window.Reconnect()
	tickets := cluster.ListTickets()
	require.Len(t, tickets, 3)
	for _, ticket := range tickets {
		require.Equal(t, firstShift.ID, ticket.Sold.Shift)
		require.Equal(t, station.Date(20270301), ticket.Sold.Day)
	}
	secondSheet, err := window.Shifts.BuildSheet(t.Context(), secondShift.ID)
	require.NoError(t, err)
	require.Zero(t, secondSheet.Sold.Tickets)
}

func TestUpload_BoardingWaitsForItsSale(t *testing.T) {
	t.Parallel()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
	gate := cluster.AddNode("G1", station.TerminalWindow)
	kiosk.DisconnectLedger()
	gate.DisconnectLedger()
	require.NoError(t, scanTicket(t, gate, kiosk.MustSell(ride, 1).Tickets[0]))
	require.NoError(t, gate.LogEvent(station.Actor{}, station.AuditEvent{Action: "after_boarding"}))
	gate.MySQLProxy.Restore()
	wickettest.WaitUntil(t, "the entry after the boarding to sync", func() bool { return gate.Status().Unsynced == 1 })

	kiosk.Reconnect()
	gate.Reconnect()
	require.Zero(t, requireAuditPasses(t, cluster).OpenConflictCount)
	require.Equal(t, station.TicketBoarded, cluster.ListTickets()[0].State)
}

func TestVoid_OfflineReturnsSeatToAllotment(t *testing.T) {
	t.Parallel()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
	voidOrder := func(order station.Order) error {
		return getError(kiosk.Void(t.Context(), newVoidRequest(order.Tickets...)))
	}
	soldOnline := kiosk.MustSell(ride, 1)
	kiosk.DisconnectLedger()
	voided := kiosk.MustSell(ride, 1)
	require.NoError(t, voidOrder(voided))
	wickettest.RequireErrorCode(t, voidOrder(voided), station.CodeWrongState)
	wickettest.RequireErrorCode(t, voidOrder(soldOnline), station.CodeNeedsLedger)
	resold := kiosk.MustSell(ride, 1)
	require.Equal(t, voided.Tickets[0].Seat, resold.Tickets[0].Seat)

	kiosk.Reconnect()
	requireLedgerMatches(t, cluster, soldOnline, resold)
	require.Zero(t, requireAuditPasses(t, cluster).OpenConflictCount)
}

func TestOffline_AllowedOperations(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMariaDB)
	laterRide := cluster.FindRide("A", "C", 3*time.Hour)
	soldOnline := kiosk.MustSell(ride, 2).Tickets
	kiosk.DisconnectLedger()
	soldOffline := kiosk.MustSell(ride, 2).Tickets

	_, err := kiosk.Refund(ctx, newRefundRequest(soldOnline[0]))
	wickettest.RequireErrorCode(t, err, station.CodeNeedsLedger)
	_, err = kiosk.Refund(ctx, newRefundRequest(soldOffline[0]))
	wickettest.RequireErrorCode(t, err, station.CodeNeedsLedger)
	_, err = kiosk.Void(ctx, newVoidRequest(soldOnline[0]))
	wickettest.RequireErrorCode(t, err, station.CodeNeedsLedger)
	_, err = kiosk.Exchange(ctx, newExchangeRequest(laterRide, soldOffline[0]))
	wickettest.RequireErrorCode(t, err, station.CodeNeedsLedger)
	requireSaleError(t, kiosk, newPickupSaleRequest(ride), station.CodeNeedsLedger)

	_, err = kiosk.Void(ctx, newVoidRequest(soldOffline[0]))
	require.NoError(t, err)
	_, err = kiosk.Void(ctx, newVoidRequest(soldOffline[0]))
	wickettest.RequireErrorCode(t, err, station.CodeWrongState)
	require.NoError(t, kiosk.LogReprint(station.Actor{}, soldOffline[1]))
	wickettest.RequireErrorCode(t, scanTicket(t, kiosk, soldOffline[0]), station.CodeWrongState)
	for _, ticket := range []station.Ticket{soldOffline[1], soldOnline[0]} {
		require.NoError(t, scanTicket(t, kiosk, ticket))
		wickettest.RequireErrorCode(t, scanTicket(t, kiosk, ticket), station.CodeAlreadyBoarded)
	}

	kiosk.Reconnect()
	var actual []station.TicketState
	for _, ticket := range cluster.ListTickets() {
		actual = append(actual, ticket.State)
	}
	expected := []station.TicketState{
		station.TicketBoarded, station.TicketIssued, station.TicketVoid, station.TicketBoarded,
	}
	require.Equal(t, expected, actual)
	requireAuditPasses(t, cluster)
}

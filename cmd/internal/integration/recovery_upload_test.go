package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
)

func TestRecovery_SaleOnSeatReleasedWithLostResponse(t *testing.T) {
	t.Parallel()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
	waitForAllotments(t, kiosk)
	channel := cluster.AddNode("C1", station.TerminalChannel)
	restoreLedger := cluster.DumpLedger()
	kiosk.DisconnectLedger()
	var releasedSeat station.Seat
	for _, claim := range releaseAllotment(t, kiosk, ride) {
		if !claim.Seat.IsChildPlace() {
			releasedSeat = claim.Seat
		}
	}
	uploadWithLostResponse(t, cluster, kiosk)
	order := requireSale(t, channel, newSeatSaleRequest(ride, releasedSeat))

	restoreLedger()
	waitUntilOnlyAwaited(t, cluster, kiosk)
	kiosk.MySQLProxy.Restore()
	waitForRecoveryEnd(t, kiosk, channel)
	requireLedgerMatches(t, cluster, order)
	requireNetWithoutConflicts(t, cluster, order.Total)
}

func TestRecovery_RefundOfSaleUploadedWithLostResponse(t *testing.T) {
	t.Parallel()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
	channel := cluster.AddNode("C1", station.TerminalChannel)
	restoreLedger := cluster.DumpLedger()
	kiosk.DisconnectLedger()
	retained := kiosk.MustSell(ride, 1)
	refunded := kiosk.MustSell(ride, 1)
	uploadWithLostResponse(t, cluster, kiosk)
	requireRefund(t, channel, refunded.Tickets...)
	expectedNet := requireAuditPasses(t, cluster).Net

	restoreLedger()
	waitUntilOnlyAwaited(t, cluster, kiosk)
	kiosk.MySQLProxy.Restore()
	waitForRecoveryEnd(t, kiosk, channel)
	requireLedgerMatches(t, cluster, retained)
	requireNetWithoutConflicts(t, cluster, expectedNet)
}

func TestRecovery_SentSaleOnCancelledDepartureBecomesConflict(t *testing.T) {
	t.Parallel()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
	kiosk.DisconnectLedger()
	order := kiosk.MustSell(ride, 1)
	uploadWithLostRequest(t, kiosk)
	_, err := cluster.AdminApp.Admin.CancelDeparture(t.Context(), station.Actor{}, ride.ID)
	require.NoError(t, err)

	require.NoError(t, cluster.AdminApp.Admin.BeginRecovery(t.Context()))
	kiosk.MySQLProxy.Restore()
	waitForRecoveryEnd(t, kiosk)
	requireLedgerMatches(t, cluster, order)
	conflict := requireOpenConflicts(t, cluster, 1)[0]
	require.Equal(t, station.ConflictCancelled, conflict.Kind)
	require.Equal(t, order.Tickets[0].Number, conflict.Ticket)
}

func TestRecovery_SentBoardingWaitsForTicket(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendMySQL)
	seller := cluster.AddNode("K1", station.TerminalKiosk)
	gate := cluster.AddNode("K2", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", 20*time.Minute)
	seller.WaitForSeats(ride, 1)
	seller.DisconnectLedger()
	gate.DisconnectLedger()
	ticket := seller.MustSell(ride, 1).Tickets[0]
	require.NoError(t, scanTicket(t, gate, ticket))
	uploadWithLostRequest(t, gate)

	require.NoError(t, cluster.AdminApp.Admin.BeginRecovery(t.Context()))
	seller.MySQLProxy.Restore()
	gate.MySQLProxy.Restore()
	waitForRecoveryEnd(t, seller, gate)
	requireNetWithoutConflicts(t, cluster, ticket.Fare)
	require.Equal(t, station.TicketBoarded, cluster.ListTickets()[0].State)
}

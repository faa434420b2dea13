package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
)

func TestReclaimSeats_SeatSoldTwiceBecomesOneConflict(t *testing.T) {
	t.Parallel()
	for _, resolution := range []station.Resolution{station.ResolutionReseat, station.ResolutionRefund} {
		t.Run(string(resolution), func(t *testing.T) {
			t.Parallel()
			cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
			adminService := cluster.AdminApp.Admin
			channel := cluster.AddNode("C1", station.TerminalChannel)
			err := adminService.ReclaimSeats(t.Context(), station.Actor{}, "K1")
			wickettest.RequireErrorCode(t, err, station.CodeWrongState)
			kiosk.DisconnectLedger()
			offlineOrders := sellOrders(kiosk, ride, 5)
			markAsStopped(t, cluster, kiosk)
			require.NoError(t, adminService.ReclaimSeats(t.Context(), station.Actor{}, "K1"))
			displaced := offlineOrders[1].Tickets[0]
			resold := requireSale(t, channel, newSeatSaleRequest(ride, displaced.Seat))
			kiosk.Reconnect()

			conflict := requireOpenConflicts(t, cluster, 1)[0]
			require.Equal(t, displaced.Number, conflict.Ticket)
			require.Equal(t, displaced.Fare, conflict.Amount)
			require.Equal(t, 6*displaced.Fare, requireAuditPasses(t, cluster).Net)

			receipt, err := adminService.ResolveConflict(t.Context(), station.Actor{}, conflict.ID, resolution, 0)
			require.NoError(t, err)
			require.NotEmpty(t, receipt.Changed)
			if resolution == station.ResolutionRefund {
				offlineOrders[1].Tickets = nil
			} else {
				offlineOrders[1].Tickets[0].Seat = receipt.Changed[0].Seat
			}
			requireLedgerMatches(t, cluster, append(offlineOrders, resold)...)
			auditReport := requireAuditPasses(t, cluster)
			require.Zero(t, auditReport.OpenConflictCount)
			require.Equal(t, 6*displaced.Fare-receipt.Refunded, auditReport.Net)
			_, err = adminService.ResolveConflict(t.Context(), station.Actor{}, conflict.ID, resolution, 0)
			wickettest.RequireErrorCode(t, err, station.CodeNotFound)
		})
	}
}

func TestRetireTerminal_UploadsBacklogAndHalts(t *testing.T) {
	t.Parallel()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMariaDB)
	kiosk.DisconnectLedger()
	order := kiosk.MustSell(ride, 1)
	markAsStopped(t, cluster, kiosk)
	require.NoError(t, cluster.AdminApp.Admin.RetireTerminal(t.Context(), station.Actor{}, "K1"))
	skipped := requireAuditPasses(t, cluster).Skipped
	require.Len(t, skipped, 1)
	require.EqualValues(t, 5000, skipped[0].Len(), "the whole block is skipped")
	require.Equal(t, "K1", skipped[0].Terminal)

	kiosk.Reconnect()
	requireLedgerMatches(t, cluster, order)
	requireSaleError(t, kiosk, wickettest.NewSaleRequest(ride, 1), station.CodeHalted)
	requireAuditPasses(t, cluster)
}

func TestUpload_DuplicateIDAndCancelledDepartureBecomeConflicts(t *testing.T) {
	t.Parallel()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
	cluster.SetRule("real_name_routes", "*")
	cancelledRide := cluster.FindRide("A", "C", 2*time.Hour)
	kiosk.WaitForSeats(cancelledRide, kioskSeatCount)
	require.NoError(t, kiosk.App.Client.RefreshCatalog(t.Context()))
	kiosk.DisconnectLedger()
	var acknowledged []station.Order
	for _, soldRide := range []station.Ride{ride, ride, cancelledRide} {
		acknowledged = append(acknowledged, requireSale(t, kiosk, newRealNameSaleRequest(soldRide, "X1234567")))
	}
	putCancelledDeparture(t, cluster, cancelledRide)

	kiosk.Reconnect()
	requireLedgerMatches(t, cluster, acknowledged...)
	conflicts := requireOpenConflicts(t, cluster, 2)
	require.Equal(t, station.ConflictDuplicateID, conflicts[0].Kind)
	require.Equal(t, station.ConflictCancelled, conflicts[1].Kind)
}

package integration

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/allocator"
)

func TestSell_ConcurrentBuyersGetConsecutiveNumbers(t *testing.T) {
	const buyerCount = 200
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend, SeatCount: buyerCount})
		ride := cluster.FindRide("A", "C", oneDay)
		kiosks := addNodes(cluster, 3, station.TerminalKiosk)
		orders := requireConcurrentSales(t, kiosks, newSaleRequests(ride, buyerCount))
		requireNumberRange(t, 1, buyerCount, orders...)
		requireLedgerMatches(t, cluster, orders...)
	})
}

func TestSell_SeatsAreSoldByLeg(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		cluster := newCluster(t, backend)
		kiosk := cluster.AddNode("K1", station.TerminalKiosk)
		fullRoute := cluster.FindRide("A", "C", oneDay)
		firstLeg := findRideOnDeparture(t, cluster, fullRoute, "A", "B")
		secondLeg := findRideOnDeparture(t, cluster, fullRoute, "B", "C")
		const partlySoldSeat station.Seat = 5

		requireSale(t, kiosk, newSeatSaleRequest(firstLeg, partlySoldSeat))
		require.Equal(t, partlySoldSeat, kiosk.MustSell(secondLeg, 1).Tickets[0].Seat)
		requireSaleError(t, kiosk, newSeatSaleRequest(fullRoute, partlySoldSeat), station.CodeSeatTaken)
		require.Equal(t, station.Seat(1), kiosk.MustSell(fullRoute, 1).Tickets[0].Seat)
	})
}

func TestSell_OfflineSalesAreUploaded(t *testing.T) {
	t.Parallel()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
	beforeOutage := kiosk.MustSell(ride, 1)
	kiosk.DisconnectLedger()
	beforeRestart := kiosk.MustSell(ride, 2)
	kiosk.Restart()
	afterRestart := kiosk.MustSell(ride, 1)
	requireNumberRange(t, allocator.BlockLead+1, allocator.BlockLead+3, beforeRestart, afterRestart)
	status := kiosk.Status()
	require.Equal(t, station.ModeOffline, status.Mode)
	require.Equal(t, 2, status.Unsynced)
	require.Equal(t, 4997, status.OfflineNumbers)

	kiosk.Reconnect()
	afterOutage := kiosk.MustSell(ride, 1)
	requireNumberRange(t, 2, 2, afterOutage)
	requireLedgerMatches(t, cluster, beforeOutage, beforeRestart, afterRestart, afterOutage)
}

func TestStartSales_DataDirInUse(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendSQLite)
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	_, err := cluster.OpenApp(kiosk.App.Dir).StartSales()
	wickettest.RequireErrorCode(t, err, station.CodeBusy)
}

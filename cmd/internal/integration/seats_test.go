package integration

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/seating"
)

func TestSell_ConcurrentBuyersForLastSeat(t *testing.T) {
	t.Parallel()
	const buyerCount = 11
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL, SeatCount: 1})
	kiosks := addNodes(cluster, 4, station.TerminalKiosk)
	var acknowledged []station.Order
	for round := range 6 {
		if round == 3 {
			requireNumberRange(t, 1, 3, acknowledged...)
			cluster.Redis.Kill()
		}
		ride := cluster.FindRide("A", "C", oneDay+time.Duration(round)*time.Hour)
		orders, errs := sellConcurrently(t, kiosks, newSaleRequests(ride, buyerCount))
		expected := map[station.ErrorCode]int{codeSuccess: 1, station.CodeSoldOut: buyerCount - 1}
		require.Equal(t, expected, countErrorCodes(errs), "round %d has errors %v", round, errs)
		acknowledged = append(acknowledged, orders[slices.Index(errs, nil)])
	}
	requireLedgerMatches(t, cluster, acknowledged...)
}

func TestSell_AllottedSeatsAreReleasedUntilSoldOut(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendMySQL)
	kiosks := addNodes(cluster, 2, station.TerminalKiosk)
	channel := cluster.AddNode("C1", station.TerminalChannel)
	ride := cluster.FindRide("A", "C", time.Hour)
	for _, kiosk := range kiosks {
		kiosk.WaitForSeats(ride, kioskSeatCount/2)
	}
	// The back half of the bus is allotted, and still counts as on sale.
	availability, err := channel.GetAvailability(t.Context(), ride.ID, "A", "C")
	require.NoError(t, err)
	require.Equal(t, 45, availability.SeatsLeft)
	require.Equal(t, 45-kioskSeatCount, availability.Counts.Sellable)
	require.Equal(t, seating.SeatFree, availability.SeatStates[0])
	require.NotEqual(t, seating.SeatFree, availability.SeatStates[44])

	var acknowledged []station.Order
	wickettest.WaitUntil(t, "the departure to sell out", func() bool {
		order, err := channel.Sell(t.Context(), wickettest.NewSaleRequest(ride, 1))
		if err == nil {
			acknowledged = append(acknowledged, order)
		}
		return station.GetErrorCode(err) == station.CodeSoldOut
	})
	requireNumberRange(t, 1, 45, acknowledged...)
	requireLedgerMatches(t, cluster, acknowledged...)
}

func TestSell_SeatsOfUnreachableTerminalAreNotSoldOut(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMariaDB, SeatCount: 4})
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	channel := cluster.AddNode("C1", station.TerminalChannel)
	ride := cluster.FindRide("A", "C", time.Hour)
	kiosk.WaitForSeats(ride, 2)
	kiosk.DisconnectLedger()
	require.NoError(t, kiosk.App.Close())
	channel.MustSell(ride, 2)
	requireSaleError(t, channel, wickettest.NewSaleRequest(ride, 1), station.CodeSeatsUnreachable)
	requireSaleError(t, channel, wickettest.NewSaleRequest(ride, 3), station.CodeSoldOut)
	kiosk.Start(kiosk.App.Dir)
	requireSaleError(t, kiosk, wickettest.NewSaleRequest(ride, 3), station.CodeSeatsUnreachable)
	kiosk.MustSell(ride, 2)
}

func TestSell_SeatRefundedOnOtherNodeRightAfterRejection(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMariaDB, SeatCount: 1})
	nodes := addNodes(cluster, 2, station.TerminalChannel)
	refunder, seller := nodes[0], nodes[1]
	ride := cluster.FindRide("A", "C", oneDay)
	order := refunder.MustSell(ride, 1)
	for range 10 {
		requireSaleError(t, seller, wickettest.NewSaleRequest(ride, 1), station.CodeSoldOut)
		requireRefund(t, refunder, order.Tickets...)
		order = seller.MustSell(ride, 1)
		refunder, seller = seller, refunder
	}
	requireLedgerMatches(t, cluster, order)
}

func TestAllotment_WindowHasSeatsWithoutAShiftUntilItStops(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendMySQL)
	window := cluster.AddNodeAt("W1", station.TerminalWindow, "B")
	ride := cluster.FindRide("A", "C", time.Hour)
	window.WaitForSeats(ride, kioskSeatCount)
	require.Equal(t, station.Legs{From: 1, To: 2}, window.Inventory.Seats(ride.ID)[0].Legs, "only the leg from B")

	require.NoError(t, window.App.Close())

	status, err := cluster.AdminApp.Queries.GetTerminalStatus(t.Context(), "W1")
	require.NoError(t, err)
	require.Zero(t, status.SeatCount())
}

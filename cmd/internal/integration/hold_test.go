package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/ticketing"
)

func TestHoldSeats_AbandonedHoldExpires(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend, SeatCount: 2})
		kiosk := cluster.AddNode("K1", station.TerminalKiosk)
		ride := cluster.FindRide("A", "C", oneDay)
		if backend == wickettest.BackendMariaDB {
			disconnectRedis(kiosk)
		}
		hold, err := kiosk.HoldSeats(t.Context(), newHoldRequest(ride, 2))
		require.NoError(t, err)
		kiosk.Restart()
		waitWhileOffline(t, kiosk)
		cluster.AdvanceClock(14 * time.Minute)
		requireSaleError(t, kiosk, wickettest.NewSaleRequest(ride, 1), station.CodeSoldOut)
		cluster.AdvanceClock(time.Minute)
		order := kiosk.MustSell(ride, 2)

		lateRequest := wickettest.NewSaleRequest(ride, 2)
		lateRequest.Hold = hold.ID
		requireSaleError(t, kiosk, lateRequest, station.CodeSoldOut)
		requireLedgerMatches(t, cluster, order)
	})
}

func TestHoldSeats_EndsOnOtherNodeOrAfterRedisLoss(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL, SeatCount: 6})
	nodes := addNodes(cluster, 2, station.TerminalChannel)
	ride := cluster.FindRide("A", "C", oneDay)
	createHold := func() ticketing.Hold {
		hold, err := nodes[0].HoldSeats(t.Context(), newHoldRequest(ride, 2))
		require.NoError(t, err)
		return hold
	}
	confirmHold := func(hold ticketing.Hold) {
		request := wickettest.NewSaleRequest(ride, 2)
		request.Hold = hold.ID
		require.Equal(t, hold.Seats, listTicketSeats(requireSale(t, nodes[1], request).Tickets))
	}
	releasedHold := createHold()
	confirmedHold := createHold()
	lostHold := createHold()
	requireSeatsLeft(t, nodes[1], ride, 0)
	require.NoError(t, nodes[1].ReleaseHold(t.Context(), station.Actor{}, releasedHold.ID))
	confirmHold(confirmedHold)
	requireSeatsLeft(t, nodes[0], ride, 2)
	nodes[0].MustSell(ride, 2)
	cluster.Redis.Kill()
	confirmHold(lostHold)
	requireSeatsLeft(t, nodes[0], ride, 0)
}

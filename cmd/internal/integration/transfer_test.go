package integration

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/peer"
	"wicket/station/sample"
)

const (
	// The seats that the default rules allot of a bus with 45.
	nearSeatCount    = 36
	advanceSeatCount = 7
	standbySeatCount = 12
)

// newStation returns a group with the default allotments and few buses, and kioskCount kiosks at stop A.
func newStation(t *testing.T, kioskCount int) (*wickettest.Cluster, []*wickettest.Node) {
	t.Helper()
	cluster := wickettest.NewCluster(t, wickettest.Options{
		Backend:               wickettest.BackendMySQL,
		Timetable:             sample.NewLineTimetable(wickettest.Stops, 2, 45, 45_00),
		UsesDefaultAllotments: true,
	})
	return cluster, addNodes(cluster, kioskCount, station.TerminalKiosk)
}

func countAllottedSeats(ride station.Ride, nodes ...*wickettest.Node) (seatCount int) {
	for _, node := range nodes {
		for _, claim := range node.Inventory.Seats(ride.ID) {
			if !claim.Seat.IsChildPlace() && claim.Legs.Covers(ride.Legs) {
				seatCount++
			}
		}
	}
	return seatCount
}

// waitForEqualShares waits until nodes share nearSeatCount seats of ride equally, and can all call each other.
func waitForEqualShares(t *testing.T, ride station.Ride, nodes []*wickettest.Node) {
	t.Helper()
	wickettest.WaitUntil(t, "equal shares", func() bool {
		return !slices.ContainsFunc(nodes, func(node *wickettest.Node) bool {
			peers := node.App.Peers
			return countAllottedSeats(ride, node) != nearSeatCount/len(nodes) ||
				len(peers.ListReachable(peers.IsLocal)) != len(nodes)-1 || !node.Pipeline.IsIdle()
		})
	})
}

// sellOutOnline sells single tickets until ride is sold out, and returns how many.
func sellOutOnline(t *testing.T, node *wickettest.Node, ride station.Ride) (ticketCount int) {
	t.Helper()
	wickettest.WaitUntil(t, "the bus to sell out", func() bool {
		for {
			_, err := node.Sell(t.Context(), wickettest.NewSaleRequest(ride, 1))
			if err != nil {
				return station.GetErrorCode(err) == station.CodeSoldOut
			}
			ticketCount++
		}
	})
	return ticketCount
}

func TestTransfer_OneKioskSellsTheStationsSeatsOffline(t *testing.T) {
	t.Parallel()
	cluster, nodes := newStation(t, 3)
	today := cluster.FindRide("A", "C", time.Hour)
	tomorrow := cluster.FindRide("A", "C", oneDay)
	nextWeek := cluster.FindRide("A", "C", 7*oneDay)
	waitForEqualShares(t, today, nodes)
	waitForEqualShares(t, tomorrow, nodes)
	wickettest.WaitUntil(t, "seats next week", func() bool {
		return countAllottedSeats(nextWeek, nodes...) == advanceSeatCount
	})
	for _, node := range nodes {
		node.DisconnectLedger()
	}
	seller := nodes[0]

	requireSeatsLeft(t, seller, today, nearSeatCount)
	readiness, _ := seller.CheckReadiness(t.Context())
	require.Empty(t, readiness.Unreachable)
	require.GreaterOrEqual(t, readiness.SeatsTomorrow, nearSeatCount)

	peerSeat := nodes[1].Inventory.Seats(tomorrow.ID)[0].Seat
	orders := []station.Order{requireSale(t, seller, newSeatSaleRequest(tomorrow, peerSeat))}
	require.Equal(t, peerSeat, orders[0].Tickets[0].Seat)
	for _, node := range nodes {
		orders = append(orders, node.MustSell(nextWeek, 2))
		family := wickettest.NewSaleRequest(tomorrow, 2)
		family.Passengers[1].FareType = station.FareFreeChild
		orders = append(orders, requireSale(t, node, family))
	}
	for range nearSeatCount / 9 {
		order := seller.MustSell(today, 9)
		seats := listTicketSeats(order.Tickets)
		if len(orders) < 9 {
			require.EqualValues(t, 8, slices.Max(seats)-slices.Min(seats), "the party sits together: %v", seats)
		}
		orders = append(orders, order)
	}
	requireSaleError(t, nodes[2], wickettest.NewSaleRequest(today, 1), station.CodeSeatsUnreachable)

	for _, node := range nodes {
		node.Reconnect()
	}
	requireLedgerMatches(t, cluster, orders...)
	require.Equal(t, 45-nearSeatCount, sellOutOnline(t, nodes[2], today))
	requireOpenConflicts(t, cluster, 0)
	requireAuditPasses(t, cluster)
}

func TestTransfer_OnlineSalesAndHoldsUseAllottedSeats(t *testing.T) {
	t.Parallel()
	cluster, nodes := newStation(t, 2)
	channel := cluster.AddNode("C1", station.TerminalChannel)
	ride := cluster.FindRide("A", "C", time.Hour)
	waitForEqualShares(t, ride, nodes)

	require.Equal(t, station.Seat(1), channel.MustSell(ride, 1).Tickets[0].Seat)
	seats := listTicketSeats(channel.MustSell(ride, 10).Tickets)
	require.EqualValues(t, 9, slices.Max(seats)-slices.Min(seats), "the party sits together: %v", seats)
	require.Positive(t, countAllottedSeats(ride, nodes[0]), "a recall takes only the seats that are needed")
	require.Positive(t, countAllottedSeats(ride, nodes[1]))

	request := newHoldRequest(ride, 1)
	request.Seats = []station.Seat{45}
	hold, err := nodes[0].HoldSeats(t.Context(), request)
	require.NoError(t, err)
	confirmation := wickettest.NewSaleRequest(ride, 1)
	confirmation.Hold = hold.ID
	require.Equal(t, station.Seat(45), requireSale(t, channel, confirmation).Tickets[0].Seat)

	require.Equal(t, 45-12, sellOutOnline(t, nodes[1], ride))
	requireAuditPasses(t, cluster)
}

// The protocol's routes, declared again so that a test can lose and repeat their messages.
const (
	transferRoute peer.Route[map[string]any, []station.Claim] = "seats/transfer"
	deliveryRoute peer.Route[[]map[string]any, struct{}]      = "seats/deliver"
)

// callPeer makes a call from caller that may take as long as a loaded machine needs.
func callPeer[Request, Response any](
	t *testing.T, caller, callee *wickettest.Node, route peer.Route[Request, Response], request Request,
) Response {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	response, err := caller.App.Peers.Call(ctx, callee.Terminal.ID, route, request)
	require.NoError(t, err)
	return response
}

func TestTransfer_LostLateAndRepeatedMessages(t *testing.T) {
	t.Parallel()
	cluster, nodes := newStation(t, 2)
	sender, receiver := nodes[0], nodes[1]
	ride := cluster.FindRide("A", "C", time.Hour)
	waitForEqualShares(t, ride, nodes)
	sender.DisconnectLedger()
	receiver.DisconnectLedger()
	incarnation := receiver.App.Peers.Incarnation
	transferOne := func(addressee peer.Incarnation) station.Claim {
		request := map[string]any{"receiver": addressee, "seats": sender.Inventory.Seats(ride.ID)[:1]}
		transferred := callPeer(t, receiver, sender, transferRoute, request)
		require.Len(t, transferred, 1)
		return transferred[0]
	}
	deliver := func(claim station.Claim) {
		callPeer(
			t,
			sender,
			receiver,
			deliveryRoute,
			[]map[string]any{{"receiver": incarnation, "seats": []station.Claim{claim}}},
		)
	}
	hasSeat := func(node *wickettest.Node, claim station.Claim) bool {
		return slices.ContainsFunc(node.Inventory.Seats(ride.ID), claim.Overlaps)
	}

	// The response is lost, the sender delivers it again, and a repeat after the sale adds nothing.
	repeated := transferOne(incarnation)
	journaled, err := sender.App.Journal.GetReservedResources(t.Context())
	require.NoError(t, err)
	require.False(t, slices.ContainsFunc(journaled.Seats, repeated.Overlaps), "the sender journals before it responds")
	wickettest.WaitUntil(t, "the delivery", func() bool { return hasSeat(receiver, repeated) })
	requireSale(t, receiver, newSeatSaleRequest(ride, repeated.Seat))
	deliver(repeated)
	require.False(t, hasSeat(receiver, repeated))

	// This one never arrives. The receiver releases it for a buyer, and then ignores it.
	late := transferOne(incarnation + 1)
	receiver.Reconnect()
	sender.Reconnect()
	wickettest.WaitUntil(t, "the sale of the undelivered seat", func() bool {
		return getError(sender.Sell(t.Context(), newSeatSaleRequest(ride, late.Seat))) == nil
	})
	deliver(late)
	require.False(t, hasSeat(receiver, late))

	// A restarted receiver ignores what was addressed to its earlier run.
	receiver.Restart()
	deliver(repeated)
	require.False(t, hasSeat(receiver, repeated))
	requireOpenConflicts(t, cluster, 0)
	requireAuditPasses(t, cluster)
}

func TestTransfer_SurvivesARestoredLedger(t *testing.T) {
	t.Parallel()
	cluster, _ := newStation(t, 0)
	ride := cluster.FindRide("A", "C", time.Hour)
	cluster.SetRule("allot_percent", 0)
	nodes := addNodes(cluster, 2, station.TerminalKiosk)
	restore := cluster.DumpLedger()
	cluster.SetRule("allot_percent", 80)
	waitForEqualShares(t, ride, nodes)
	cluster.SetClockSkew("T2", -time.Second)
	var orders []station.Order
	for _, claim := range nodes[0].Inventory.Seats(ride.ID)[:3] {
		orders = append(orders, requireSale(t, nodes[1], newSeatSaleRequest(ride, claim.Seat)))
	}

	for _, node := range nodes {
		node.DisconnectLedger()
	}
	orders = append(orders, nodes[0].MustSell(ride, 10), nodes[0].MustSell(ride, 10))
	restore()
	for _, node := range nodes {
		node.MySQLProxy.Restore()
	}
	waitForRecoveryEnd(t, nodes...)

	requireLedgerMatches(t, cluster, orders...)
	require.Equal(t, 45-23, sellOutOnline(t, nodes[1], ride))
	requireOpenConflicts(t, cluster, 0)
	requireAuditPasses(t, cluster)
}

func TestStandby_LastTerminalToStopOpensWithoutServers(t *testing.T) {
	t.Parallel()
	cluster, nodes := newStation(t, 2)
	first, last := nodes[0], nodes[1]
	channel := cluster.AddNode("C1", station.TerminalChannel)
	ride := cluster.FindRide("A", "C", oneDay)
	today := cluster.FindRide("A", "C", time.Hour)
	waitForEqualShares(t, ride, nodes)

	require.NoError(t, first.App.Close())
	require.Zero(t, countAllottedSeats(ride, first))
	last.WaitForSeats(ride, nearSeatCount)
	require.NoError(t, last.App.Close())
	require.Equal(t, standbySeatCount, countAllottedSeats(ride, last))

	last.MySQLProxy.Disconnect()
	last.Start(last.App.Dir)
	require.Equal(t, station.ModeOffline, last.Mode())
	last.MustSell(ride, 4)
	last.Reconnect()
	require.NoError(t, last.App.Close())

	var err error
	for soldCount := 0; err == nil; soldCount++ {
		require.LessOrEqual(t, soldCount, 45-standbySeatCount)
		_, err = channel.Sell(t.Context(), wickettest.NewSaleRequest(today, 1))
	}
	holder, _ := station.FindStrandedHolder(err)
	require.Equal(t, last.Terminal.Name, holder, "%v", err)
	require.NoError(t, cluster.AdminApp.Admin.ReclaimSeats(t.Context(), dispatcher, holder))
	require.Equal(t, standbySeatCount, sellOutOnline(t, channel, today))
	requireAuditPasses(t, cluster)
}

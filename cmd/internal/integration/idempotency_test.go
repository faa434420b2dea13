package integration

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/storage"
	"wicket/station/ticketing"
)

func TestSell_DuplicateRequestsOnTwoNodesMakeOneOrder(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL, SeatCount: 1})
	nodes := addNodes(cluster, 2, station.TerminalChannel)
	var acknowledged []station.Order
	for round := range 6 {
		if round == 3 {
			disconnectRedis(nodes[0])
		}
		request := wickettest.NewSaleRequest(cluster.FindRide("A", "C", oneDay+time.Duration(round)*time.Hour), 1)
		request.Seller = "web"
		request.Payments = []station.Payment{{Method: station.MethodCard}}
		orders := requireConcurrentSales(t, nodes, slices.Repeat([]ticketing.SaleRequest{request}, 20))
		for _, order := range orders {
			require.Equal(t, orders[0].ID, order.ID)
			require.Equal(t, orders[0].Tickets[0].Number, order.Tickets[0].Number)
		}
		acknowledged = append(acknowledged, orders[0])
		request.Buyer.Name = "Buyer B"
		requireSaleError(t, nodes[round%2], request, station.CodeKeyReused)
	}
	requireLedgerMatches(t, cluster, acknowledged...)
}

func TestCancelKey_ConcurrentSaleDoesNotRemainValid(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendMariaDB)
	nodes := addNodes(cluster, 2, station.TerminalChannel)
	ride := cluster.FindRide("A", "C", oneDay)
	for round := range 12 {
		request := wickettest.NewSaleRequest(ride, 1)
		var sellErr error
		var sale sync.WaitGroup
		sale.Go(func() { _, sellErr = nodes[0].Sell(t.Context(), request) })
		// The delay varies the interleaving. The assertions hold for every order of the two calls.
		time.Sleep(time.Duration(round) * time.Millisecond)
		_, cancelErr := nodes[1].CancelKey(t.Context(), station.Actor{}, request.Key)
		sale.Wait()

		require.NoError(t, cancelErr)
		if sellErr != nil {
			wickettest.RequireErrorCode(t, sellErr, station.CodeKeyCancelled)
		}
		for _, node := range nodes {
			requireSaleError(t, node, request, station.CodeKeyCancelled)
		}
	}
	requireLedgerMatches(t, cluster)
	requireSeatsLeft(t, nodes[0], ride, 45)
}

func TestSell_RejectionBlocksInDoubtAttemptOnOtherNode(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL, SeatCount: 1})
	nodes := addNodes(cluster, 2, station.TerminalChannel)
	ride := cluster.FindRide("A", "C", oneDay)
	otherOrder := nodes[0].MustSell(ride, 1)
	request := wickettest.NewSaleRequest(ride, 1)
	for range 2 {
		requireSaleError(t, nodes[1], request, station.CodeSoldOut)
	}

	// A commit of nodes[0] under the same key reaches the ledger after the rejection.
	lateEntry := station.NewEntry(station.KindSale, station.Metadata{Terminal: station.SystemTerminalID, Seq: 1})
	lateEntry.Key = station.NewDigest("channel", "", string(request.Key))
	fence := storage.Fence{CommitSeq: nodes[0].Session.NextCommitSeq(), Revision: station.AnyRevision}
	err := cluster.AdminApp.Ledger.Apply(t.Context(), fence, storage.NewAttempts(lateEntry))
	require.ErrorIs(t, err, storage.ErrKeyTaken)

	// Once a seat is free, the rejected key sells exactly one order.
	requireRefund(t, nodes[0], otherOrder.Tickets...)
	order := requireSale(t, nodes[1], request)
	for _, node := range nodes {
		require.Equal(t, order.ID, requireSale(t, node, request).ID)
	}
	requireLedgerMatches(t, cluster, order)
}

func TestSell_CancelledContextCannotOverrideRejection(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL, SeatCount: 1})
	channel := cluster.AddNode("C1", station.TerminalChannel)
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	cancelledCtx, cancel := context.WithCancel(t.Context())
	cancel()
	var acknowledged []station.Order
	for i, node := range []*wickettest.Node{channel, kiosk} {
		ride := cluster.FindRide("A", "C", time.Duration(i+1)*oneDay)
		otherOrder := node.MustSell(ride, 1)
		request := wickettest.NewSaleRequest(ride, 1)
		requireSaleError(t, node, request, station.CodeSoldOut)
		_, err := node.Refund(cancelledCtx, newRefundRequest(otherOrder.Tickets...))
		wickettest.RequireErrorCode(t, err, station.CodeBusy)
		requireRefund(t, node, otherOrder.Tickets...)

		// An earlier attempt, whose client has disconnected, runs only now that a seat is free.
		_, err = node.Sell(cancelledCtx, request)
		wickettest.RequireErrorCode(t, err, station.CodeBusy)
		requireSeatsLeft(t, node, ride, 1)

		order := requireSale(t, node, request)
		retried, err := node.Sell(cancelledCtx, request)
		require.NoError(t, err)
		require.Equal(t, order.ID, retried.ID)
		acknowledged = append(acknowledged, order)
	}
	requireLedgerMatches(t, cluster, acknowledged...)
}

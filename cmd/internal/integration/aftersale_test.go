package integration

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/ticketing"
)

func TestRefund_ConcurrentRequestsPayOnce(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend, SeatCount: 1, FirstNumber: 1234})
		windows := addNodes(cluster, 2, station.TerminalWindow)
		ride := cluster.FindRide("A", "B", oneDay)
		ticket := windows[0].MustSell(ride, 1).Tickets[0]

		// The first two calls are one request that is sent twice. The others have their own keys.
		repeatedRequest := newRefundRequest(ticket)
		receipts := make([]station.Receipt, 8)
		errs := runConcurrently(len(receipts), func(index int) (err error) {
			if index < 2 {
				receipts[index], err = windows[0].Refund(t.Context(), repeatedRequest)
			} else {
				receipts[index], err = windows[index%len(windows)].Refund(t.Context(), newRefundRequest(ticket))
			}
			return err
		})

		type entryKey struct {
			terminal station.TerminalID
			seq      station.Seq
		}
		paymentsByEntry := map[entryKey]station.Money{}
		for index, err := range errs {
			if err != nil {
				wickettest.RequireErrorCode(t, err, station.CodeAlreadyRefunded)
				require.ErrorContains(t, err, "00001234 was refunded at 2027-03-01 08:1")
				require.ErrorContains(t, err, " on T")
				continue
			}
			receipt := receipts[index]
			paymentsByEntry[entryKey{receipt.Terminal, receipt.Seq}] = station.SumPayments(receipt.Payments)
		}
		require.Equal(t, []station.Money{-40_50}, slices.Collect(maps.Values(paymentsByEntry)))
		windows[len(windows)-1].MustSell(ride, 1)
		requireSeatsLeft(t, windows[0], ride, 0)
		requireAuditPasses(t, cluster)
	})
}

func TestTicketChanges_OneConcurrentChangeSucceeds(t *testing.T) {
	t.Parallel()
	const ticketCount = 8
	cluster := newCluster(t, wickettest.BackendMySQL)
	nodes := addNodes(cluster, 2, station.TerminalChannel)
	ride := cluster.FindRide("A", "B", time.Hour)
	laterRide := cluster.FindRide("A", "B", 2*oneDay)
	changes := []func(*wickettest.Node, station.Ticket) error{
		func(node *wickettest.Node, ticket station.Ticket) error {
			return getError(node.Refund(t.Context(), newRefundRequest(ticket)))
		},
		func(node *wickettest.Node, ticket station.Ticket) error {
			return getError(node.Exchange(t.Context(), newExchangeRequest(laterRide, ticket)))
		},
		func(node *wickettest.Node, ticket station.Ticket) error {
			request := ticketing.BoardRequest{Code: ticket.Number.String(), Departure: ride.ID}
			return getError(node.Board(t.Context(), request))
		},
		func(node *wickettest.Node, ticket station.Ticket) error {
			request := newVoidRequest(ticket)
			request.Approver = "Supervisor"
			return getError(node.Void(t.Context(), request))
		},
	}
	for round, ticket := range nodes[0].MustSell(ride, ticketCount).Tickets {
		errs := runConcurrently(len(changes), func(index int) error {
			return changes[(index+round)%len(changes)](nodes[index%len(nodes)], ticket)
		})
		counts := countErrorCodes(errs)
		require.Equal(t, 1, counts[codeSuccess], "errors: %v", errs)
		rejectedCount := counts[station.CodeAlreadyRefunded] + counts[station.CodeAlreadyBoarded] +
			counts[station.CodeWrongState]
		require.Equal(t, len(changes)-1, rejectedCount, "errors: %v", errs)
	}
	exchangeCount := len(cluster.ListTickets()) - ticketCount
	requireSeatsLeft(t, nodes[0], laterRide, 45-exchangeCount)
	requireAuditPasses(t, cluster)
}

func TestRefund_BoardedTicketOnCancelledDeparture(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		cluster := newCluster(t, backend)
		channel := cluster.AddNode("C1", station.TerminalChannel)
		ride := cluster.FindRide("A", "C", time.Hour)
		nextRide := cluster.FindRide("A", "C", 2*time.Hour)
		tickets := channel.MustSell(ride, 2).Tickets
		for _, ticket := range tickets {
			_, err := channel.Board(t.Context(), ticketing.BoardRequest{Code: ticket.Number.String()})
			require.NoError(t, err)
		}
		_, err := channel.Refund(t.Context(), newRefundRequest(tickets[0]))
		wickettest.RequireErrorCode(t, err, station.CodeAlreadyBoarded)
		_, err = cluster.AdminApp.Admin.CancelDeparture(t.Context(), station.Actor{}, ride.ID)
		require.NoError(t, err)
		require.NoError(t, channel.App.Client.RefreshCatalog(t.Context()))

		require.Equal(t, ride.Fare, requireRefund(t, channel, tickets[0]).Refunded)
		_, err = channel.Refund(t.Context(), newRefundRequest(tickets[0]))
		wickettest.RequireErrorCode(t, err, station.CodeAlreadyRefunded)
		receipt, err := channel.Exchange(t.Context(), ticketing.ExchangeRequest{
			Key: station.NewIdempotencyKey(), Tickets: listTicketNumbers(tickets[1:]), Departure: nextRide.ID,
		})
		require.NoError(t, err)
		require.Equal(t, station.TicketIssued, receipt.Issued[0].State)
		require.Equal(t, ride.Fare, requireAuditPasses(t, cluster).Net)
	})
}

func TestRefund_FullFareLongAfterCancellation(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendSQLite)
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "B", time.Hour)
	order := kiosk.MustSell(ride, 1)
	_, err := cluster.AdminApp.Admin.CancelDeparture(t.Context(), dispatcher, ride.ID)
	require.NoError(t, err)
	departureCount := len(cluster.AdminApp.Client.Catalog().ListDepartures(ride.ID.Date()))

	cluster.AdvanceClock(40 * oneDay)
	kiosk.Restart()
	departures := kiosk.Catalog().ListDepartures(ride.ID.Date())
	require.Len(t, departures, departureCount)
	index := slices.IndexFunc(departures, func(departure *station.Departure) bool { return departure.ID == ride.ID })
	require.NotEqual(t, -1, index)
	require.True(t, departures[index].IsCancelled())
	request := ticketing.RefundRequest{Key: station.NewIdempotencyKey(), Order: order.ID}
	receipt, err := kiosk.Refund(t.Context(), request)
	require.NoError(t, err)
	require.Equal(t, order.Total, receipt.Refunded)
}

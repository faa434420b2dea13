package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/ticketing"
)

func undoBoarding(t *testing.T, gate *wickettest.Node, ticket station.Ticket) error {
	return getError(gate.UndoBoarding(t.Context(), station.Actor{Approver: "01"}, ticket.Number.String()))
}

func TestBoard_WrongStationOrTime(t *testing.T) {
	t.Parallel()
	for _, mode := range []station.Mode{station.ModeOnline, station.ModeOffline} {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			cluster := newCluster(t, wickettest.BackendMySQL)
			seller := cluster.AddNode("C1", station.TerminalChannel)
			gate := cluster.AddNode("G1", station.TerminalKiosk)
			sellTicket := func(from station.StopID, leadTime time.Duration) station.Ticket {
				return seller.MustSell(cluster.FindRide(from, "C", leadTime), 1).Tickets[0]
			}
			fromB := sellTicket("B", 30*time.Minute)
			missed := sellTicket("A", 10*time.Minute)
			later := sellTicket("A", 2*time.Hour)
			if mode == station.ModeOffline {
				gate.DisconnectLedger()
			}
			require.ErrorContains(t, scanTicket(t, gate, fromB), "another station: from B at 2027-03-01 09:00")
			require.ErrorContains(t, scanTicket(t, gate, later), "later bus: from A at 2027-03-01 10:30")
			cluster.AdvanceClock(2 * time.Hour)
			require.ErrorContains(t, scanTicket(t, gate, missed), "earlier bus: from A at 2027-03-01 08:30")
			require.NoError(t, scanTicket(t, gate, later))

			// A gate that is set to the departure accepts its tickets despite an unrecorded delay.
			_, err := gate.Board(t.Context(), ticketing.BoardRequest{
				Code: gate.Catalog().EncodeTicketCode(missed), Departure: missed.Departure,
			})
			require.NoError(t, err)
			gate.Reconnect()
			require.Equal(t, station.TicketIssued, cluster.ListTickets()[0].State)
			require.Zero(t, requireAuditPasses(t, cluster).OpenConflictCount)
		})
	}
}

func TestBoard_DelayCounted(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendSQLite)
	gate := cluster.AddNode("G1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", 10*time.Minute)
	ticket := gate.MustSell(ride, 1).Tickets[0]
	_, err := cluster.AdminApp.Admin.SetDelay(t.Context(), dispatcher, ride.ID, 2*time.Hour)
	require.NoError(t, err)
	require.NoError(t, gate.App.Client.RefreshCatalog(t.Context()))
	require.ErrorContains(t, scanTicket(t, gate, ticket), "later bus: from A at 2027-03-01 10:30")
	cluster.AdvanceClock(2 * time.Hour)
	require.NoError(t, scanTicket(t, gate, ticket))
}

func TestBoard_TicketMissingFromLedger(t *testing.T) {
	t.Parallel()
	cluster, seller, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
	gate := cluster.AddNode("G1", station.TerminalWindow)
	waitForNumberBlock(t, seller)
	for _, number := range []station.TicketNumber{77_777_777, seller.Inventory.Numbers()[0]} {
		neverIssued := station.Ticket{Number: number, Departure: ride.ID, From: "A"}
		wickettest.RequireErrorCode(t, scanTicket(t, gate, neverIssued), station.CodeNotFound)
	}

	seller.DisconnectLedger()
	soldOffline := seller.MustSell(ride, 1).Tickets[0]
	require.NoError(t, scanTicket(t, gate, soldOffline))
	wickettest.RequireErrorCode(t, scanTicket(t, gate, soldOffline), station.CodeAlreadyBoarded)
	seller.Reconnect()
	gate.Reconnect()
	require.Equal(t, station.TicketBoarded, cluster.ListTickets()[0].State)
}

func TestUndoBoarding_NeedsLedger(t *testing.T) {
	t.Parallel()
	_, gate, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
	tickets := gate.MustSell(ride, 2).Tickets
	for _, ticket := range tickets {
		require.NoError(t, scanTicket(t, gate, ticket))
	}
	require.NoError(t, undoBoarding(t, gate, tickets[0]))
	gate.DisconnectLedger()
	wickettest.RequireErrorCode(t, undoBoarding(t, gate, tickets[1]), station.CodeNeedsLedger)
	require.NoError(t, scanTicket(t, gate, tickets[0]))
	wickettest.RequireErrorCode(t, scanTicket(t, gate, tickets[1]), station.CodeAlreadyBoarded)
}

func TestUndoBoarding_AgreesWithModel(t *testing.T) {
	skipSlowTest(t)
	rejectionCodes := []station.ErrorCode{
		station.CodeAlreadyBoarded, station.CodeAlreadyRefunded, station.CodeWrongState,
	}
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		cluster := newCluster(t, backend)
		gates := addNodes(cluster, 2, station.TerminalKiosk)
		ride := cluster.FindRide("A", "C", time.Hour)
		rapid.Check(t, func(rt *rapid.T) {
			ticket := gates[0].MustSell(ride, 1).Tickets[0]
			expected := station.TicketIssued
			// newAction returns an action whose operation is valid only in the state from, and leads to the state to.
			newAction := func(from, to station.TicketState, operation func(*wickettest.Node) error) func(*rapid.T) {
				return func(rt *rapid.T) {
					err := operation(drawElement(rt, gates, "gate"))
					if expected != from {
						require.Contains(rt, rejectionCodes, station.GetErrorCode(err))
						return
					}
					require.NoError(rt, err)
					expected = to
				}
			}
			rt.Repeat(map[string]func(*rapid.T){
				"board": newAction(station.TicketIssued, station.TicketBoarded, func(gate *wickettest.Node) error {
					return scanTicket(t, gate, ticket)
				}),
				"undo": newAction(station.TicketBoarded, station.TicketIssued, func(gate *wickettest.Node) error {
					return undoBoarding(t, gate, ticket)
				}),
				"": func(rt *rapid.T) {
					actual, _, err := cluster.AdminApp.Queries.GetTicket(rt.Context(), station.Actor{}, ticket.Number)
					require.NoError(rt, err)
					require.Equal(rt, expected, actual.State)
				},
			})
			refundTicket := newAction(station.TicketIssued, station.TicketRefunded, func(gate *wickettest.Node) error {
				return getError(gate.Refund(rt.Context(), newRefundRequest(ticket)))
			})
			refundTicket(rt)
		})
		requireAuditPasses(t, cluster)
	})
}

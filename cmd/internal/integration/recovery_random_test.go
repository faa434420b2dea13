package integration

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
)

// randomWorkload sends random requests for two small departures, whose seats are resold often, while the clock jumps.
type randomWorkload struct {
	t            *testing.T
	cluster      *wickettest.Cluster
	rng          *rand.Rand
	runningNodes []*wickettest.Node
	rides        []station.Ride
}

func newRandomWorkload(t *testing.T, seed uint64, channelCount int) *randomWorkload {
	t.Helper()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL, SeatCount: 6})
	return &randomWorkload{
		t:            t,
		cluster:      cluster,
		rng:          rand.New(rand.NewPCG(seed, 0)),
		runningNodes: addNodes(cluster, channelCount, station.TerminalChannel),
		rides:        []station.Ride{cluster.FindRide("A", "C", 3*time.Hour), cluster.FindRide("A", "C", 4*time.Hour)},
	}
}

func TestRecovery_RandomWorkloadWithCrashesAndClockJumps(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed_", seed), func(t *testing.T) {
			t.Parallel()
			workload := newRandomWorkload(t, seed, 3)
			workload.sendRequests(10)
			restoreLedger := workload.cluster.DumpLedger()
			workload.sendRequests(30)
			// The kiosk's allotments are granted and released within the period that the ledger loses.
			kiosk := workload.cluster.AddNode("K1", station.TerminalKiosk)
			workload.runningNodes = append(workload.runningNodes, kiosk)
			allNodes := slices.Clone(workload.runningNodes)
			var restarts []func()
			for range 2 {
				workload.sendRequests(30)
				node := workload.runningNodes[0]
				workload.sendRequest(node)
				restarts = append(restarts, crashNode(t, node))
				workload.runningNodes = workload.runningNodes[1:]
			}
			workload.sendRequests(30)
			workload.requireFullRecovery(restoreLedger, allNodes, restarts...)
		})
	}
}

func TestRecovery_RandomWorkloadAfterLostUploadResponses(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed_", seed), func(t *testing.T) {
			t.Parallel()
			workload := newRandomWorkload(t, seed, 2)
			cluster := workload.cluster
			restoreLedger := cluster.DumpLedger()
			kiosks := []*wickettest.Node{
				cluster.AddNode("K1", station.TerminalKiosk), cluster.AddNode("K2", station.TerminalKiosk),
			}
			for _, kiosk := range kiosks {
				kiosk.WaitForSeats(workload.rides[0], 1)
			}
			var reconnects []func()
			for _, kiosk := range kiosks {
				kiosk.DisconnectLedger()
				reconnects = append(reconnects, kiosk.MySQLProxy.Restore)
				for range 4 {
					workload.sendRequest(kiosk)
				}
				for _, ride := range workload.rides {
					releaseAllotment(t, kiosk, ride)
				}
				uploadWithLostResponse(t, cluster, kiosk)
			}
			workload.sendRequests(50)
			workload.requireFullRecovery(restoreLedger, slices.Concat(workload.runningNodes, kiosks), reconnects...)
		})
	}
}

// requireFullRecovery calls restoreLedger and then reconnects, which bring back the nodes that are down.
// It requires the same tickets and the same net after allNodes have recovered the ledger.
func (w *randomWorkload) requireFullRecovery(restoreLedger func(), allNodes []*wickettest.Node, reconnects ...func()) {
	w.t.Helper()
	// A supervisor's change can be recovered only after a terminal has polled it.
	require.NoError(w.t, w.runningNodes[0].App.Client.RefreshCatalog(w.t.Context()))
	expectedTickets := w.cluster.ListTickets()
	expectedNet := requireAuditPasses(w.t, w.cluster).Net
	restoreLedger()
	for _, reconnect := range reconnects {
		reconnect()
	}
	waitForRecoveryEnd(w.t, allNodes...)
	require.Equal(w.t, expectedTickets, w.cluster.ListTickets())
	requireNetWithoutConflicts(w.t, w.cluster, expectedNet)
}

func (w *randomWorkload) sendRequests(requestCount int) {
	for range requestCount {
		w.sendRequest(w.runningNodes[w.rng.IntN(len(w.runningNodes))])
	}
}

// sendRequest moves the clock and sends one request, which may be rejected with any code but station.CodeInternal.
func (w *randomWorkload) sendRequest(node *wickettest.Node) {
	const maxJumpSeconds = 20
	const totalSeatCount = 12
	departureID := w.rides[w.rng.IntN(len(w.rides))].ID
	w.cluster.AdvanceClock(time.Duration(w.rng.IntN(2*maxJumpSeconds+1)-maxJumpSeconds) * time.Second)
	stopPairs := []struct{ from, to station.StopID }{{"A", "B"}, {"B", "C"}, {"A", "C"}}
	stops := stopPairs[w.rng.IntN(len(stopPairs))]
	ride, err := node.Catalog().FindRide(departureID, stops.from, stops.to)
	require.NoError(w.t, err)
	issued := slices.DeleteFunc(w.cluster.ListTickets(), func(ticket station.Ticket) bool {
		return ticket.State != station.TicketIssued
	})
	// The more tickets are issued, the less likely another sale is.
	if w.rng.IntN(totalSeatCount) >= len(issued) {
		_, err = node.Sell(w.t.Context(), wickettest.NewSaleRequest(ride, 1+w.rng.IntN(2)))
	} else {
		err = w.changeTicket(node, issued[w.rng.IntN(len(issued))], ride)
	}
	require.NotEqual(w.t, station.CodeInternal, station.GetErrorCode(err), "error: %v", err)
}

// changeTicket refunds ticket, or exchanges or moves it to target.
func (w *randomWorkload) changeTicket(node *wickettest.Node, ticket station.Ticket, target station.Ride) error {
	ctx := w.t.Context()
	switch w.rng.IntN(4) {
	case 0:
		return getError(node.Exchange(ctx, newExchangeRequest(target, ticket)))
	case 1:
		adminService := w.cluster.AdminApp.Admin
		numbers := []station.TicketNumber{ticket.Number}
		return getError(adminService.MovePassengers(ctx, station.Actor{}, ticket.Departure, target.ID, numbers))
	default:
		return getError(node.Refund(ctx, newRefundRequest(ticket)))
	}
}

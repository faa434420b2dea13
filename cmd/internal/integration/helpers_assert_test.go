package integration

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/sync/audit"
)

// codeSuccess is the error code of nil.
const codeSuccess station.ErrorCode = ""

func countErrorCodes(errs []error) map[station.ErrorCode]int {
	counts := map[station.ErrorCode]int{}
	for _, err := range errs {
		counts[station.GetErrorCode(err)]++
	}
	return counts
}

// listTicketNumbers returns the numbers of tickets in ascending order.
func listTicketNumbers(tickets []station.Ticket) []station.TicketNumber {
	var numbers []station.TicketNumber
	for _, ticket := range tickets {
		numbers = append(numbers, ticket.Number)
	}
	slices.Sort(numbers)
	return numbers
}

func listTicketSeats(tickets []station.Ticket) []station.Seat {
	var seats []station.Seat
	for _, ticket := range tickets {
		seats = append(seats, ticket.Seat)
	}
	return seats
}

// requireNumberRange requires that the tickets of orders have each number from first to last exactly once.
func requireNumberRange(t *testing.T, first, last station.TicketNumber, orders ...station.Order) {
	t.Helper()
	var tickets []station.Ticket
	for _, order := range orders {
		tickets = append(tickets, order.Tickets...)
	}
	require.Equal(t, station.ExpandRanges(station.NumberRange{First: first, Last: last}), listTicketNumbers(tickets))
}

func requireSeatsLeft(t *testing.T, node *wickettest.Node, ride station.Ride, expected int) {
	t.Helper()
	availability, err := node.GetAvailability(t.Context(), ride.ID, ride.From(), ride.To())
	require.NoError(t, err)
	require.Equal(t, expected, availability.SeatsLeft, "seat states: %v", availability.SeatStates)
}

// requireLedgerMatches requires that the ledger's valid tickets are exactly those of the acknowledged orders,
// on the same seats, and that no two of them share a seat on a leg.
func requireLedgerMatches(t *testing.T, cluster *wickettest.Cluster, acknowledged ...station.Order) {
	t.Helper()
	validTickets := slices.DeleteFunc(cluster.ListTickets(), func(ticket station.Ticket) bool {
		return !ticket.State.IsValidForTravel()
	})
	requireDistinctSeats(t, validTickets)
	unmatched := map[station.TicketNumber]station.Ticket{}
	for _, ticket := range validTickets {
		unmatched[ticket.Number] = ticket
	}
	for _, order := range acknowledged {
		for _, ticket := range order.Tickets {
			stored, exists := unmatched[ticket.Number]
			require.True(t, exists, "ticket %s is not valid in the ledger, or was acknowledged twice", ticket.Number)
			require.Equal(t, order.ID, stored.Order, "order of ticket %s", ticket.Number)
			require.Equal(t, ticket.Seat, stored.Seat, "seat of ticket %s", ticket.Number)
			delete(unmatched, ticket.Number)
		}
	}
	require.Empty(t, unmatched, "the ledger has valid tickets that were not acknowledged")
}

func requireDistinctSeats(t *testing.T, tickets []station.Ticket) {
	t.Helper()
	type seatLeg struct {
		departure station.DepartureID
		seat      station.Seat
		leg       int
	}
	owners := map[seatLeg]station.TicketNumber{}
	for _, ticket := range tickets {
		if ticket.Seat == 0 {
			continue
		}
		for leg := ticket.Legs.From; leg < ticket.Legs.To; leg++ {
			key := seatLeg{ticket.Departure, ticket.Seat, leg}
			owner, isTaken := owners[key]
			require.False(t, isTaken, "tickets %s and %s share seat %s", owner, ticket.Number, ticket.Seat)
			owners[key] = ticket.Number
		}
	}
}

func newAuditor(cluster *wickettest.Cluster) audit.Auditor {
	return audit.Auditor{Client: cluster.AdminApp.Client, Ledger: cluster.AdminApp.Ledger}
}

// requireAuditPasses runs the audit, requires that it finds no violation, and returns its report.
func requireAuditPasses(t *testing.T, cluster *wickettest.Cluster) *audit.Report {
	t.Helper()
	auditReport, err := newAuditor(cluster).Run(t.Context())
	require.NoError(t, err)
	require.True(t, auditReport.OK(), "violations: %+v", auditReport.Violations)
	return auditReport
}

// requireNetWithoutConflicts requires that the audit passes with expectedNet, and that the ledger has no
// conflict, open or resolved.
func requireNetWithoutConflicts(t *testing.T, cluster *wickettest.Cluster, expectedNet station.Money) {
	t.Helper()
	conflicts, err := cluster.AdminApp.Queries.ListConflicts(t.Context(), true)
	require.NoError(t, err)
	require.Empty(t, conflicts)
	require.Equal(t, expectedNet, requireAuditPasses(t, cluster).Net)
}

// requireOpenConflicts returns the open conflicts, and requires that there are expectedCount.
func requireOpenConflicts(t *testing.T, cluster *wickettest.Cluster, expectedCount int) []station.Conflict {
	t.Helper()
	conflicts, err := cluster.AdminApp.Queries.ListConflicts(t.Context(), false)
	require.NoError(t, err)
	require.Len(t, conflicts, expectedCount)
	return conflicts
}

// getNumberStatus returns the audit's status of number, such as "issued" or "skipped".
func getNumberStatus(t *testing.T, cluster *wickettest.Cluster, number station.TicketNumber) string {
	t.Helper()
	numberStatus, err := newAuditor(cluster).GetNumberStatus(t.Context(), number)
	require.NoError(t, err)
	return numberStatus.Status
}

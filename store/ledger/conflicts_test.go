package ledger

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
)

func TestListConflicts_Resolution(t *testing.T) {
	tests := map[string]struct {
		kind       station.ConflictKind
		newState   station.TicketState // of a change after the conflict; empty for none
		resolution station.Resolution  // of a supervisor; empty for none
		expected   string
	}{
		"unchanged": {kind: station.ConflictSeatLost},
		"boarded":   {kind: station.ConflictSeatLost, newState: station.TicketBoarded},
		"moved":     {kind: station.ConflictSeatLost, newState: station.TicketIssued, expected: "reseat"},
		"voided":    {kind: station.ConflictSeatLost, newState: station.TicketVoid, expected: "void"},
		"exchanged": {
			kind: station.ConflictCancelled, newState: station.TicketExchanged, expected: "exchanged",
		},
		"duplicate ID moved": {kind: station.ConflictDuplicateID, newState: station.TicketIssued},
		"duplicate ID refunded": {
			kind: station.ConflictDuplicateID, newState: station.TicketRefunded, expected: "refunded",
		},
		"not booked, refunded": {kind: station.ConflictNotBooked, newState: station.TicketRefunded},
		"not booked, resolved": {
			kind: station.ConflictNotBooked, resolution: station.ResolutionRefund, expected: "refund",
		},
		"resolved and voided": {
			kind:       station.ConflictDuplicateID,
			newState:   station.TicketVoid,
			resolution: station.ResolutionAccept,
			expected:   "accept",
		},
	}
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		saleID := 0
		for name, test := range tests {
			saleID++
			attempts := storage.NewAttempts(l.newSale(saleID))
			ticket := attempts[0].Tickets[0]
			attempts[0].AddConflict(test.kind, ticket.Number, 0, name)
			require.NoError(t, l.Apply(t.Context(), l.newFence(), attempts))
			if test.newState != "" {
				change := l.newEntry(station.KindMove)
				ticket.State = test.newState
				change.AddChange(ticket, 0, 0)
				require.NoError(t, l.applyEntries(change))
			}
			if test.resolution != "" {
				resolve := l.newEntry(station.KindAuditEvent)
				resolve.ResolvedConflict = attempts[0].Conflicts[0].ID
				resolve.AuditEvent.Detail = string(test.resolution)
				require.NoError(t, l.applyEntries(resolve))
			}
		}

		allConflicts, err := l.ListConflicts(t.Context(), true)
		require.NoError(t, err)
		require.Len(t, allConflicts, len(tests))
		for _, conflict := range allConflicts {
			require.Equal(t, tests[conflict.Detail].expected, conflict.Resolution, conflict.Detail)
		}
		openConflicts, err := l.ListConflicts(t.Context(), false)
		require.NoError(t, err)
		isResolved := func(conflict station.Conflict) bool { return conflict.Resolution != "" }
		require.Equal(t, slices.DeleteFunc(allConflicts, isResolved), openConflicts)
	})
}

package ledger

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
)

func TestListReservedNumbers_ConsecutiveAndWithGap(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		reservation := l.newEntry(station.KindStock)
		reservation.ReservedNumbers = []station.NumberRange{{First: 20, Last: 21}, {First: 5, Last: 8}}
		require.NoError(t, l.applyEntries(reservation))
		for _, step := range []struct {
			sold     int
			expected []station.TicketNumber
		}{
			{5, []station.TicketNumber{6, 7, 8, 20, 21}},
			{7, []station.TicketNumber{6, 8, 20, 21}},
		} {
			sale := l.newSale(step.sold)
			sale.FromBlock = true
			require.NoError(t, l.applyEntries(sale))
			actual, err := l.ListReservedNumbers(t.Context(), testTerminal)
			require.NoError(t, err)
			require.Equal(t, step.expected, actual)
		}
	})
}

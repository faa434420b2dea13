package ledger

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
)

func TestGetCounterFloor_FollowsCounterNotBlocks(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		reservation := l.newEntry(station.KindStock)
		reservation.ReservedNumbers = []station.NumberRange{{First: 5, Last: 104}, {First: 500, Last: 510}}
		offlineSale := l.newSale(505)
		offlineSale.FromBlock = true
		require.NoError(t, l.applyEntries(reservation, l.newSale(1), l.newSale(3), offlineSale))
		for rejected, expected := range map[station.TicketNumber]station.TicketNumber{0: 3, 4: 104, 50: 104} {
			actual, err := l.GetCounterFloor(t.Context(), rejected)
			require.NoError(t, err)
			require.Equal(t, expected, actual, "rejected number %s", rejected)
		}

		for range 2 { // The first sweep sets the target, and the second skips up to it.
			require.NoError(t, l.Sweep(t.Context(), 3, 0))
		}
		require.ErrorIs(t, l.applyEntries(l.newSale(2)), storage.ErrNumberTaken, "late commit of a skipped number")
		reserved, err := l.ListReservedNumbers(t.Context(), testTerminal)
		require.NoError(t, err)
		require.Len(t, reserved, 110)
	})
}

func TestSkipThrough_ConstantSpace(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		const last = 90_000_000
		allNumbers := station.NumberRange{First: 1, Last: last + 2}
		require.NoError(t, l.applyEntries(l.newSale(3)))
		require.NoError(t, l.SkipThrough(t.Context(), last))
		require.Equal(t, 3, l.countRows("numbers"))
		require.LessOrEqual(t, l.countRows("skipped_ranges"), 2)

		for _, number := range []station.TicketNumber{1, 4, 500, last} {
			err := l.applyEntries(l.newSaleWithNumber(4, number))
			require.ErrorIs(t, err, storage.ErrNumberTaken, "number %s", number)
		}
		require.NoError(t, l.applyEntries(l.newSaleWithNumber(4, last+1)))
		blockStart, err := l.FindBlockStart(t.Context(), 100_001)
		require.NoError(t, err)
		require.EqualValues(t, last+2, blockStart)

		// A ticket that was printed offline is issued, once, and is no longer skipped.
		for index, expected := range []error{nil, storage.ErrNumberTaken} {
			printed := l.newSaleWithNumber(5+index, 500)
			printed.FromBlock = true
			require.ErrorIs(t, l.applyEntries(printed), expected)
		}
		actual, err := l.ListSkippedRanges(t.Context(), allNumbers)
		require.NoError(t, err)
		require.Equal(t, []station.SkippedRange{
			{NumberRange: station.NumberRange{First: 4, Last: 499}, Reason: station.SkippedLost},
			{NumberRange: station.NumberRange{First: 501, Last: last}, Reason: station.SkippedLost},
		}, station.MergeSkippedRanges(actual))
		actualGaps, err := l.ListNumberGaps(t.Context(), allNumbers)
		require.NoError(t, err)
		require.Equal(t, []station.NumberRange{{First: last + 2, Last: last + 2}}, actualGaps)
	})
}

func TestUpgrade_ResetsAdoptedCounter(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		if l.isStandalone() {
			return // A standalone ledger has no Redis.
		}
		require.NoError(t, l.applyEntries(l.newSale(1), l.newSaleWithNumber(2, 99_999_991)))
		require.NoError(t, l.commit(t.Context(),
			newStatement("UPDATE sweep SET target = 99999990"),
			newStatement("DELETE FROM schema_versions WHERE version_id = 2"),
		))
		_, err := l.Upgrade(t.Context())
		require.NoError(t, err)

		counter, err := l.GetCounterFloor(t.Context(), 0)
		require.NoError(t, err)
		require.EqualValues(t, 1, counter)
		blockStart, err := l.FindBlockStart(t.Context(), 100_002)
		require.NoError(t, err)
		require.EqualValues(t, 100_002, blockStart)
		require.ErrorIs(t, l.applyEntries(l.newSaleWithNumber(3, 99_999_991)), storage.ErrNumberTaken)
	})
}

package ledger

import (
	"context"
	"fmt"
	"slices"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// blockClearance is how many unregistered numbers must follow the start of a block.
const blockClearance = 1_000_000

// addBlockChanges returns, reserves and writes off the numbers of blocks, as attempt says.
func (b *batchBuilder) addBlockChanges(attempt *storage.Attempt) {
	for _, numbers := range attempt.ReturnedNumbers {
		b.addReturnedNumbers(attempt.Terminal, numbers)
	}
	for _, numbers := range attempt.ReservedNumbers {
		b.addReservedNumbers(attempt, numbers)
	}
	blockOwner := attempt.Terminal
	if retired := attempt.WriteOff.Terminal; retired != 0 {
		const skipReserved = "UPDATE numbers SET state = " + numberSkipped + ", reason = 'retired'" +
			" WHERE state = " + numberReserved + " AND terminal = ?" +
			" AND number >= (SELECT MIN(first_number) FROM blocks WHERE terminal = ?)"
		b.trailing = append(b.trailing, newStatement(skipReserved, retired, retired))
		blockOwner = retired
	}
	if len(attempt.ReturnedNumbers) > 0 || len(attempt.ReservedNumbers) > 0 || blockOwner != attempt.Terminal {
		const deleteEmptyBlocks = "DELETE FROM blocks WHERE terminal = ? AND NOT EXISTS (SELECT 1 FROM numbers n" +
			" WHERE n.number BETWEEN blocks.first_number AND blocks.last_number" +
			" AND n.state = " + numberReserved + " AND n.terminal = blocks.terminal)"
		b.trailing = append(b.trailing, newStatement(deleteEmptyBlocks, blockOwner))
	}
}

// addReturnedNumbers skips those of numbers that the counter has passed, and frees the others for it.
func (b *batchBuilder) addReturnedNumbers(terminal station.TerminalID, numbers station.NumberRange) {
	const (
		whereReserved = " WHERE number BETWEEN ? AND ? AND state = " + numberReserved + " AND terminal = ?"
		skipPassed    = "UPDATE numbers SET state = " + numberSkipped + ", reason = 'returned'" + whereReserved +
			" AND number <= (SELECT target FROM sweep)"
	)
	b.updates = append(b.updates,
		newStatement(skipPassed, numbers.First, numbers.Last, terminal),
		newStatement("DELETE FROM numbers"+whereReserved, numbers.First, numbers.Last, terminal))
}

func (b *batchBuilder) addReservedNumbers(attempt *storage.Attempt, numbers station.NumberRange) {
	if attempt.Replayed {
		const deleteUnissued = "DELETE FROM numbers WHERE number BETWEEN ? AND ? AND state <> " + numberIssued +
			" AND terminal IN (0, ?)"
		b.updates = append(b.updates, newStatement(deleteUnissued, numbers.First, numbers.Last, attempt.Terminal))
	}
	for _, number := range station.ExpandRanges(numbers) {
		b.numbers.addArgs(int64(number), int64(station.NumberReserved), int64(attempt.Terminal))
	}
	const insertBlock = "INSERT INTO blocks (terminal, first_number, seq, last_number) VALUES (?, ?, ?, ?)"
	insert := newStatement(insertBlock, attempt.Terminal, numbers.First, attempt.Seq, numbers.Last)
	b.trailing = append(b.trailing, insert)
}

// addJournalLoss skips the reserved numbers that the entries in entry.Loss may have issued, or that they reserved.
func (b *batchBuilder) addJournalLoss(entry *station.Entry) {
	loss := entry.Loss
	if loss == nil {
		return
	}
	const (
		skipReserved = "UPDATE numbers SET state = " + numberSkipped + ", reason = ?" +
			" WHERE state = " + numberReserved + " AND terminal = ? AND "
		isInLostBlock = `number >= (SELECT MIN(first_number) FROM blocks WHERE terminal = ?)
			AND EXISTS (SELECT 1 FROM blocks b WHERE b.terminal = numbers.terminal AND b.seq BETWEEN ? AND ?
				AND numbers.number BETWEEN b.first_number AND b.last_number)`
	)
	for _, numbers := range loss.Numbers {
		b.trailing = append(b.trailing, newStatement(skipReserved+"number BETWEEN ? AND ?",
			station.SkippedDamaged, entry.Terminal, numbers.First, numbers.Last))
	}
	if loss.Truncated {
		b.trailing = append(b.trailing, newStatement(skipReserved+isInLostBlock,
			station.SkippedDamaged, entry.Terminal, entry.Terminal, loss.FirstSeq, entry.Seq))
	}
}

// FindBlockStart returns the first number, at least from, that is not allocated and has no registered number within
// blockClearance above it. An isolated row near the end of the sequence therefore does not use up the space for blocks.
func (l *Ledger) FindBlockStart(ctx context.Context, from station.TicketNumber) (station.TicketNumber, error) {
	highestAllocated, err := readHighestAllocated(ctx, l.reader)
	if err != nil {
		return 0, err
	}
	start := max(from, highestAllocated+1)
	for {
		highestRegistered, err := sqldb.QueryValue[station.TicketNumber](ctx, l.reader,
			"SELECT COALESCE(MAX(number), 0) FROM numbers WHERE number BETWEEN ? AND ?", start, start+blockClearance)
		if err != nil {
			return 0, fmt.Errorf("find the start of a block: %w", err)
		}
		if highestRegistered == 0 {
			return start, nil
		}
		start = highestRegistered + 1
	}
}

// ListReservedNumbers returns the unused numbers of terminal's block, ascending. The unused
// numbers of each reservation are usually consecutive, and then only their ends are transferred.
func (l *Ledger) ListReservedNumbers(ctx context.Context, terminal station.TerminalID) ([]station.TicketNumber, error) {
	const fromReserved = ` FROM blocks b JOIN numbers n ON n.number BETWEEN b.first_number AND b.last_number
		AND n.state = ` + numberReserved + ` AND n.terminal = b.terminal WHERE b.terminal = ?`
	type span struct {
		station.NumberRange
		count int
	}
	fields := func(row *span) []any { return []any{&row.First, &row.Last, &row.count} }
	spans, err := sqldb.QueryAll(ctx, l.reader, fields,
		"SELECT MIN(n.number), MAX(n.number), COUNT(*)"+fromReserved+" GROUP BY b.first_number, b.seq", terminal)
	if err != nil {
		return nil, wrapError("list reserved ranges", err)
	}
	var numbers []station.TicketNumber
	for _, row := range spans {
		if row.count != int(row.Last-row.First)+1 {
			const selectNumbers = "SELECT n.number" + fromReserved
			numbers, err = sqldb.QueryColumn[station.TicketNumber](ctx, l.reader, selectNumbers, terminal)
			break
		}
		numbers = append(numbers, station.ExpandRanges(row.NumberRange)...)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers), wrapError("list reserved numbers", err)
}

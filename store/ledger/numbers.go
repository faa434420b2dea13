package ledger

import (
	"context"
	"fmt"
	"slices"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

const (
	// registerPageSize is the most rows of the register, the table numbers, that are read or skipped at once.
	registerPageSize = 20_000

	// GetCounterFloor starts with a small page, because the run of registered numbers is usually empty.
	initialFloorPageSize = 16
	floorPageGrowth      = 8
)

const selectHighestAllocated = "SELECT MAX(n) FROM (SELECT MAX(drawn) AS n FROM fences" +
	" UNION ALL SELECT target FROM sweep) known"

// readHighestAllocated returns the highest number that the counter is known to have reached.
func readHighestAllocated(ctx context.Context, db sqldb.Querier) (station.TicketNumber, error) {
	number, err := sqldb.QueryValue[station.TicketNumber](ctx, db, selectHighestAllocated)
	return number, wrapError("read the highest allocated number", err)
}

// GetCounterFloor returns the lowest safe value of the ticket counter: the highest number known to be
// allocated, or rejected if that is higher, advanced past the registered numbers directly above it.
func (l *Ledger) GetCounterFloor(ctx context.Context, rejected station.TicketNumber) (station.TicketNumber, error) {
	highestAllocated, err := readHighestAllocated(ctx, l.reader)
	if err != nil {
		return 0, err
	}
	floor := max(highestAllocated, rejected)
	for pageSize := initialFloorPageSize; ; pageSize = min(floorPageGrowth*pageSize, registerPageSize) {
		page := station.NumberRange{First: floor + 1, Last: floor + station.TicketNumber(pageSize)}
		registered, err := listRegistered(ctx, l.reader, page)
		if err != nil {
			return 0, err
		}
		if ranges := station.MergeRanges(registered); len(ranges) > 0 && ranges[0].First == floor+1 {
			floor = ranges[0].Last
		}
		if len(registered) < pageSize {
			return floor, nil
		}
	}
}

// ReadCounterEvidence returns what the ledger knows of numbers that only the cache reports as allocated.
func (l *Ledger) ReadCounterEvidence(
	ctx context.Context, numbers station.NumberRange,
) (storage.CounterEvidence, error) {
	// An epoch is the start of the last recovery in microseconds, or zero.
	const query = "SELECT (SELECT COUNT(*) FROM numbers WHERE number BETWEEN ? AND ?)," +
		" epoch > target_ms * 1000 FROM meta, sweep"
	var evidence storage.CounterEvidence
	err := l.reader.QueryRowContext(ctx, query, numbers.First, numbers.Last).
		Scan(&evidence.RegisteredCount, &evidence.Restored)
	return evidence, wrapError("read counter evidence", err)
}

// listRegistered returns those of numbers that have a row in the register, ascending.
func listRegistered(
	ctx context.Context, db sqldb.Querier, numbers station.NumberRange,
) ([]station.TicketNumber, error) {
	registered, err := sqldb.QueryColumn[station.TicketNumber](ctx, db,
		"SELECT number FROM numbers WHERE number BETWEEN ? AND ? ORDER BY number", numbers.First, numbers.Last)
	return registered, wrapError("list registered numbers", err)
}

// FilterRegistered returns those of numbers that the counter must not issue: swept, or with a row in the register.
func (l *Ledger) FilterRegistered(ctx context.Context, numbers []station.TicketNumber) ([]station.TicketNumber, error) {
	swept, err := sqldb.QueryValue[station.TicketNumber](ctx, l.reader, "SELECT swept FROM sweep")
	if err != nil {
		return nil, fmt.Errorf("read the sweep position: %w", err)
	}
	inList, args := sqldb.BuildInList(numbers)
	registered, err := sqldb.QueryColumn[station.TicketNumber](ctx, l.reader,
		"SELECT number FROM numbers WHERE number > ? AND number IN "+inList, append([]any{swept}, args...)...)
	if err != nil {
		return nil, fmt.Errorf("find registered numbers: %w", err)
	}
	isUnswept := func(number station.TicketNumber) bool { return number > swept }
	return append(slices.DeleteFunc(slices.Clone(numbers), isUnswept), registered...), nil
}

// ReadLastIssued returns the highest number issued from the counter, or the one before the group's first.
func (l *Ledger) ReadLastIssued(ctx context.Context) (station.TicketNumber, error) {
	number, err := sqldb.QueryValue[station.TicketNumber](ctx, l.reader,
		"SELECT MAX(n) FROM (SELECT MAX(drawn) AS n FROM fences UNION ALL SELECT first_number - 1 FROM meta) known")
	return number, wrapError("read the last issued number", err)
}

// GetLastPoolIndex returns the highest index that was allocated from pool.
func (l *Ledger) GetLastPoolIndex(ctx context.Context, pool station.CodePool) (int, error) {
	index, err := sqldb.QueryValue[int](ctx, l.reader, "SELECT COALESCE(MAX(place), 0) FROM codes WHERE pool = ?", pool)
	return index, wrapError("read the last pickup code index", err)
}

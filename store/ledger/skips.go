package ledger

import (
	"context"
	"fmt"
	"slices"

	"wicket/station"
	"wicket/store/sqldb"
)

// findPage returns a prefix of numbers that has at most registerPageSize rows. It includes a leading gap of any length.
func findPage(ctx context.Context, db sqldb.Querier, numbers station.NumberRange) (station.NumberRange, error) {
	firstRegistered, err := sqldb.QueryValue[station.TicketNumber](ctx, db,
		"SELECT COALESCE(MIN(number), ?) FROM numbers WHERE number >= ?", numbers.Last, numbers.First)
	if err != nil {
		return numbers, fmt.Errorf("find the first registered number in %s: %w", numbers, err)
	}
	numbers.Last = min(numbers.Last, firstRegistered+registerPageSize-1)
	return numbers, nil
}

// findPageGaps returns the ranges within page that have no row in the register.
// It counts the rows first, because there are seldom any gaps.
func findPageGaps(ctx context.Context, db sqldb.Querier, page station.NumberRange) ([]station.NumberRange, error) {
	rowCount, err := sqldb.QueryValue[int](ctx, db,
		"SELECT COUNT(*) FROM numbers WHERE number BETWEEN ? AND ?", page.First, page.Last)
	if err != nil {
		return nil, fmt.Errorf("count the registered numbers in %s: %w", page, err)
	}
	if rowCount == page.Len() {
		return nil, nil
	}
	registered, err := listRegistered(ctx, db, page)
	if err != nil {
		return nil, err
	}
	var gaps []station.NumberRange
	expected := page.First
	for _, number := range append(registered, page.Last+1) {
		if number > expected {
			gaps = append(gaps, station.NumberRange{First: expected, Last: number - 1})
		}
		expected = number + 1
	}
	return gaps, nil
}

// findUnregistered returns the ranges within numbers that have no row in the register, ascending.
func findUnregistered(
	ctx context.Context, db sqldb.Querier, numbers station.NumberRange,
) ([]station.NumberRange, error) {
	var gaps []station.NumberRange
	for numbers.First <= numbers.Last {
		page, err := findPage(ctx, db, numbers)
		if err != nil {
			return nil, err
		}
		pageGaps, err := findPageGaps(ctx, db, page)
		if err != nil {
			return nil, err
		}
		gaps = append(gaps, pageGaps...)
		numbers.First = page.Last + 1
	}
	return gaps, nil
}

// readRangeRows returns the rows of skipped_ranges that overlap numbers, clipped to it, ascending.
func readRangeRows(ctx context.Context, db sqldb.Querier, numbers station.NumberRange) ([]station.SkippedRange, error) {
	if numbers.First > numbers.Last {
		return nil, nil
	}
	const query = "SELECT first_number, last_number, reason FROM skipped_ranges" +
		" WHERE last_number >= ? AND first_number <= ? ORDER BY last_number"
	fields := func(row *station.SkippedRange) []any { return []any{&row.First, &row.Last, &row.Reason} }
	rows, err := sqldb.QueryAll(ctx, db, fields, query, numbers.First, numbers.Last)
	if err != nil {
		return nil, fmt.Errorf("read the skipped ranges in %s: %w", numbers, err)
	}
	for i := range rows {
		rows[i].First = max(rows[i].First, numbers.First)
		rows[i].Last = min(rows[i].Last, numbers.Last)
	}
	return rows, nil
}

// subtractRegistered removes from ranges the numbers that have their own row in the register.
func subtractRegistered(
	ctx context.Context, db sqldb.Querier, ranges []station.SkippedRange,
) ([]station.SkippedRange, error) {
	var remaining []station.SkippedRange
	for _, skipped := range ranges {
		gaps, err := findUnregistered(ctx, db, skipped.NumberRange)
		if err != nil {
			return nil, err
		}
		for _, gap := range gaps {
			remaining = append(remaining, station.SkippedRange{NumberRange: gap, Reason: skipped.Reason})
		}
	}
	return remaining, nil
}

// ListSkippedRanges returns the skipped ranges within numbers, ascending. ListUnissued does not yield these.
func (l *Ledger) ListSkippedRanges(ctx context.Context, numbers station.NumberRange) ([]station.SkippedRange, error) {
	ranges, err := readRangeRows(ctx, l.reader, numbers)
	if err != nil {
		return nil, err
	}
	return subtractRegistered(ctx, l.reader, ranges)
}

// ListNumberGaps returns the ranges within numbers that have no row in the register and are in no skipped range.
func (l *Ledger) ListNumberGaps(ctx context.Context, numbers station.NumberRange) ([]station.NumberRange, error) {
	ranges, err := readRangeRows(ctx, l.reader, numbers)
	if err != nil {
		return nil, err
	}
	sentinel := station.SkippedRange{NumberRange: station.NumberRange{First: numbers.Last + 1}}
	var allGaps []station.NumberRange
	for _, skipped := range append(ranges, sentinel) {
		gaps, err := findUnregistered(ctx, l.reader, station.NumberRange{First: numbers.First, Last: skipped.First - 1})
		if err != nil {
			return nil, err
		}
		allGaps = append(allGaps, gaps...)
		numbers.First = skipped.Last + 1
	}
	return allGaps, nil
}

// ListSkippedNumbers returns up to limit skipped rows of the register, highest first.
// It omits those that are span or more below the highest allocated number.
func (s snapshot) ListSkippedNumbers(ctx context.Context, span, limit int) ([]station.NumberRecord, error) {
	highestAllocated, err := readHighestAllocated(ctx, s.db)
	if err != nil {
		return nil, err
	}
	const query = "SELECT number, terminal, COALESCE(reason, '') FROM numbers" +
		" WHERE number > ? AND state = " + numberSkipped + " ORDER BY number DESC LIMIT ?"
	fields := func(record *station.NumberRecord) []any {
		return []any{&record.Number, &record.Terminal, &record.Reason}
	}
	records, err := sqldb.QueryAll(ctx, s.db, fields, query, int(highestAllocated)-span, limit)
	return records, wrapError("list skipped numbers", err)
}

// ListSkippedRanges returns the skipped ranges, which ListSkippedNumbers does not list.
// It omits those that end span or more below the highest allocated number.
func (s snapshot) ListSkippedRanges(ctx context.Context, span int) ([]station.SkippedRange, error) {
	highestAllocated, err := readHighestAllocated(ctx, s.db)
	if err != nil {
		return nil, err
	}
	ranges, err := readRangeRows(ctx, s.db, station.NumberRange{First: 1, Last: station.LastTicketNumber})
	if err != nil {
		return nil, err
	}
	isOld := func(skipped station.SkippedRange) bool { return int(skipped.Last) <= int(highestAllocated)-span }
	return subtractRegistered(ctx, s.db, slices.DeleteFunc(ranges, isOld))
}

package audit

import (
	"context"
	"fmt"

	"wicket/station"
	"wicket/station/storage"
)

// numbersPerPage keeps each query on the register short.
const numbersPerPage = 200_000

// numberChecks run once for each page of numbers.
var numberChecks = []station.AuditCheck{station.CheckNumberRepeated, station.CheckNumberWithoutTicket}

// readSequenceStatus returns the ledger's sequence status. It raises HighestAllocated
// to the counter in Redis, if that is readable and at most storage.MaxCounterLead higher.
func (a Auditor) readSequenceStatus(ctx context.Context) (station.SequenceStatus, error) {
	sequence, err := a.Ledger.GetSequenceStatus(ctx)
	if err != nil || a.Client.IsStandalone() {
		return sequence, err
	}
	counter, err := a.Client.Cache.GetCounter(ctx)
	if err == nil && counter <= sequence.HighestAllocated+storage.MaxCounterLead {
		sequence.HighestAllocated = max(sequence.HighestAllocated, counter)
	}
	return sequence, nil
}

// checkNumbers accounts for each of numbers, up to the counter.
func (r *auditRun) checkNumbers(ctx context.Context, numbers station.NumberRange) error {
	sequence, err := r.readSequenceStatus(ctx)
	if err != nil {
		return err
	}
	r.report.Counter = sequence.HighestAllocated

	// A gap is a violation up to the sweep position. Above it, the number may belong to a sale in progress.
	gaps, err := r.Ledger.ListNumberGaps(ctx, clampRange(numbers, sequence.First, sequence.Swept))
	if err != nil {
		return err
	}
	for _, gap := range gaps {
		r.addUnexplained(gap)
	}
	unswept := clampRange(numbers, sequence.Swept+1, sequence.HighestAllocated)
	r.report.Pending, err = r.Ledger.ListNumberGaps(ctx, unswept)
	if err != nil {
		return err
	}

	registered := clampRange(numbers, sequence.First, sequence.Highest)
	for first := registered.First; first <= registered.Last; first += numbersPerPage {
		if err := r.checkPage(ctx, clampRange(registered, first, first+numbersPerPage-1)); err != nil {
			return err
		}
	}
	longRanges, err := r.Ledger.ListSkippedRanges(ctx, numbers)
	if err != nil {
		return err
	}
	r.report.Skipped = r.resolveTerminalNames(station.MergeSkippedRanges(r.skippedRows, longRanges))
	return nil
}

// clampRange returns the part of numbers that is in [first, last]. The result's First exceeds its Last if it is empty.
func clampRange(numbers station.NumberRange, first, last station.TicketNumber) station.NumberRange {
	return station.NumberRange{First: max(numbers.First, first), Last: min(numbers.Last, last)}
}

// checkPage runs numberChecks on page, counts its reserved numbers, and appends its skipped ones to r.skippedRows.
func (r *auditRun) checkPage(ctx context.Context, page station.NumberRange) error {
	for _, check := range numberChecks {
		if err := r.runCheck(ctx, check, int64(page.First), int64(page.Last)); err != nil {
			return err
		}
	}
	for record, err := range r.Ledger.ListUnissued(ctx, page) {
		switch {
		case err != nil:
			return err
		case record.State == station.NumberReserved && record.Terminal != 0:
			r.report.ReservedCount++
		case record.State == station.NumberSkipped && record.Reason != "":
			r.skippedRows = station.AppendSkipped(r.skippedRows, record)
		default:
			r.addUnexplained(record.Number)
		}
	}
	return nil
}

// addUnexplained adds a violation for a ticket number, or for a range of them.
func (r *auditRun) addUnexplained(numbers fmt.Stringer) {
	r.addViolation(checkNumberUnexplained, "nothing says what became of "+numbers.String())
}

// resolveTerminalNames returns ranges with their terminals' names in place of IDs.
func (r *auditRun) resolveTerminalNames(ranges []station.SkippedRange) []SkippedRange {
	var namedRanges []SkippedRange
	for _, skipped := range ranges {
		named := SkippedRange{NumberRange: skipped.NumberRange, Reason: skipped.Reason}
		if skipped.Terminal != 0 {
			named.Terminal = r.Client.Catalog().Terminal(skipped.Terminal).Name
		}
		namedRanges = append(namedRanges, named)
	}
	return namedRanges
}

// Package audit verifies from the ledger's rows that no number or seat was sold
// twice, that every number is accounted for, and that the money balances.
package audit

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"wicket/station"
	"wicket/station/client"
)

const (
	// maxViolations limits both a report's violations and the rows that one query returns.
	maxViolations       = 100
	maxConcurrentChecks = 3
)

// The checks that have no query in Ledger.ListAuditFindings.
const (
	checkNumberUnexplained station.AuditCheck = "number_unexplained"
	checkLedgerRecovering  station.AuditCheck = "ledger_recovering"
	checkEntriesLost       station.AuditCheck = "entries_lost"
)

// dayChecks run once for each business day.
var dayChecks = []station.AuditCheck{
	station.CheckEntryUnbalanced,
	station.CheckSeatUnclaimed,
	station.CheckSeatWithoutTicket,
	station.CheckTicketUnregistered,
	station.CheckOrderUnbalanced,
	station.CheckRefundUnbalanced,
	station.CheckHistoryBroken,
	station.CheckSeatWithoutReservation,
	station.CheckReservationWithoutOrder,
}

// Ledger is the part of the ledger that an Auditor reads.
type Ledger interface {
	// ListAuditFindings returns up to limit rows that fail check.
	// Depending on check, [from, through] is a range of days or of ticket numbers.
	ListAuditFindings(
		ctx context.Context, check station.AuditCheck, from, through int64, limit int,
	) ([]station.AuditFinding, error)
	// ListRecordRanges returns the catalog's records in ranges.
	ListRecordRanges(ctx context.Context, ranges ...station.RecordRange) ([]station.Record, error)
	// ListDays returns every date that has rows.
	ListDays(ctx context.Context) ([]station.Date, error)
	// GetDayTotals returns the count of the tickets issued on day, the range of their numbers, and the payments' sum.
	GetDayTotals(ctx context.Context, day station.Date) (int, station.NumberRange, station.Money, error)
	// GetSequenceStatus returns the state of the sequence of ticket numbers.
	GetSequenceStatus(ctx context.Context) (station.SequenceStatus, error)
	// ListUnissued yields, in order, the register's rows in numbers that are reserved or skipped.
	ListUnissued(ctx context.Context, numbers station.NumberRange) iter.Seq2[station.NumberRecord, error]
	// ListSkippedRanges returns the long skipped ranges in numbers, which ListUnissued does not yield.
	ListSkippedRanges(ctx context.Context, numbers station.NumberRange) ([]station.SkippedRange, error)
	// ListNumberGaps returns those of numbers that have no row in the register and are in no skipped range.
	ListNumberGaps(ctx context.Context, numbers station.NumberRange) ([]station.NumberRange, error)
}

// Auditor audits one group.
type Auditor struct {
	Client *client.Client
	Ledger Ledger
}

// auditRun is the state of one call to Auditor.Run.
type auditRun struct {
	Auditor
	// skippedRows has the ranges of the skipped numbers that have their own rows in the register.
	skippedRows []station.SkippedRange

	// mu guards report.Violations. Each other field of report is written by only one goroutine.
	mu     sync.Mutex
	report Report
}

// Run audits the given business days, or the entire ledger if days is empty.
func (a Auditor) Run(ctx context.Context, days ...station.Date) (*Report, error) {
	run := &auditRun{Auditor: a, report: Report{Violations: []Violation{}}}
	if err := run.checkRecovery(ctx); err != nil {
		return nil, err
	}
	if err := run.checkOfflineChanges(ctx); err != nil {
		return nil, err
	}
	if err := run.checkConflicts(ctx); err != nil {
		return nil, err
	}
	if err := run.checkRows(ctx, days); err != nil {
		return nil, err
	}
	slices.SortFunc(run.report.Violations, func(a, b Violation) int { return cmp.Compare(a.Detail, b.Detail) })
	return &run.report, nil
}

func (r *auditRun) checkRecovery(ctx context.Context) error {
	isRecovering, _, err := r.Client.GetRecoveryStatus(ctx)
	if err != nil {
		return station.ToUserError(err)
	}
	if isRecovering {
		r.addViolation(checkLedgerRecovering,
			"the ledger was restored and is not complete yet; `wicket status` shows which terminals it waits for")
	}
	return nil
}

// checkConflicts counts the open conflicts, and adds a violation for each that reports lost entries.
func (r *auditRun) checkConflicts(ctx context.Context) error {
	conflicts, err := r.Client.Ledger.ListConflicts(ctx, false)
	if err != nil {
		return err
	}
	r.report.OpenConflictCount = len(conflicts)
	for _, conflict := range conflicts {
		if conflict.Kind == station.ConflictEntriesLost {
			r.addViolation(checkEntriesLost, r.Client.Catalog().Terminal(conflict.Terminal).Name+": "+conflict.Detail)
		}
	}
	return nil
}

// checkRows runs dayChecks on days, and checks the range of numbers that were issued on them.
// If days is empty, it checks all days, all numbers and the statements.
func (r *auditRun) checkRows(ctx context.Context, days []station.Date) error {
	isFullAudit := len(days) == 0
	if isFullAudit {
		allDays, err := r.Ledger.ListDays(ctx)
		if err != nil {
			return err
		}
		days = allDays
	}
	checks, ctx := errgroup.WithContext(ctx)
	checks.SetLimit(maxConcurrentChecks)
	numbers := station.NumberRange{First: station.LastTicketNumber} // empty
	for _, day := range days {
		for _, check := range dayChecks {
			checks.Go(func() error { return r.runCheck(ctx, check, int64(day), int64(day)) })
		}
		ticketCount, dayNumbers, net, err := r.Ledger.GetDayTotals(ctx, day)
		if err != nil {
			// A check that fails cancels ctx, so its error is the cause of err.
			if checkErr := checks.Wait(); checkErr != nil {
				return checkErr
			}
			return err
		}
		r.report.TicketCount += ticketCount
		r.report.Net += net
		if ticketCount > 0 {
			numbers.First = min(numbers.First, dayNumbers.First)
			numbers.Last = max(numbers.Last, dayNumbers.Last)
		}
	}
	if isFullAudit {
		numbers = station.NumberRange{First: 1, Last: station.LastTicketNumber}
		checks.Go(func() error { return r.checkStatements(ctx) })
	}
	checks.Go(func() error { return r.checkNumbers(ctx, numbers) })
	return checks.Wait()
}

// runCheck adds a violation for each row in [from, through] that fails check.
func (r *auditRun) runCheck(ctx context.Context, check station.AuditCheck, from, through int64) error {
	findings, err := r.Ledger.ListAuditFindings(ctx, check, from, through, maxViolations)
	if err != nil {
		return err
	}
	for _, finding := range findings {
		r.addViolation(check, describeFinding(r.Client.Catalog(), check, finding))
	}
	return nil
}

// addViolation ignores a duplicate, and any violation beyond maxViolations.
func (r *auditRun) addViolation(check station.AuditCheck, detail string) {
	violation := Violation{Check: check, Detail: detail}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.report.Violations) < maxViolations && !slices.Contains(r.report.Violations, violation) {
		r.report.Violations = append(r.report.Violations, violation)
	}
}

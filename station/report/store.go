package report

import (
	"context"
	"iter"
	"time"

	"wicket/station"
)

// Store is the part of the ledger that reports use.
type Store interface {
	// ReadSnapshot calls read with a consistent snapshot of the ledger. It does not block sales.
	ReadSnapshot(ctx context.Context, read func(Snapshot) error) error
	// ListAuditRecords returns the records that match query, oldest first. It sees every commit so far.
	ListAuditRecords(ctx context.Context, query AuditQuery) ([]AuditRecord, error)
	// ListRecordRanges returns the catalog's records in ranges. It sees every commit so far.
	ListRecordRanges(ctx context.Context, ranges ...station.RecordRange) ([]station.Record, error)
	// SaveSummaries applies change, unless the stored position is no longer change.FromPosition.
	SaveSummaries(ctx context.Context, change SummaryChange) error
}

// Snapshot is a consistent view of the ledger. The caller must consume one result before it starts the next query.
type Snapshot interface {
	// GetPosition returns the position of the snapshot.
	GetPosition(ctx context.Context) (Position, error)
	// ScanFacts yields the tickets in scope, then the changes that ended tickets, the extras, and the payments.
	ScanFacts(ctx context.Context, scope FactScope) iter.Seq2[FactRow, error]
	// ListChangedDays returns the days whose totals were changed by commits later than after.
	ListChangedDays(ctx context.Context, after CommitSeqs) ([]ChangedDay, error)
	// ListSummaries returns the stored summaries of period, and their encoded Position under day 0.
	ListSummaries(ctx context.Context, period Period) (map[station.Date][]byte, error)
	// GetFirstDay returns the earliest day with a ticket outside the archive, or zero.
	GetFirstDay(ctx context.Context) (station.Date, error)
	// ListAuditRecords returns the records that match query, oldest first.
	ListAuditRecords(ctx context.Context, query AuditQuery) ([]AuditRecord, error)
	// ListEndings returns the refunds, exchanges and voids of a business day, for each ticket or extra, in any order.
	ListEndings(ctx context.Context, day station.Date) ([]Ending, error)
	// ListPayments returns the payments of a business day, in any order.
	ListPayments(ctx context.Context, day station.Date) ([]PaymentRecord, error)
	// ListActions returns the distinct actions in the audit log.
	ListActions(ctx context.Context) ([]string, error)
	// ListUnbookedConflicts returns the conflicts of period that hold an entry which the ledger did not apply.
	ListUnbookedConflicts(ctx context.Context, period Period) ([]station.Conflict, error)
	// ListDepartureEarnings returns a subtotal for each departure whose service date is in period, and each carrier
	// that its tickets and extras name. A subtotal of extras that were sold alone has no trip and no time.
	ListDepartureEarnings(ctx context.Context, period Period) ([]DepartureEarnings, error)
	// ListDepartureSubtotals is ListDepartureEarnings for the departure id.
	ListDepartureSubtotals(ctx context.Context, id station.DepartureID) ([]DepartureEarnings, error)
	// ListTickets returns up to limit tickets of day that match filter and have a number less than below,
	// highest number first.
	ListTickets(
		ctx context.Context, filter TicketFilter, day station.Date, below station.TicketNumber, limit int,
	) ([]station.Ticket, error)
	// ListSkippedNumbers returns up to limit skipped numbers among the latest span numbers, highest first.
	ListSkippedNumbers(ctx context.Context, span, limit int) ([]station.NumberRecord, error)
	// ListSkippedRanges returns the long ranges of skipped numbers in the same span, which ListSkippedNumbers omits.
	ListSkippedRanges(ctx context.Context, span int) ([]station.SkippedRange, error)
}

// CommitSeqs maps each writer to its highest commit sequence number.
type CommitSeqs map[station.TerminalID]station.CommitSeq

// Position identifies a state of the ledger. Its JSON is stored with the summaries.
type Position struct {
	Epoch      station.Epoch `json:"Epoch"`
	CommitSeqs CommitSeqs    `json:"Marks"`
}

// findAdvancedWriters returns the writers that have committed since previous, each with its commit sequence number
// in previous. It returns false if p does not descend from previous: the ledger was rolled back, its epoch
// changed, or previous is the zero Position.
func (p Position) findAdvancedWriters(previous Position) (advanced CommitSeqs, isDescendant bool) {
	if p.Epoch != previous.Epoch || previous.CommitSeqs == nil {
		return nil, false
	}
	for writer, commitSeq := range previous.CommitSeqs {
		if p.CommitSeqs[writer] < commitSeq {
			return nil, false
		}
	}
	advanced = CommitSeqs{}
	for writer, commitSeq := range p.CommitSeqs {
		if commitSeq > previous.CommitSeqs[writer] {
			advanced[writer] = previous.CommitSeqs[writer]
		}
	}
	return advanced, true
}

// FactScope selects facts in one of three ways: by Day, by After, or by Terminal.
type FactScope struct {
	// Day selects the facts of one business day.
	Day station.Date

	// After selects what its writers have committed after their commit sequence numbers.
	After CommitSeqs
	// WithinPeriod is a hint for After: the store may omit the facts of other days.
	WithinPeriod Period

	// Terminal selects the entries of one journal, from FirstSeq through LastSeq.
	Terminal          station.TerminalID
	FirstSeq, LastSeq station.Seq
}

// FactRow is a ticket or an extra that was sold or ended, or a sum of payments.
type FactRow struct {
	station.Metadata // for payments without Rounding, only the terminal, day and shift are valid
	Amount, Fee      station.Money

	Method   station.PaymentMethod // set only for payments
	Rounding station.Money         // the part of their Amount that rounds cash

	Extra      station.ExtraID // set only for an extra, whose other fields describe its ticket if it has one
	ExtraCount int
	TaxRate    station.Rate

	Number         station.TicketNumber
	State          station.TicketState // TicketIssued for a sale, otherwise the state in which the ticket ended
	Reverted       bool                // the sale was abandoned, and this row removes it from every total
	SoldAt         time.Time
	Route, Carrier string
	FareType       station.FareType
}

func (f *FactRow) isPayment() bool { return f.Method != "" }

// ChangedDay is a day whose totals changed.
type ChangedDay struct {
	Day             station.Date
	HasMovedTickets bool // tickets sold on Day were moved to another departure, whose route or carrier may differ
}

// SummaryChange advances the stored summaries from FromPosition to ToPosition.
type SummaryChange struct {
	FromPosition, ToPosition []byte // FromPosition is nil if no summaries are stored yet
	DeleteAll                bool
	DeleteDays               []station.Date
	Upserts                  map[station.Date][]byte
}

// AuditQuery selects records of the audit log. A zero field matches every record.
type AuditQuery struct {
	Period
	Actions []string
	Subject string
}

// AuditRecord is an event of the audit log, with its actor, terminal and time.
type AuditRecord struct {
	station.Metadata
	station.AuditEvent
}

// getSignedAmount returns what a ticket or an extra adds to the net amount.
func (f *FactRow) getSignedAmount() station.Money {
	if f.State == station.TicketIssued {
		return f.Amount
	}
	return -f.Amount
}

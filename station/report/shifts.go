package report

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"wicket/station"
)

// shiftEventMarginDays is how far outside a period ListShifts first looks for the events that open and close shifts.
const shiftEventMarginDays = 7

// Shift is the sheet of a whole shift, computed from the ledger. ID 0 is the unattended shift: what a terminal, or
// the system terminal, did without a clerk. It has one sheet for each day.
type Shift struct {
	station.ShiftSheet
	// Day is the first day of the report's period on which the shift has an entry.
	Day station.Date
	// Net is the part of the shift's payments that belongs to the business days of the period.
	Net station.Money
	// UnbookedAmount is the cash of entries that the ledger could not apply. It is in the drawer, but in no total.
	UnbookedAmount station.Money

	closeSeq        station.Seq            // zero while the shift is open
	issuedNumbers   []station.TicketNumber // not yet merged into Numbers
	revertedNumbers []station.TicketNumber
}

// ExpectedCash returns the cash that the drawer should hold.
func (s *Shift) ExpectedCash() station.Money { return s.Expected() + s.UnbookedAmount }

// CashVariance returns the cash counted less ExpectedCash. It is negative for a shortage.
func (s *Shift) CashVariance() station.Money { return s.Counted - s.ExpectedCash() }

func (s *Shift) isAttended() bool { return s.ID != 0 }

func (s *Shift) addFact(fact FactRow) {
	switch {
	case fact.isPayment():
		s.ByMethod[fact.Method] += fact.Amount
		s.Rounding += fact.Rounding
	case fact.Extra != "":
		s.Extras += fact.getSignedAmount()
	case fact.Reverted:
		s.Sold.Tickets--
		s.Sold.Amount -= fact.Amount
		s.revertedNumbers = append(s.revertedNumbers, fact.Number)
	case fact.State == station.TicketIssued:
		s.Sold.Tickets++
		s.Sold.Amount += fact.Amount
		s.issuedNumbers = append(s.issuedNumbers, fact.Number)
	default:
		s.AddChange(fact.State, fact.Amount, fact.Fee)
	}
}

// compactNumbers replaces s.issuedNumbers with the ranges in s.Numbers, which omit s.revertedNumbers.
func (s *Shift) compactNumbers() {
	if s.issuedNumbers == nil {
		return
	}
	numbers := slices.DeleteFunc(s.issuedNumbers, func(number station.TicketNumber) bool {
		return slices.Contains(s.revertedNumbers, number)
	})
	slices.Sort(numbers)
	s.Numbers = station.MergeRanges(numbers)
	s.issuedNumbers = nil
}

// ListShifts returns the sheet of every shift that has an entry in period, by day, terminal name and ID.
func (s Service) ListShifts(ctx context.Context, period Period) ([]*Shift, error) {
	shifts := shiftIndex{}
	err := s.readSnapshot(ctx, func(ctx context.Context, snapshot Snapshot) error {
		for day := range period.days() {
			if err := shifts.loadDayFacts(ctx, snapshot, day); err != nil {
				return err
			}
		}
		if err := shifts.loadEvents(ctx, snapshot, period, s.client.Today()); err != nil {
			return err
		}
		if err := shifts.loadAttendedFacts(ctx, snapshot); err != nil {
			return err
		}
		return shifts.loadUnbookedCash(ctx, snapshot, period)
	})
	if err != nil {
		return nil, err
	}
	catalog := s.client.Catalog()
	return slices.SortedFunc(maps.Values(shifts), func(a, b *Shift) int {
		return cmp.Or(
			cmp.Compare(a.Day, b.Day),
			cmp.Compare(catalog.Terminal(a.Terminal).Name, catalog.Terminal(b.Terminal).Name),
			cmp.Compare(a.ID, b.ID),
		)
	}), nil
}

// ListOpenShiftWindows returns the names of the windows whose clerks worked on day and have not closed their shift.
func (s Service) ListOpenShiftWindows(ctx context.Context, day station.Date) ([]string, error) {
	shifts, err := s.ListShifts(ctx, NewDayPeriod(day))
	if err != nil {
		return nil, err
	}
	var names []string
	for _, shift := range shifts {
		if shift.isAttended() && shift.Closed.IsZero() {
			names = append(names, s.client.Catalog().Terminal(shift.Terminal).Name)
		}
	}
	return names, nil
}

// shiftKey identifies a sheet.
type shiftKey struct {
	terminal station.TerminalID
	id       station.ShiftID
	day      station.Date // set only for the unattended shift
}

func newShiftKey(metadata station.Metadata) shiftKey {
	if metadata.Shift == 0 {
		return shiftKey{terminal: metadata.Terminal, day: metadata.Day}
	}
	return shiftKey{terminal: metadata.Terminal, id: metadata.Shift}
}

// shiftIndex holds the sheets that ListShifts is building.
type shiftIndex map[shiftKey]*Shift

// getOrCreate returns the sheet of the entry that has metadata.
func (index shiftIndex) getOrCreate(metadata station.Metadata) *Shift {
	key := newShiftKey(metadata)
	if shift, ok := index[key]; ok {
		return shift
	}
	sheet := station.ShiftSheet{ByMethod: map[station.PaymentMethod]station.Money{}}
	sheet.Terminal = metadata.Terminal
	sheet.ID = metadata.Shift
	index[key] = &Shift{ShiftSheet: sheet, Day: metadata.Day}
	return index[key]
}

// loadDayFacts adds the shifts that have facts on day, and completes the sheets of the unattended ones.
func (index shiftIndex) loadDayFacts(ctx context.Context, snapshot Snapshot, day station.Date) error {
	for fact, err := range snapshot.ScanFacts(ctx, FactScope{Day: day}) {
		if err != nil {
			return err
		}
		shift := index.getOrCreate(fact.Metadata)
		if fact.isPayment() {
			shift.Net += fact.Amount
		}
		if !shift.isAttended() {
			shift.addFact(fact)
		}
	}
	for _, shift := range index {
		shift.compactNumbers()
	}
	return nil
}

// loadEvents applies the events that open and close shifts, and the cash drops. It reads those near period,
// and the whole audit log only if some are missing.
func (index shiftIndex) loadEvents(ctx context.Context, snapshot Snapshot, period Period, today station.Date) error {
	actions := []string{station.ActionShiftOpen, station.ActionCashDrop, station.ActionShiftClose}
	extended := Period{From: period.From.Add(-shiftEventMarginDays), Through: period.Through.Add(shiftEventMarginDays)}
	records, err := snapshot.ListAuditRecords(ctx, AuditQuery{Period: extended, Actions: actions})
	if err != nil {
		return err
	}
	index.applyEvents(records, period)
	includesToday := extended.Through >= today
	if index.hasAllEvents(includesToday) {
		return nil
	}

	records, err = snapshot.ListAuditRecords(ctx, AuditQuery{Actions: actions})
	if err != nil {
		return err
	}
	index.applyEvents(records, period)
	return nil
}

// applyEvents adds the shifts that have one of records in period, and applies records to every shift in index.
// It may be called again with a superset of records.
func (index shiftIndex) applyEvents(records []AuditRecord, period Period) {
	for i := range records {
		record := &records[i]
		record.Shift = station.GetEventShift(record.Metadata, record.AuditEvent)
		if period.Contains(record.Day) {
			shift := index.getOrCreate(record.Metadata)
			shift.Day = min(shift.Day, record.Day)
		}
	}
	for _, shift := range index {
		shift.Dropped = 0 // Cash drops accumulate, so a second call must not count them twice.
	}
	for _, record := range records {
		shift, ok := index[newShiftKey(record.Metadata)]
		if !ok {
			continue
		}
		shift.AddAuditEvent(record.Metadata, record.AuditEvent)
		if record.Action == station.ActionShiftClose {
			shift.closeSeq = record.Seq
		}
	}
}

// hasAllEvents reports whether every attended shift has its open event and its close event. If the events were read
// through today, as includesToday says, a shift without a close event is still open and lacks nothing.
func (index shiftIndex) hasAllEvents(includesToday bool) bool {
	for _, shift := range index {
		mayLackClose := shift.closeSeq == 0 && !includesToday
		if shift.isAttended() && (shift.Opened.IsZero() || mayLackClose) {
			return false
		}
	}
	return true
}

// loadAttendedFacts completes the sheets of the attended shifts. It selects their facts by journal sequence number,
// because the entries of one shift can belong to any day.
func (index shiftIndex) loadAttendedFacts(ctx context.Context, snapshot Snapshot) error {
	for _, shift := range index {
		if !shift.isAttended() {
			continue
		}
		scope := FactScope{
			Terminal: shift.Terminal,
			FirstSeq: station.Seq(shift.ID),
			LastSeq:  cmp.Or(shift.closeSeq, math.MaxInt64),
		}
		for fact, err := range snapshot.ScanFacts(ctx, scope) {
			if err != nil {
				return err
			}
			if fact.Shift == shift.ID {
				shift.addFact(fact)
			}
		}
		shift.compactNumbers()
	}
	return nil
}

// loadUnbookedCash adds the cash of the unapplied entries that are in period, or that belong to a shift in index.
func (index shiftIndex) loadUnbookedCash(ctx context.Context, snapshot Snapshot, period Period) error {
	conflicts, err := snapshot.ListUnbookedConflicts(ctx, Period{})
	if err != nil {
		return err
	}
	for _, conflict := range conflicts {
		_, isIndexed := index[newShiftKey(conflict.Metadata)]
		isRelevant := isIndexed || period.Contains(conflict.Day)
		if conflict.Entry == nil || !isRelevant {
			continue
		}
		for _, payment := range conflict.Entry.Payments {
			if payment.Method == station.MethodCash {
				index.getOrCreate(conflict.Metadata).UnbookedAmount += payment.Amount
			}
		}
	}
	return nil
}

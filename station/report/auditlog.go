package report

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"wicket/station"
)

// Ending is the refund, exchange or void of one ticket.
type Ending struct {
	station.Metadata
	Number   station.TicketNumber
	Order    station.OrderID
	State    station.TicketState
	Refunded station.Money   // paid back, or credited to an exchange
	Extra    station.ExtraID // set if an extra has ended, and not the ticket Number, which may then be zero
}

var actionsByEndState = map[station.TicketState]string{
	station.TicketRefunded:  ActionRefund,
	station.TicketExchanged: ActionExchange,
	station.TicketVoid:      ActionVoid,
}

func (e Ending) toAuditRecord() AuditRecord {
	subject := e.Number.String()
	if e.Extra != "" {
		subject = string(e.Extra)
	}
	return AuditRecord{Metadata: e.Metadata, AuditEvent: station.AuditEvent{
		Action:  actionsByEndState[e.State],
		Subject: subject,
		Detail:  "order " + e.Order.String(),
		Amount:  e.Refunded,
	}}
}

// ListCounterRepairs returns the records of period in which a terminal replaced an implausible Redis counter,
// oldest first.
func (s Service) ListCounterRepairs(ctx context.Context, period Period) ([]AuditRecord, error) {
	return s.listRecordsByAction(ctx, period, station.ActionCounterRepair)
}

// ListOutages returns the records of the outages that ended in period, oldest first.
// station.ParseOutage decodes their events.
func (s Service) ListOutages(ctx context.Context, period Period) ([]AuditRecord, error) {
	return s.listRecordsByAction(ctx, period, station.ActionOutage)
}

func (s Service) listRecordsByAction(ctx context.Context, period Period, action string) ([]AuditRecord, error) {
	return s.querySnapshot(ctx, func(ctx context.Context, snapshot Snapshot) ([]AuditRecord, error) {
		return snapshot.ListAuditRecords(ctx, AuditQuery{Period: period, Actions: []string{action}})
	})
}

// ScanAuditLog yields the records that match query, oldest first unless newestFirst is set.
// It reads one day at a time.
func (s Service) ScanAuditLog(ctx context.Context, query AuditQuery, newestFirst bool) iter.Seq2[AuditRecord, error] {
	days := slices.Collect(query.days())
	if newestFirst {
		slices.Reverse(days)
	}
	return func(yield func(AuditRecord, error) bool) {
		actions, err := s.resolveActions(ctx, query.Actions)
		if err != nil {
			yield(AuditRecord{}, err)
			return
		}
		for _, day := range days {
			records, err := s.querySnapshot(ctx, func(ctx context.Context, snapshot Snapshot) ([]AuditRecord, error) {
				return readDayLog(ctx, snapshot, day, AuditQuery{Actions: actions, Subject: query.Subject})
			})
			if err != nil {
				yield(AuditRecord{}, err)
				return
			}
			if newestFirst {
				slices.Reverse(records)
			}
			for _, record := range records {
				if !yield(record, nil) {
					return
				}
			}
		}
	}
}

// entryKey identifies the entry that wrote a row.
type entryKey struct {
	terminal station.TerminalID
	seq      station.Seq
}

// readDayLog returns the records of day that match query's Actions and Subject, oldest first. The records of ended
// tickets are derived from the tickets' changes, which every format has stored. They replace the stored void events.
func readDayLog(ctx context.Context, snapshot Snapshot, day station.Date, query AuditQuery) ([]AuditRecord, error) {
	records, err := snapshot.ListAuditRecords(ctx, AuditQuery{Period: NewDayPeriod(day)})
	if err != nil {
		return nil, fmt.Errorf("read the audit log of %s: %w", day, err)
	}
	endings, err := snapshot.ListEndings(ctx, day)
	if err != nil {
		return nil, fmt.Errorf("list the ended tickets of %s: %w", day, err)
	}

	approvers := map[entryKey]string{}
	for _, record := range records {
		approvers[entryKey{terminal: record.Terminal, seq: record.Seq}] = record.Approver
	}
	records = slices.DeleteFunc(records, func(record AuditRecord) bool {
		return record.Action == ActionVoid || isHiddenAction(record.Action)
	})
	for _, ending := range endings {
		ending.Approver = approvers[entryKey{terminal: ending.Terminal, seq: ending.Seq}]
		records = append(records, ending.toAuditRecord())
	}
	records = slices.DeleteFunc(records, func(record AuditRecord) bool { return !query.matches(record.AuditEvent) })
	slices.SortFunc(records, compareAuditRecords)
	return records, nil
}

func compareAuditRecords(a, b AuditRecord) int {
	return cmp.Or(
		a.At.Compare(b.At),
		cmp.Compare(a.Terminal, b.Terminal),
		cmp.Compare(a.Seq, b.Seq),
		cmp.Compare(a.Action, b.Action),
		cmp.Compare(a.Subject, b.Subject),
	)
}

// matches reports whether event matches q.Actions and q.Subject.
func (q AuditQuery) matches(event station.AuditEvent) bool {
	if len(q.Actions) > 0 && !slices.Contains(q.Actions, event.Action) {
		return false
	}
	return q.Subject == "" || q.Subject == event.Subject
}

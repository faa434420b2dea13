package report

import (
	"context"
	"slices"
	"strings"

	"wicket/station"
	"wicket/station/admin"
	"wicket/station/catalog"
)

// ItemizedStatement is a statement with its lines.
type ItemizedStatement struct {
	station.Statement
	Lines []station.StatementLine // earliest departure first
}

// ListStatements returns the statements of carrier, newest first. An empty carrier selects all carriers.
func (s Service) ListStatements(ctx context.Context, carrier string) ([]station.Statement, error) {
	statements, err := s.loadAllStatements(ctx)
	if err != nil {
		return nil, err
	}
	if carrier != "" {
		carrier, err = s.resolveStatementCarrier(ctx, statements, carrier)
		if err != nil {
			return nil, err
		}
		statements = slices.DeleteFunc(statements, func(statement station.Statement) bool {
			return !station.IsSameCarrier(statement.Carrier, carrier)
		})
	}
	slices.Reverse(statements)
	return statements, nil
}

// GetStatement returns the statement with label.
func (s Service) GetStatement(ctx context.Context, label string) (ItemizedStatement, error) {
	statements, err := s.loadAllStatements(ctx)
	if err != nil {
		return ItemizedStatement{}, err
	}
	statement, err := statements.Find(label)
	if err != nil {
		return ItemizedStatement{}, err
	}
	linesByID, err := s.readStatementLines(ctx, statement.RecordID())
	return ItemizedStatement{Statement: statement, Lines: linesByID[statement.RecordID()]}, err
}

// CheckPayable returns the statement with label, or the reason why PayStatement would refuse it now.
func (s Service) CheckPayable(ctx context.Context, label string) (station.Statement, error) {
	statements, err := s.loadAllStatements(ctx)
	if err != nil {
		return station.Statement{}, err
	}
	statement, err := statements.Find(label)
	if err != nil {
		return station.Statement{}, err
	}
	return statement, statements.CheckClosing(statement, station.StatementPaid, s.client.Catalog().Zone)
}

// PayStatement marks the statement with label as paid, with the optional reference of the payment.
// However many supervisors try, it succeeds once.
func (s Service) PayStatement(ctx context.Context, actor station.Actor, label, reference string) error {
	reference, err := station.CleanName("reference", reference)
	if err != nil {
		return err
	}
	closing := station.StatementClosing{State: station.StatementPaid, Reference: reference}
	return s.closeStatement(ctx, actor, label, closing, station.ActionStatementPay)
}

// CancelStatement cancels the statement with label, which must be unpaid. Its number is not used again.
func (s Service) CancelStatement(ctx context.Context, actor station.Actor, label string) error {
	closing := station.StatementClosing{State: station.StatementCancelled}
	return s.closeStatement(ctx, actor, label, closing, station.ActionStatementCancel)
}

func (s Service) closeStatement(
	ctx context.Context, actor station.Actor, label string, closing station.StatementClosing, action string,
) error {
	if _, err := s.loadAllStatements(ctx); err != nil {
		return err
	}
	return s.admin.UpdateCatalog(ctx, actor, func(current *catalog.Catalog, tx *admin.Tx) error {
		statements, err := s.readStatements(ctx) // No other supervisor commits between this read and the end of tx.
		if err != nil {
			return err
		}
		statement, err := statements.Find(label)
		if err != nil {
			return err
		}
		if err := statements.CheckClosing(statement, closing.State, current.Zone); err != nil {
			return err
		}
		closing.Statement = statement.ID
		closing.At = s.client.Now()
		closing.Operator = actor.Operator
		tx.Put(closing.Record())
		tx.LogEvent(newStatementEvent(action, statement, closing.Reference))
		return nil
	})
}

func newStatementEvent(action string, statement station.Statement, note string) station.AuditEvent {
	return station.AuditEvent{
		Action:  action,
		Subject: statement.Label,
		Detail:  strings.TrimSpace(statement.Carrier + " " + note),
		Amount:  statement.Total.Payable(),
	}
}

// resolveStatementCarrier is Queries.ResolveCarrier for a name that may also be on a statement of statements.
func (s Service) resolveStatementCarrier(
	ctx context.Context,
	statements station.StatementSet,
	name string,
) (string, error) {
	for _, statement := range slices.Backward(statements) {
		if station.IsSameCarrier(statement.Carrier, name) {
			return statement.Carrier, nil
		}
	}
	return s.Queries.ResolveCarrier(ctx, name)
}

func (s Service) readRecords(ctx context.Context, ranges ...station.RecordRange) (records []station.Record, err error) {
	err = s.client.LedgerBreaker.DoWithoutTimeout(ctx, func(ctx context.Context) (err error) {
		records, err = s.store.ListRecordRanges(ctx, ranges...)
		return err
	})
	return records, station.ToUserError(err)
}

func (s Service) readStatements(ctx context.Context) (station.StatementSet, error) {
	records, err := s.readRecords(ctx, station.StatementSetRanges...)
	if err != nil {
		return nil, err
	}
	return station.NewStatementSet(records)
}

// readStatementLines returns the lines of the statements whose RecordID begins with prefix, by RecordID.
func (s Service) readStatementLines(ctx context.Context, prefix string) (map[string][]station.StatementLine, error) {
	records, err := s.readRecords(ctx, station.NewPrefixRange(station.RecordStatementLines, prefix))
	if err != nil {
		return nil, err
	}
	return station.DecodeStatementLines(records)
}

// loadAllStatements is readStatements, after it has written back the statements and closings that this data directory
// has and a restored ledger lacks. A recovery replays only the terminals' journals, which may not have received them.
func (s Service) loadAllStatements(ctx context.Context) (station.StatementSet, error) {
	// The journal is read first, so that it has no record that was committed after the read of the ledger.
	journalRecords, err := s.client.ListIntactRecords(station.StatementSetRanges...)
	if err != nil {
		return nil, station.WrapError("read the journal's statements", err)
	}
	ledgerRecords, err := s.readRecords(ctx, station.StatementSetRanges...)
	if err != nil {
		return nil, err
	}
	isInLedger := map[string]bool{}
	for _, record := range ledgerRecords {
		isInLedger[record.ID] = true
	}
	lost := slices.DeleteFunc(journalRecords, func(record station.Record) bool { return isInLedger[record.ID] })
	if len(lost) > 0 {
		if err := s.restoreStatementRecords(ctx, lost); err != nil {
			return nil, err
		}
	}
	return station.NewStatementSet(append(ledgerRecords, lost...))
}

// restoreStatementRecords writes records to the ledger, with the journal's lines of the statements among them.
func (s Service) restoreStatementRecords(ctx context.Context, records []station.Record) error {
	return s.admin.UpdateCatalog(ctx, station.Actor{}, func(_ *catalog.Catalog, tx *admin.Tx) error {
		for _, record := range records {
			lines, err := s.client.ListIntactRecords(station.NewPrefixRange(station.RecordStatementLines, record.ID))
			if err != nil {
				return station.WrapError("read the lines of statement "+record.ID, err)
			}
			for _, restored := range append(lines, record) {
				tx.Put(restored)
			}
		}
		return nil
	})
}

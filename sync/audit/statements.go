package audit

import (
	"context"
	"fmt"

	"wicket/station"
)

// The checks of carriers' statements.
const (
	checkStatementUnbalanced station.AuditCheck = "statement_unbalanced"
	checkStatementMissing    station.AuditCheck = "statement_missing"
	checkStatementPaidTwice  station.AuditCheck = "statement_paid_twice"
	checkStatementsOverlap   station.AuditCheck = "statements_overlap"
)

// checkStatements checks that the statements are numbered without a gap, that each equals the sum of its lines and
// was paid at most once, and that no two have the same lines.
func (r *auditRun) checkStatements(ctx context.Context) error {
	records, err := r.Ledger.ListRecordRanges(ctx, station.StatementSetRanges...)
	if err != nil {
		return err
	}
	statements, err := station.NewStatementSet(records)
	if err != nil {
		return err
	}
	var previousNumber station.StatementNumber
	carriers := map[string]bool{}
	for _, statement := range statements {
		if statement.Number > previousNumber+1 {
			r.addViolation(checkStatementMissing, fmt.Sprintf("statement %s is missing", previousNumber+1))
		}
		previousNumber = statement.Number
		carriers[statement.Carrier] = true
		if count := statement.CountPayments(); count > 1 {
			r.addViolation(checkStatementPaidTwice,
				fmt.Sprintf("statement %s was marked paid %d times", statement.Label, count))
		}
		if err := r.checkStatementTotal(ctx, statement); err != nil {
			return err
		}
	}
	for carrier := range carriers {
		if statements.HasOverlap(carrier) {
			r.addViolation(checkStatementsOverlap, station.NewStatementOverlapError(carrier).Error())
		}
	}
	return nil
}

func (r *auditRun) checkStatementTotal(ctx context.Context, statement station.Statement) error {
	id := statement.RecordID()
	records, err := r.Ledger.ListRecordRanges(ctx, station.NewPrefixRange(station.RecordStatementLines, id))
	if err != nil {
		return err
	}
	linesByID, err := station.DecodeStatementLines(records)
	if err != nil {
		return err
	}
	if total, _ := station.SumStatementLines(linesByID[id]); total != statement.Total {
		r.addViolation(checkStatementUnbalanced,
			fmt.Sprintf("the total of statement %s differs from the sum of its lines", statement.Label))
	}
	return nil
}

package station

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// StatementSetRanges are the records that NewStatementSet reads.
var StatementSetRanges = []RecordRange{{Kind: RecordStatement}, {Kind: RecordStatementClosing}}

// StatementSet is all the statements of a group, without their lines, in order of number.
type StatementSet []Statement

// NewStatementSet decodes the records of StatementSetRanges.
func NewStatementSet(records []Record) (StatementSet, error) {
	var statements StatementSet
	closings := map[StatementID][]StatementClosing{}
	for _, record := range records {
		var err error
		if record.Kind == RecordStatement {
			statements = append(statements, Statement{})
			err = json.Unmarshal(record.Body, &statements[len(statements)-1])
		} else {
			var closing StatementClosing
			err = json.Unmarshal(record.Body, &closing)
			closings[closing.Statement] = append(closings[closing.Statement], closing)
		}
		if err != nil {
			return nil, fmt.Errorf("decode %s %s: %w", record.Kind, record.ID, err)
		}
	}
	slices.SortFunc(statements, func(a, b Statement) int {
		return cmp.Or(cmp.Compare(a.Number, b.Number), a.IssuedAt.Compare(b.IssuedAt), cmp.Compare(a.ID, b.ID))
	})
	for i := range statements {
		statements[i].Closings = closings[statements[i].ID]
		slices.SortFunc(statements[i].Closings, func(a, b StatementClosing) int { return a.At.Compare(b.At) })
	}
	statements.assignLabels()
	return statements, nil
}

func (s StatementSet) assignLabels() {
	totalCounts := map[StatementNumber]int{}
	for _, statement := range s {
		totalCounts[statement.Number]++
	}
	labeledCounts := map[StatementNumber]int{}
	for i := range s {
		number := s[i].Number
		s[i].Label = number.String()
		if totalCounts[number] > 1 {
			s[i].Label += string(rune('a' + labeledCounts[number]))
			labeledCounts[number]++
		}
	}
}

// DecodeStatementLines returns the lines in records of RecordStatementLines, by Statement.RecordID.
func DecodeStatementLines(records []Record) (map[string][]StatementLine, error) {
	linesByID := map[string][]StatementLine{}
	for _, record := range records {
		var lines []StatementLine
		if err := json.Unmarshal(record.Body, &lines); err != nil {
			return nil, fmt.Errorf("decode %s %s: %w", record.Kind, record.ID, err)
		}
		linesByID[record.ID] = lines
	}
	return linesByID, nil
}

// GetNextNumber returns the number of the next statement.
func (s StatementSet) GetNextNumber() StatementNumber {
	if len(s) == 0 {
		return 1
	}
	return s[len(s)-1].Number + 1
}

// Find returns the statement with label, whose leading zeros are optional.
func (s StatementSet) Find(label string) (Statement, error) {
	trimmed := strings.TrimLeft(NormalizeName(label), "0")
	for _, statement := range s {
		if strings.TrimLeft(statement.Label, "0") == trimmed {
			return statement, nil
		}
	}
	return Statement{}, Errorf(CodeNotFound, "there is no statement %q; `wicket statement list` lists them", label)
}

// ListEffective returns the statements of carrier that are not cancelled, in order of number.
func (s StatementSet) ListEffective(carrier string) []Statement {
	return slices.DeleteFunc(slices.Clone(s), func(statement Statement) bool {
		return statement.GetClosing().State == StatementCancelled || !IsSameCarrier(statement.Carrier, carrier)
	})
}

// HasOverlap reports whether two statements of carrier may have the same lines, because the latest was issued on a
// restored ledger that lacked an earlier one. The next statement corrects that.
func (s StatementSet) HasOverlap(carrier string) bool {
	statements := s.ListEffective(carrier)
	latestIndex := len(statements) - 1
	return latestIndex >= 0 && statements[latestIndex].Basis != ComputeBasis(statements[:latestIndex])
}

// CheckClosing returns the reason why statement cannot change to state, or nil.
func (s StatementSet) CheckClosing(statement Statement, state StatementState, zone *time.Location) error {
	closing := statement.GetClosing()
	closedAt := closing.At.In(zone).Format("2006-01-02 15:04")
	switch closing.State {
	case StatementPaid:
		return Errorf(CodeWrongState, "statement %s was marked paid at %s by %s; do not pay it again",
			statement.Label, closedAt, closing.Operator)
	case StatementCancelled:
		return Errorf(CodeWrongState, "statement %s was cancelled at %s by %s; issue a new one",
			statement.Label, closedAt, closing.Operator)
	}
	effective := s.ListEffective(statement.Carrier)
	latest := effective[len(effective)-1]
	hasOverlap := s.HasOverlap(statement.Carrier)
	switch {
	case state == StatementPaid && hasOverlap:
		return NewStatementOverlapError(statement.Carrier)
	case state == StatementCancelled && !hasOverlap && latest.ID != statement.ID:
		return Errorf(CodeWrongState, "statement %s builds on statement %s; only a carrier's latest can be cancelled",
			latest.Label, statement.Label)
	}
	return nil
}

// NewStatementOverlapError returns the error for a carrier of which StatementSet.HasOverlap is true.
func NewStatementOverlapError(carrier string) error {
	return Errorf(CodeWrongState, "statements of %s overlap since the ledger was restored; "+
		"cancel the unpaid one that repeats another, or issue the next, which deducts what was stated twice", carrier)
}

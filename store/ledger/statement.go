package ledger

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"wicket/station/storage"
)

// statement is one statement of a transaction. Its SQL is prefix, then rowTemplate once for each
// row of args, then suffix. Without a rowTemplate, it is just prefix, which takes all of args.
type statement struct {
	prefix      string
	rowTemplate string
	separator   string // between rows; a comma if empty
	suffix      string
	args        []any
	// onViolation is the result if the statement violates a constraint. Empty means storage.ErrMalformed.
	onViolation storage.Rejection
}

func newStatement(query string, args ...any) statement { return statement{prefix: query, args: args} }

// newInsert returns an INSERT of any number of rows, which has none yet.
func newInsert(table, columns string, onViolation storage.Rejection) statement {
	return statement{
		prefix:      "INSERT INTO " + table + " (" + columns + ") VALUES ",
		rowTemplate: "(?" + strings.Repeat(",?", strings.Count(columns, ",")) + ")",
		onViolation: onViolation,
	}
}

// newInListStatement returns a statement that ends in "IN (...)" after prefix, with a value for each row.
func newInListStatement(prefix string, values ...any) statement {
	return statement{prefix: prefix + " IN (", rowTemplate: "?", suffix: ")", args: values}
}

// rejectWith returns a copy of s with onViolation set.
func (s statement) rejectWith(onViolation storage.Rejection) statement {
	s.onViolation = onViolation
	return s
}

// addArgs appends the arguments of a row, or of a part of one.
func (s *statement) addArgs(args ...any) { s.args = append(s.args, args...) }

func (s statement) countArgsPerRow() int { return strings.Count(s.rowTemplate, "?") }

func (s statement) countRows() int {
	if s.rowTemplate == "" {
		return 1
	}
	return len(s.args) / s.countArgsPerRow()
}

// chunkArgs yields the arguments of at most maxRowCount rows at a time.
func (s statement) chunkArgs(maxRowCount int) iter.Seq[[]any] {
	if s.rowTemplate == "" {
		return slices.Values([][]any{s.args})
	}
	return slices.Chunk(s.args, maxRowCount*s.countArgsPerRow())
}

func (s statement) writeSQL(builder *strings.Builder, rowCount int) {
	builder.WriteString(s.prefix)
	for i := range rowCount {
		if i > 0 {
			builder.WriteString(cmp.Or(s.separator, ","))
		}
		builder.WriteString(s.rowTemplate)
	}
	builder.WriteString(s.suffix)
}

func (s statement) buildSQL(rowCount int) string {
	var builder strings.Builder
	s.writeSQL(&builder, rowCount)
	return builder.String()
}

// removeEmpty returns those of statements that have at least one row.
func removeEmpty(statements ...statement) []statement {
	return slices.DeleteFunc(statements, func(s statement) bool { return s.countRows() == 0 })
}

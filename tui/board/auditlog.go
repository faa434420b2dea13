package board

import (
	"context"
	"iter"
	"slices"
	"strings"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

func (b *Board) newAuditLogList() screen {
	return &readOnlyList{
		board:      b,
		hasPeriod:  true,
		searchHint: i18n.Key("an action, an operator or a ticket"),
		fetch: func(ctx context.Context, query listQuery) (tabular.Document, []struct{}, error) {
			table := reportview.BuildAuditLogTable(b.catalog(), b.scanTranslatedLog(ctx, query.period))
			table.Rows = filterRows(b.newFormatter(), table.Rows, query.searchText)
			return tabular.NewListDocument(table), nil, nil
		},
	}
}

// scanTranslatedLog yields the audit records of period, newest first, with their details translated.
func (b *Board) scanTranslatedLog(ctx context.Context, period report.Period) iter.Seq2[report.AuditRecord, error] {
	const newestFirst = true
	return func(yield func(report.AuditRecord, error) bool) {
		for record, err := range b.reports.ScanAuditLog(ctx, report.AuditQuery{Period: period}, newestFirst) {
			record.Detail = b.translateDetail(record.AuditEvent)
			if !yield(record, err) {
				return
			}
		}
	}
}

// translateDetail returns event.Detail in the board's language if Wicket generated it, and otherwise unchanged.
func (b *Board) translateDetail(event station.AuditEvent) string {
	switch event.Action {
	case "operator_set", "operator_disable", "terminal_join", station.ActionResolveConflict:
		firstWord, remainder, _ := strings.Cut(event.Detail, " ")
		return strings.TrimSpace(b.Translate(firstWord) + " " + remainder)
	case report.ActionRefund, report.ActionExchange, report.ActionVoid:
		return b.T("order %s", strings.TrimPrefix(event.Detail, "order "))
	case "departure_delay":
		return b.T("%s min", strings.TrimSuffix(event.Detail, " min"))
	case "terminal_reclaim", "terminal_retire":
		return b.T("%s seats", strings.TrimSuffix(event.Detail, " seats"))
	default:
		return event.Detail
	}
}

// filterRows yields the rows that have a cell whose formatted text contains searchText, and every error.
func filterRows(
	formatter tabular.Formatter, rows iter.Seq2[tabular.Row, error], searchText string,
) iter.Seq2[tabular.Row, error] {
	searchText = station.NormalizeName(searchText)
	matchCell := func(cell any) bool {
		return strings.Contains(station.NormalizeName(formatCell(formatter, cell)), searchText)
	}
	return func(yield func(tabular.Row, error) bool) {
		for row, err := range rows {
			if err == nil && !slices.ContainsFunc(row, matchCell) {
				continue
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

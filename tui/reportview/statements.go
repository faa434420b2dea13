package reportview

import (
	"slices"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/tui/tabular"
)

// statementColumns are the columns of buildStatementRow.
var statementColumns = []tabular.Column{
	tabular.RequiredColumn("number", i18n.Key("Statement")),
	tabular.RequiredColumn("carrier", i18n.Key("Carrier")),
	tabular.OptionalColumn("from", i18n.Key("First day")),
	tabular.RequiredColumn("to", i18n.Key("Last day")),
	tabular.RequiredColumn("payable", i18n.Key("Payable")),
	tabular.RequiredColumn("state", i18n.Key("State")),
	tabular.OptionalColumn("closed_at", i18n.Key("Closed at")),
	tabular.OptionalColumn("closed_by", i18n.Key("Closed by")),
	tabular.OptionalColumn("reference", i18n.Key("Reference")),
	tabular.OptionalColumn("issued_at", i18n.Key("Issued at")),
	tabular.OptionalColumn("issued_by", i18n.Key("Issued by")),
}

// statementStateLabels differ from the stored states where a ticket's or an order's state has the same word.
var statementStateLabels = map[station.StatementState]string{
	station.StatementIssued:    i18n.Key("unpaid"),
	station.StatementPaid:      i18n.Key("paid"),
	station.StatementCancelled: i18n.Key("cancelled"),
}

func buildStatementRow(statement station.Statement) tabular.Row {
	closing := statement.GetClosing()
	return tabular.Row{
		statement.Label,
		statement.Carrier,
		statement.From.String(),
		statement.Through.String(),
		statement.Total.Payable(),
		tabular.TranslatedCell(statementStateLabels[closing.State]),
		closing.At,
		closing.Operator,
		closing.Reference,
		statement.IssuedAt,
		statement.IssuedBy,
	}
}

// BuildStatementTable returns a table with one row for each of statements.
func BuildStatementTable(statements []station.Statement) tabular.Table {
	return tabular.Table{
		Key:     "statements",
		Title:   i18n.Key("Statements"),
		Columns: statementColumns,
		Rows:    tabular.MapRows(statements, buildStatementRow),
	}
}

// BuildStatementDocument returns statement as the carrier receives it, with one row for each line.
func BuildStatementDocument(statement report.ItemizedStatement, catalog *catalog.Catalog) tabular.Document {
	lineEarnings := make([]report.Earnings, len(statement.Lines))
	for i, line := range statement.Lines {
		lineEarnings[i] = report.NewShareEarnings(line.CarrierShare)
	}
	layout := shareLayout.omitUnused(lineEarnings...)
	isPayable := func(field tabular.Field) bool { return field.Key == "payable" }
	fields := slices.Concat(
		slices.DeleteFunc(tabular.BuildFields(statementColumns, buildStatementRow(statement.Statement)), isPayable),
		[]tabular.Field{newField("currency", i18n.Key("Currency"), catalog.Group.Currency.Code)},
		layout.buildFields(report.NewShareEarnings(statement.Total)),
		[]tabular.Field{newField("adjustments", i18n.Key("Of that, adjustments"), statement.Adjustments.Payable())},
	)
	columns := []tabular.Column{
		tabular.RequiredColumn("departs", i18n.Key("Leaves")),
		tabular.RequiredColumn("trip", i18n.Key("Trip")),
		tabular.OptionalColumn("departure", i18n.Key("Departure")),
		tabular.RequiredColumn("kind", i18n.Key("Kind")),
	}
	table := tabular.Table{
		Key:     "lines",
		Title:   i18n.Key("Departures"),
		Columns: append(columns, layout.listColumns()...),
		Rows: tabular.MapRows(statement.Lines, func(line station.StatementLine) tabular.Row {
			kind := i18n.Key("new")
			if line.IsAdjustment {
				kind = i18n.Key("adjustment")
			}
			row := tabular.Row{line.DepartureTime, line.Trip, line.Departure.String(), tabular.TranslatedCell(kind)}
			return append(row, layout.buildRow(report.NewShareEarnings(line.CarrierShare))...)
		}),
	}
	return tabular.Document{Title: i18n.Key("Statement"), Fields: fields, Tables: []tabular.Table{table}}
}

// FormatPaymentQuestion returns the question that a supervisor confirms before statement is marked paid.
func FormatPaymentQuestion(language i18n.Language, catalog *catalog.Catalog, statement station.Statement) string {
	return language.T("Mark statement %s, of %s for %s, as paid? This cannot be undone.",
		statement.Label, catalog.Group.Currency.Format(statement.Total.Payable()), statement.Carrier)
}

// FormatIssueNotice returns the message that tells a supervisor that statement was issued.
func FormatIssueNotice(language i18n.Language, catalog *catalog.Catalog, statement station.Statement) string {
	return language.T("Statement %s is issued: %s is payable to %s.",
		statement.Label, catalog.Group.Currency.Format(statement.Total.Payable()), statement.Carrier)
}

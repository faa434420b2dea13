// Package reportview converts reports and catalog records to tabular tables and documents, which the board and the
// command line render. Table, column and field keys are part of the --json output.
package reportview

import (
	"strings"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/tui/tabular"
)

func newField(key, title string, value any) tabular.Field {
	return tabular.Field{Column: tabular.RequiredColumn(key, title), Value: value}
}

func buildPeriodFields(period report.Period, catalog *catalog.Catalog) []tabular.Field {
	fields := []tabular.Field{newField("date", i18n.Key("Date"), period.From.String())}
	if period.From != period.Through {
		fields = append(fields, newField("through", i18n.Key("Through"), period.Through.String()))
	}
	return append(fields, newField("currency", i18n.Key("Currency"), catalog.Group.Currency.Code))
}

func formatActor(actor station.Actor) string {
	return strings.TrimSpace(actor.Operator + " " + actor.Seller)
}

func formatTerminalCell(catalog *catalog.Catalog, id station.TerminalID) any {
	if id == station.SystemTerminalID {
		return tabular.TranslatedCell(i18n.Key("office"))
	}
	return catalog.Terminal(id).Name
}

package printer

import (
	"cmp"
	"fmt"
	"strings"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
)

// BuildShiftDocument lays out the totals and the cash count of a closed shift.
func BuildShiftDocument(snapshot *catalog.Catalog, language i18n.Language, sheet station.ShiftSheet) Document {
	currency := snapshot.Group.Currency
	newAmountRow := func(label string, amount station.Money) Row {
		return Row{Left: label, Right: currency.Format(amount)}
	}
	newTotalRow := func(label string, total station.TicketTotal) Row {
		return newAmountRow(fmt.Sprintf("%s × %d", label, total.Tickets), total.Amount)
	}
	operator, _ := snapshot.FindOperator(sheet.Operator)
	terminal := snapshot.Terminal(sheet.Terminal)
	zone := snapshot.Timetable.Zone(terminal.Station)
	rows := []Row{
		{Left: language.T("SHIFT SHEET"), Right: terminal.Name, Large: true},
		{Left: language.T("Operator"), Right: cmp.Or(operator.Name, sheet.Operator)},
		{Left: language.T("Opened"), Right: sheet.Opened.In(zone).Format(dateTimeLayout)},
		{Left: language.T("Closed"), Right: sheet.Closed.In(zone).Format(dateTimeLayout)},
		separatorRow,
		{Left: language.T("Numbers"), Right: cmp.Or(strings.Trim(fmt.Sprint(sheet.Numbers), "[]"), "-")},
		newTotalRow(language.T("Issued"), sheet.Sold),
		newTotalRow(language.T("Voided"), sheet.Voided),
		newTotalRow(language.T("Refunded"), sheet.Refunded),
		newTotalRow(language.T("Exchanged"), sheet.Exchanged),
		newAmountRow(language.T("Fees"), sheet.Fees),
	}
	if sheet.Extras != 0 {
		rows = append(rows, newAmountRow(language.T("Extras"), sheet.Extras))
	}
	if sheet.Rounding != 0 {
		rows = append(rows, newAmountRow(language.T("Rounding"), sheet.Rounding))
	}
	rows = append(rows, separatorRow)
	for _, method := range station.ListReportedMethods(sheet.ByMethod) {
		name := language.FormatItem(snapshot.DescribeItem(method))
		rows = append(rows, newAmountRow(language.T("Net by %s", name), sheet.ByMethod[method]))
	}
	rows = append(rows,
		separatorRow,
		newAmountRow(language.T("Float"), sheet.Float),
		newAmountRow(language.T("Cash drops"), sheet.Dropped),
		newAmountRow(language.T("Cash expected"), sheet.Expected()),
		newAmountRow(language.T("Cash counted"), sheet.Counted),
		newBalanceRow(language, currency, sheet.Difference()),
	)
	if sheet.Unsynced > 0 {
		rows = append(rows, Row{Left: language.T("%d unsynced", sheet.Unsynced)})
	}
	return Document{Rows: rows}
}

func newBalanceRow(language i18n.Language, currency station.Currency, difference station.Money) Row {
	switch {
	case difference < 0:
		return Row{Left: language.T("Short"), Right: currency.Format(-difference), Large: true}
	case difference > 0:
		return Row{Left: language.T("Over"), Right: currency.Format(difference), Large: true}
	default:
		return Row{Left: language.T("Balanced"), Right: currency.Format(0), Large: true}
	}
}

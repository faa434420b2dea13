package reportview

import (
	"slices"
	"strconv"
	"strings"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/tui/tabular"
)

// maxListedRanges is the most ranges of ticket numbers that a shift sheet lists individually.
const maxListedRanges = 6

// shiftColumns are the columns of buildShiftRow. Those of a group's own payment methods follow "wallet".
var shiftColumns = []tabular.Column{
	tabular.OptionalColumn("day", i18n.Key("Day")),
	tabular.RequiredColumn("terminal", i18n.Key("Window")),
	tabular.OptionalColumn("shift", i18n.Key("Shift")),
	tabular.RequiredColumn("operator", i18n.Key("Clerk")),
	tabular.RequiredColumn("opened", i18n.Key("Opened")),
	tabular.OptionalColumn("closed", i18n.Key("Closed")),
	tabular.RequiredColumn("tickets_issued", i18n.Key("Issued")),
	tabular.OptionalColumn("issued", i18n.Key("Issued for")),
	tabular.OptionalColumn("tickets_voided", i18n.Key("Voided")),
	tabular.OptionalColumn("voided", i18n.Key("Voided for")),
	tabular.OptionalColumn("tickets_refunded", i18n.Key("Refunded")),
	tabular.OptionalColumn("paid_back", i18n.Key("Paid back")),
	tabular.OptionalColumn("tickets_exchanged", i18n.Key("Exchanged")),
	tabular.OptionalColumn("credited", i18n.Key("Credited")),
	tabular.OptionalColumn("fees", i18n.Key("Fees")),
	tabular.OptionalColumn("extras", i18n.Key("Extras")),
	tabular.OptionalColumn("rounding", i18n.Key("Rounding")),
	tabular.OptionalColumn("cash", i18n.Key("Cash")),
	tabular.OptionalColumn("card", i18n.Key("Card")),
	tabular.OptionalColumn("wallet", i18n.Key("Wallet")),
	tabular.OptionalColumn("net_in_period", i18n.Key("Net in period")),
	tabular.OptionalColumn("float", i18n.Key("Float")),
	tabular.OptionalColumn("dropped", i18n.Key("To the safe")),
	tabular.OptionalColumn("not_booked", i18n.Key("Not booked")),
	tabular.RequiredColumn("expected", i18n.Key("Cash due")),
	tabular.RequiredColumn("counted", i18n.Key("Counted")),
	tabular.RequiredColumn("difference", i18n.Key("Difference")),
	tabular.OptionalColumn("numbers", i18n.Key("Numbers")),
}

// BuildShiftTable returns a table with one row for each of shifts.
func BuildShiftTable(catalog *catalog.Catalog, shifts []*report.Shift) tabular.Table {
	var methods []station.PaymentMethod
	var methodColumns []tabular.Column
	for _, method := range catalog.PriceList.Methods {
		if !slices.Contains(station.PaymentMethods, method.ID) {
			methods = append(methods, method.ID)
			title := i18n.English.FormatItem(catalog.DescribeItem(method.ID))
			methodColumns = append(methodColumns, tabular.OptionalColumn("method_"+string(method.ID), title))
		}
	}
	methodIndex := 1 + slices.IndexFunc(
		shiftColumns,
		func(column tabular.Column) bool { return column.Key == "wallet" },
	)
	hasRounding := slices.ContainsFunc(shifts, func(shift *report.Shift) bool { return shift.Rounding != 0 })
	return omitColumns(tabular.Table{
		Key:      "shifts",
		Title:    i18n.Key("Shifts"),
		Columns:  slices.Insert(slices.Clone(shiftColumns), methodIndex, methodColumns...),
		Vertical: true,
		Rows: tabular.MapRows(shifts, func(shift *report.Shift) tabular.Row {
			row := buildShiftRow(catalog, shift)
			for i, method := range methods {
				row = slices.Insert(row, methodIndex+i, any(shift.ByMethod[method]))
			}
			return row
		}),
	}, listUnusedKeys(catalog, hasRounding)...)
}

func buildShiftRow(catalog *catalog.Catalog, shift *report.Shift) tabular.Row {
	var counted, variance any // nil while the shift is open
	if !shift.Closed.IsZero() {
		counted = shift.Counted
		variance = shift.CashVariance()
	}
	return tabular.Row{
		shift.Day.String(),
		catalog.Terminal(shift.Terminal).Name,
		strconv.FormatInt(int64(shift.ID), 10),
		shift.Operator,
		shift.Opened,
		shift.Closed,
		shift.Sold.Tickets,
		shift.Sold.Amount,
		shift.Voided.Tickets,
		shift.Voided.Amount,
		shift.Refunded.Tickets,
		shift.Refunded.Amount,
		shift.Exchanged.Tickets,
		shift.Exchanged.Amount,
		shift.Fees,
		shift.Extras,
		shift.Rounding,
		shift.ByMethod[station.MethodCash],
		shift.ByMethod[station.MethodCard],
		shift.ByMethod[station.MethodWallet],
		shift.Net,
		shift.Float,
		shift.Dropped,
		shift.UnbookedAmount,
		shift.ExpectedCash(),
		counted,
		variance,
		formatNumberRanges(shift.Numbers),
	}
}

// formatNumberRanges lists ranges, or only the first and last number if there are more than maxListedRanges.
// Terminals allocate from one shared sequence, so a busy shift has many ranges.
func formatNumberRanges(ranges []station.NumberRange) string {
	if len(ranges) > maxListedRanges {
		return ranges[0].First.String() + " … " + ranges[len(ranges)-1].Last.String()
	}
	texts := make([]string, len(ranges))
	for i, numberRange := range ranges {
		texts[i] = numberRange.String()
	}
	return strings.Join(texts, " ")
}

package reportview

import (
	"slices"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/tui/tabular"
)

// earningsColumn is a column for one figure of report.Earnings.
type earningsColumn struct {
	tabular.Column
	getCell func(report.Earnings) any
	// omitZero is set for a figure that most groups never have. A document whose total of it is zero omits it.
	omitZero bool
}

// earningsLayout is the columns that one document has for its earnings.
type earningsLayout []earningsColumn

// shareLayout has the figures of station.CarrierShare.
var shareLayout = earningsLayout{
	{
		Column:  tabular.RequiredColumn("passengers", i18n.Key("Passengers")),
		getCell: func(e report.Earnings) any { return e.PassengerCount },
	},
	{
		Column:  tabular.RequiredColumn("gross", i18n.Key("Gross")),
		getCell: func(e report.Earnings) any { return e.Gross },
	},
	{
		Column:   tabular.OptionalColumn("extras", i18n.Key("Extras")),
		getCell:  func(e report.Earnings) any { return e.Extras },
		omitZero: true,
	},
	{
		Column:  tabular.OptionalColumn("commission", i18n.Key("Commission")),
		getCell: func(e report.Earnings) any { return e.Commission },
	},
	{
		Column:   tabular.OptionalColumn("charges", i18n.Key("Charges")),
		getCell:  func(e report.Earnings) any { return e.Charges },
		omitZero: true,
	},
	{
		Column:  tabular.RequiredColumn("payable", i18n.Key("Payable")),
		getCell: func(e report.Earnings) any { return e.Payable() },
	},
	{
		Column:   tabular.OptionalColumn("tax", i18n.Key("Tax included")),
		getCell:  func(e report.Earnings) any { return e.Tax },
		omitZero: true,
	},
}

// retainedLayout has the figures that are not the carrier's.
var retainedLayout = earningsLayout{
	{
		Column:  tabular.OptionalColumn("fees", i18n.Key("Fees")),
		getCell: func(e report.Earnings) any { return e.Fees },
	},
	{
		Column:  tabular.OptionalColumn("owed_to_passengers", i18n.Key("Owed back")),
		getCell: func(e report.Earnings) any { return e.RefundsOwed },
	},
}

// newEarningsLayout returns the layout of a settlement or a departure sheet that adds up to total.
func newEarningsLayout(total report.Earnings) earningsLayout {
	return slices.Concat(shareLayout.omitUnused(total), retainedLayout)
}

// omitUnused returns l without the columns that have omitZero and are zero in all of rows.
func (l earningsLayout) omitUnused(rows ...report.Earnings) earningsLayout {
	return slices.DeleteFunc(slices.Clone(l), func(column earningsColumn) bool {
		isUsed := func(row report.Earnings) bool { return column.getCell(row) != station.Money(0) }
		return column.omitZero && !slices.ContainsFunc(rows, isUsed)
	})
}

func (l earningsLayout) listColumns() []tabular.Column {
	columns := make([]tabular.Column, len(l))
	for i, column := range l {
		columns[i] = column.Column
	}
	return columns
}

func (l earningsLayout) buildRow(earnings report.Earnings) tabular.Row {
	row := make(tabular.Row, len(l))
	for i, column := range l {
		row[i] = column.getCell(earnings)
	}
	return row
}

func (l earningsLayout) buildFields(earnings report.Earnings) []tabular.Field {
	return tabular.BuildFields(l.listColumns(), l.buildRow(earnings))
}

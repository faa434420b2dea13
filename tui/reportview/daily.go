package reportview

import (
	"slices"
	"strings"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/tui/tabular"
)

// totalsColumns are the columns of buildTotalsRow. The last one is the net amount.
var totalsColumns = []tabular.Column{
	tabular.RequiredColumn("tickets_sold", i18n.Key("Sold")),
	tabular.RequiredColumn("tickets_refunded", i18n.Key("Refunded")),
	tabular.RequiredColumn("tickets_voided", i18n.Key("Voided")),
	tabular.OptionalColumn("tickets_exchanged", i18n.Key("Exchanged")),
	tabular.RequiredColumn("takings", i18n.Key("Takings")),
	tabular.OptionalColumn("paid_back", i18n.Key("Paid back")),
	tabular.OptionalColumn("credited", i18n.Key("Credited")),
	tabular.RequiredColumn("fees", i18n.Key("Fees")),
	tabular.OptionalColumn("extras", i18n.Key("Extras")),
	tabular.OptionalColumn("rounding", i18n.Key("Rounding")),
	tabular.RequiredColumn("net", i18n.Key("Net")),
}

func buildTotalsRow(totals report.Totals) tabular.Row {
	return tabular.Row{
		totals.Sold.Tickets,
		totals.Refunded.Tickets,
		totals.Voided.Tickets,
		totals.Exchanged.Tickets,
		totals.Sold.Amount,
		totals.Refunded.Amount,
		totals.Exchanged.Amount,
		totals.Fees,
		totals.Extras,
		totals.Rounding,
		totals.Net(),
	}
}

var dimensionTitles = map[report.Dimension]string{
	report.DimensionStation:  i18n.Key("Station"),
	report.DimensionWindow:   i18n.Key("Window"),
	report.DimensionClerk:    i18n.Key("Clerk"),
	report.DimensionChannel:  i18n.Key("Channel"),
	report.DimensionSeller:   i18n.Key("Seller"),
	report.DimensionRoute:    i18n.Key("Route"),
	report.DimensionCarrier:  i18n.Key("Carrier"),
	report.DimensionFareType: i18n.Key("Fare type"),
	report.DimensionMethod:   i18n.Key("Payment"),
	report.DimensionHour:     i18n.Key("Hour"),
	report.DimensionDay:      i18n.Key("Day"),
	report.DimensionExtra:    i18n.Key("Extra"),
}

// GetDimensionTitle returns the untranslated title of dimension.
func GetDimensionTitle(dimension report.Dimension) string { return dimensionTitles[dimension] }

// BuildBreakdownTable returns the table of rows, which is a breakdown by dimension.
func BuildBreakdownTable(
	catalog *catalog.Catalog,
	dimension report.Dimension,
	rows []report.BreakdownRow,
) tabular.Table {
	firstTotalsIndex := 0
	if dimension == report.DimensionMethod {
		firstTotalsIndex = len(totalsColumns) - 1 // A payment method has only a net amount.
	}
	title := GetDimensionTitle(dimension)
	nameColumn := tabular.RequiredColumn(string(dimension), title)
	omittedKeys := listUnusedKeys(catalog, slices.ContainsFunc(rows, func(row report.BreakdownRow) bool {
		return row.Rounding != 0
	}))
	if dimension == report.DimensionExtra {
		omittedKeys = []string{"fees", "extras", "rounding"}
	}
	return omitColumns(tabular.Table{
		Key:     "by_" + string(dimension),
		Title:   title,
		Columns: append([]tabular.Column{nameColumn}, totalsColumns[firstTotalsIndex:]...),
		Rows: tabular.MapRows(rows, func(row report.BreakdownRow) tabular.Row {
			nameCell := formatBreakdownName(catalog, dimension, row.Name)
			return append(tabular.Row{nameCell}, buildTotalsRow(row.Totals)[firstTotalsIndex:]...)
		}),
	}, omittedKeys...)
}

// BuildDimensionTable returns the table of one breakdown of daily.
func BuildDimensionTable(daily report.Daily, catalog *catalog.Catalog, dimension report.Dimension) tabular.Table {
	if dimension == report.DimensionTax {
		return BuildTaxTable(daily.Taxes)
	}
	return BuildBreakdownTable(catalog, dimension, daily.BuildBreakdown(dimension, catalog))
}

// formatBreakdownName returns the cell of a row's name. Only the values of enumerations are translated.
func formatBreakdownName(catalog *catalog.Catalog, dimension report.Dimension, name string) any {
	switch dimension {
	case report.DimensionFareType:
		return catalog.DescribeItem(station.FareType(name))
	case report.DimensionMethod:
		return catalog.DescribeItem(station.PaymentMethod(name))
	case report.DimensionExtra:
		return catalog.DescribeItem(station.ExtraID(name))
	case report.DimensionChannel:
		return tabular.TranslatedCell(name)
	default:
		return name
	}
}

// BuildDailyDocument returns the document of daily, with every breakdown.
func BuildDailyDocument(daily report.Daily, catalog *catalog.Catalog) tabular.Document {
	document := tabular.Document{
		Title: i18n.Key("Daily report"),
		Fields: slices.Concat(
			buildPeriodFields(daily.Period, catalog),
			tabular.BuildFields(totalsColumns, buildTotalsRow(daily.Total)),
			[]tabular.Field{
				newField("not_booked", i18n.Key("Not booked"), daily.UnbookedAmount),
				newField("unreported", i18n.Key("Not reported yet"), strings.Join(daily.UnreportedTerminals, ", ")),
			},
		),
	}
	unusedKeys := listUnusedKeys(catalog, daily.Total.Rounding != 0)
	document.Fields = slices.DeleteFunc(document.Fields, func(field tabular.Field) bool {
		return slices.Contains(unusedKeys, field.Key)
	})
	if len(daily.DayCloses) > 0 {
		document.Tables = append(document.Tables, omitColumns(buildDayCloseTable(daily.DayCloses), unusedKeys...))
	}
	for _, dimension := range report.Dimensions {
		if dimension == report.DimensionDay && daily.From == daily.Through {
			continue
		}
		document.Tables = append(document.Tables, BuildDimensionTable(daily, catalog, dimension))
	}
	document.Tables = append(document.Tables, buildPriceTables(daily, catalog)...)
	return document
}

// buildPriceTables returns the breakdowns of daily by extra and by tax rate, of those that the group has used.
func buildPriceTables(daily report.Daily, catalog *catalog.Catalog) []tabular.Table {
	var tables []tabular.Table
	if len(catalog.PriceList.Extras) > 0 {
		tables = append(tables, BuildDimensionTable(daily, catalog, report.DimensionExtra))
	}
	if catalog.Rules.TaxPercent != 0 || len(daily.Taxes) > 0 {
		tables = append(tables, BuildTaxTable(daily.Taxes))
	}
	return tables
}

func buildDayCloseTable(dayCloses []report.DayClose) tabular.Table {
	var rows []tabular.Row
	for _, dayClose := range dayCloses {
		rows = append(rows, buildDayCloseRow(dayClose, i18n.Key("fixed"), dayClose.ClosedTotals))
		if dayClose.Adjustment != (report.Totals{}) {
			rows = append(rows, buildDayCloseRow(dayClose, i18n.Key("adjustment"), dayClose.Adjustment))
		}
	}
	return tabular.Table{
		Key:   "closings",
		Title: i18n.Key("Closed days"),
		Columns: slices.Concat(
			[]tabular.Column{
				tabular.RequiredColumn("day", i18n.Key("Day")),
				tabular.RequiredColumn("part", i18n.Key("Figures")),
			},
			totalsColumns,
			[]tabular.Column{
				tabular.OptionalColumn("closed_at", i18n.Key("Time")),
				tabular.OptionalColumn("closed_by", i18n.Key("By")),
			},
		),
		Rows: tabular.IterateSlice(rows),
	}
}

func buildDayCloseRow(dayClose report.DayClose, label string, totals report.Totals) tabular.Row {
	return slices.Concat(
		tabular.Row{dayClose.Day.String(), tabular.TranslatedCell(label)},
		buildTotalsRow(totals),
		tabular.Row{dayClose.At, dayClose.Operator},
	)
}

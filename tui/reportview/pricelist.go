package reportview

import (
	"iter"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/tui/tabular"
)

// buildItemColumns returns the columns of an item's ID and names, followed by others.
func buildItemColumns(idTitle string, others ...tabular.Column) []tabular.Column {
	return append([]tabular.Column{
		tabular.RequiredColumn("id", idTitle),
		tabular.RequiredColumn("name", i18n.Key("Name in English")),
		tabular.OptionalColumn("name_zh", i18n.Key("Name in Chinese")),
	}, others...)
}

func buildItemRow[ID ~string](item station.Item[ID], others ...any) tabular.Row {
	return append(tabular.Row{string(item.ID), item.Names.English, item.Names.Chinese}, others...)
}

// FormatYesNo returns the untranslated word for value.
func FormatYesNo(value bool) tabular.TranslatedCell {
	if value {
		return tabular.TranslatedCell(i18n.Key("yes"))
	}
	return tabular.TranslatedCell(i18n.Key("no"))
}

// formatOptionalRate returns nil for a nil rate.
func formatOptionalRate(rate *station.Rate) any {
	if rate == nil {
		return nil
	}
	return rate.String()
}

// BuildFareTypeTable returns the table of the fare types that are on sale.
func BuildFareTypeTable(catalog *catalog.Catalog) tabular.Table {
	return tabular.Table{
		Key:   "fare_types",
		Title: i18n.Key("Fare types"),
		Columns: buildItemColumns(i18n.Key("Fare type"),
			tabular.RequiredColumn("percent", i18n.Key("Percent")),
			tabular.RequiredColumn("price", i18n.Key("Price")),
			tabular.RequiredColumn("seat", i18n.Key("Seat")),
			tabular.RequiredColumn("limit", i18n.Key("Limit")),
		),
		Rows: tabular.MapRows(catalog.Prices.FareTypes, func(fareType station.FareTypeDefinition) tabular.Row {
			var price, limit any
			if fareType.Price != nil {
				price = *fareType.Price
			}
			if fareType.Limit > 0 {
				limit = fareType.Limit
			}
			seat := FormatYesNo(!fareType.Seatless)
			return buildItemRow(fareType.Item, formatOptionalRate(fareType.Percent), price, seat, limit)
		}),
	}
}

// BuildExtraTable returns the table of the extras and fees that are on sale.
func BuildExtraTable(catalog *catalog.Catalog) tabular.Table {
	return tabular.Table{
		Key:   "extras",
		Title: i18n.Key("Extras"),
		Columns: buildItemColumns(i18n.Key("Extra"),
			tabular.RequiredColumn("price", i18n.Key("Price")),
			tabular.RequiredColumn("refundable", i18n.Key("Refundable")),
			tabular.RequiredColumn("revenue", i18n.Key("Revenue")),
			tabular.RequiredColumn("automatic", i18n.Key("Automatic")),
			tabular.OptionalColumn("stop", i18n.Key("From")),
			tabular.OptionalColumn("tax_percent", i18n.Key("Tax rate")),
		),
		Rows: tabular.MapRows(catalog.Prices.Extras, func(extra station.ExtraDefinition) tabular.Row {
			return buildItemRow(extra.Item, extra.Price, FormatYesNo(!extra.NonRefundable),
				tabular.TranslatedCell(station.FormatRevenue(extra.ForCarrier)), FormatYesNo(extra.Automatic),
				string(extra.Stop), formatOptionalRate(extra.TaxRate))
		}),
	}
}

// BuildMethodTable returns the table of the payment methods that are in use.
func BuildMethodTable(catalog *catalog.Catalog) tabular.Table {
	return tabular.Table{
		Key:   "methods",
		Title: i18n.Key("Payment methods"),
		Columns: buildItemColumns(
			i18n.Key("Payment"),
			tabular.RequiredColumn("needs_reference", i18n.Key("Needs reference")),
		),
		Rows: tabular.MapRows(catalog.Prices.Methods, func(method station.MethodDefinition) tabular.Row {
			return buildItemRow(method.Item, FormatYesNo(method.NeedsReference))
		}),
	}
}

// BuildPaymentTable returns a table that streams payments.
func BuildPaymentTable(catalog *catalog.Catalog, payments iter.Seq2[report.PaymentRecord, error]) tabular.Table {
	return tabular.Table{
		Key:   "payments",
		Title: i18n.Key("Payments"),
		Columns: []tabular.Column{
			tabular.OptionalColumn("day", i18n.Key("Day")),
			tabular.RequiredColumn("at", i18n.Key("Time")),
			tabular.RequiredColumn("kind", i18n.Key("Action")),
			tabular.RequiredColumn("method", i18n.Key("Payment")),
			tabular.RequiredColumn("amount", i18n.Key("Amount")),
			tabular.OptionalColumn("rounding", i18n.Key("Rounding")),
			tabular.OptionalColumn("currency", i18n.Key("Currency")),
			tabular.RequiredColumn("reference", i18n.Key("Reference")),
			tabular.OptionalColumn("order", i18n.Key("Order")),
			tabular.RequiredColumn("terminal", i18n.Key("Window")),
			tabular.OptionalColumn("by", i18n.Key("By")),
		},
		Rows: tabular.StreamRows(payments, func(payment report.PaymentRecord) tabular.Row {
			return tabular.Row{
				payment.Day.String(),
				payment.At,
				tabular.TranslatedCell(payment.Kind),
				catalog.DescribeItem(payment.Method),
				payment.Amount,
				payment.Rounding,
				catalog.Group.Currency.Code,
				payment.Reference,
				payment.Order.String(),
				formatTerminalCell(catalog, payment.Terminal),
				formatActor(payment.Actor),
			}
		}),
	}
}

// BuildTaxTable returns a table with one row for each rate of taxes.
func BuildTaxTable(taxes station.TaxTotals) tabular.Table {
	return tabular.Table{
		Key:   "by_tax",
		Title: i18n.Key("Tax"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("tax_percent", i18n.Key("Tax rate")),
			tabular.RequiredColumn("net", i18n.Key("Net")),
			tabular.RequiredColumn("tax", i18n.Key("Tax")),
			tabular.RequiredColumn("before_tax", i18n.Key("Before tax")),
		},
		Rows: tabular.MapRows(taxes.ListRates(), func(rate station.Rate) tabular.Row {
			total := taxes[rate]
			return tabular.Row{rate.String(), total.Gross, total.Tax, total.Gross - total.Tax}
		}),
	}
}

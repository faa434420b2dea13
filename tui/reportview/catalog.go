package reportview

import (
	"slices"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/tui/tabular"
)

// BuildOperatorTable returns the table of the operators in catalog.
func BuildOperatorTable(catalog *catalog.Catalog) tabular.Table {
	return tabular.Table{
		Key:   "operators",
		Title: i18n.Key("Operators"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("id", i18n.Key("Operator")),
			tabular.RequiredColumn("name", i18n.Key("Name")),
			tabular.RequiredColumn("role", i18n.Key("Role")),
			tabular.RequiredColumn("state", i18n.Key("State")),
		},
		Rows: tabular.MapRows(catalog.ListOperators(), func(operator station.Operator) tabular.Row {
			state := i18n.Key("enabled")
			if operator.Disabled {
				state = i18n.Key("disabled")
			}
			return tabular.Row{
				operator.ID,
				operator.Name,
				tabular.TranslatedCell(operator.Role),
				tabular.TranslatedCell(state),
			}
		}),
	}
}

// BuildFareTable returns the table of the fare overrides in catalog. It has the columns for
// a percentage, a carrier and dates only if an override uses one of them.
func BuildFareTable(catalog *catalog.Catalog) tabular.Table {
	overrides := catalog.ListFareOverrides()
	table := tabular.Table{
		Key:   "fares",
		Title: i18n.Key("Fares"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("from", i18n.Key("From")),
			tabular.RequiredColumn("to", i18n.Key("To")),
			tabular.RequiredColumn("fare", i18n.Key("Fare")),
			tabular.RequiredColumn("percent", i18n.Key("Percent")),
			tabular.RequiredColumn("carrier", i18n.Key("Carrier")),
			tabular.RequiredColumn("dates", i18n.Key("Dates")),
		},
		Rows: tabular.MapRows(overrides, func(override station.FareOverride) tabular.Row {
			amounts := tabular.Row{override.Fare, nil}
			if override.Percent != 0 {
				amounts = tabular.Row{nil, override.Percent.String()}
			}
			stops := tabular.Row{string(override.From), string(override.To)}
			return slices.Concat(stops, amounts, tabular.Row{override.Carrier, override.FormatDates()})
		}),
	}
	if slices.ContainsFunc(
		overrides,
		func(other station.FareOverride) bool { return !other.IsPlain() || other.Percent != 0 },
	) {
		return table
	}
	return omitColumns(table, "percent", "carrier", "dates")
}

package reportview

import (
	"slices"

	"wicket/station/catalog"
	"wicket/tui/tabular"
)

// listUnusedKeys returns the keys of the columns for extras and for rounding, of those that the group does not use.
// hasRounding says that the report has some, which an earlier rule may have caused.
func listUnusedKeys(catalog *catalog.Catalog, hasRounding bool) []string {
	var keys []string
	if len(catalog.PriceList.Extras) == 0 {
		keys = append(keys, "extras")
	}
	if catalog.Prices.SmallestCoin == 0 && !hasRounding {
		keys = append(keys, "rounding")
	}
	return keys
}

// omitColumns returns table without the columns that have one of keys.
func omitColumns(table tabular.Table, keys ...string) tabular.Table {
	columns := table.Columns
	isOmitted := func(column tabular.Column) bool { return slices.Contains(keys, column.Key) }
	table.Columns = slices.DeleteFunc(slices.Clone(columns), isOmitted)
	table.Rows = tabular.StreamRows(table.Rows, func(row tabular.Row) tabular.Row {
		kept := make(tabular.Row, 0, len(row))
		for i, cell := range row {
			if !isOmitted(columns[i]) {
				kept = append(kept, cell)
			}
		}
		return kept
	})
	return table
}

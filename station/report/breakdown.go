package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"wicket/station"
	"wicket/station/catalog"
)

// Dimension is an attribute by which totals are grouped. The values are stored.
type Dimension string

// The dimensions.
const (
	DimensionStation  Dimension = "station"
	DimensionWindow   Dimension = "window"
	DimensionClerk    Dimension = "clerk"
	DimensionChannel  Dimension = "channel"
	DimensionSeller   Dimension = "seller"
	DimensionRoute    Dimension = "route"
	DimensionCarrier  Dimension = "carrier"
	DimensionFareType Dimension = "fare_type"
	DimensionMethod   Dimension = "method"
	DimensionHour     Dimension = "hour"
	DimensionDay      Dimension = "day"
	// DimensionExtra and DimensionTax do not add up to the grand total, and are not in Dimensions.
	// The totals of an extra count its units as tickets. The taxes are in Aggregate.Taxes.
	DimensionExtra Dimension = "extra"
	DimensionTax   Dimension = "tax"
)

// Dimensions lists the dimensions that divide the grand total, in the order that reports show them.
var Dimensions = []Dimension{
	DimensionStation, DimensionWindow, DimensionClerk, DimensionChannel, DimensionSeller, DimensionRoute,
	DimensionCarrier, DimensionFareType, DimensionMethod, DimensionHour, DimensionDay,
}

// dimensionAliases are the other words that the screens use for the dimensions.
var dimensionAliases = map[Dimension]Dimension{
	"payment": DimensionMethod, "payment_method": DimensionMethod, "operator": DimensionClerk,
	"terminal": DimensionWindow, "date": DimensionDay, "fare": DimensionFareType, "line": DimensionRoute,
}

// ParseDimension returns the dimension called name. It ignores case, and accepts "-" or " " for "_".
func ParseDimension(name string) (Dimension, error) {
	dimension := Dimension(strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(name)))
	dimension = cmp.Or(dimensionAliases[dimension], dimension)
	if !slices.Contains(Dimensions, dimension) && dimension != DimensionExtra && dimension != DimensionTax {
		return "", station.Errorf(station.CodeInvalid, "%q is not a breakdown; "+
			"use station, window, clerk, channel, seller, route, carrier, fare_type, method, hour, day, "+
			"extra or tax", name)
	}
	return dimension, nil
}

// IsTerminalDerived reports whether the terminal determines the value of d.
func (d Dimension) IsTerminalDerived() bool {
	return d == DimensionWindow || d == DimensionStation || d == DimensionChannel
}

// resolveName returns the display name of key, which is a terminal ID if d is derived from the terminal.
func (d Dimension) resolveName(key string, catalog *catalog.Catalog) string {
	if !d.IsTerminalDerived() {
		return key
	}
	terminalID, _ := strconv.Atoi(key) // aggregateFacts formatted key from an integer.
	terminal := catalog.Terminal(station.TerminalID(terminalID))
	switch d {
	case DimensionStation:
		return catalog.StopName(terminal.Station)
	case DimensionChannel:
		return string(terminal.Kind)
	default:
		return terminal.Name
	}
}

// BreakdownRow is one row of a breakdown. The row of a payment method has only a net amount.
type BreakdownRow struct {
	Name string
	Totals
	Keys []string // the stored keys that the row sums: for a station or a channel, the IDs of its terminals
}

// BuildBreakdown returns the rows of dimension. Hours and days are in chronological order, payment methods in their
// fixed order, and other rows by descending amount sold.
func (a Aggregate) BuildBreakdown(dimension Dimension, catalog *catalog.Catalog) []BreakdownRow {
	if dimension == DimensionMethod {
		return a.buildMethodBreakdown()
	}
	totalsByKey := a.Breakdowns[dimension]
	if dimension.IsTerminalDerived() {
		totalsByKey = a.Breakdowns[DimensionWindow]
	}
	rowsByName := map[string]BreakdownRow{}
	for key, totals := range totalsByKey {
		if totals == (Totals{}) {
			continue
		}
		name := dimension.resolveName(key, catalog)
		row := rowsByName[name]
		rowsByName[name] = BreakdownRow{Name: name, Totals: row.add(totals), Keys: append(row.Keys, key)}
	}
	return slices.SortedFunc(maps.Values(rowsByName), func(left, right BreakdownRow) int {
		if dimension == DimensionHour || dimension == DimensionDay {
			return cmp.Compare(left.Name, right.Name)
		}
		return cmp.Or(cmp.Compare(right.Sold.Amount, left.Sold.Amount), cmp.Compare(left.Name, right.Name))
	})
}

func (a Aggregate) buildMethodBreakdown() []BreakdownRow {
	methods := station.ListReportedMethods(a.Paid)
	rows := make([]BreakdownRow, len(methods))
	for i, method := range methods {
		rows[i] = BreakdownRow{Name: string(method), Keys: []string{string(method)}}
		rows[i].Sold.Amount = a.Paid[method]
	}
	return rows
}

package feed

import (
	"slices"
	"strings"

	"wicket/station"
	"wicket/station/timetable"
)

// readFares reads Fares v2 or, if that gives no rule, Fares v1. The GTFS specification requires this precedence.
func (g *gtfsParser) readFares() {
	priceFileName := "fare_products.txt"
	g.readFaresV2()
	if len(g.timetable.Fares) == 0 && !g.hasErrors() {
		priceFileName = "fare_attributes.txt"
		g.readFaresV1()
	}
	hasPrice := slices.ContainsFunc(g.timetable.Fares, func(rule timetable.FareRule) bool {
		return rule.Price != timetable.UnknownPrice
	})
	if g.foreignCurrency != "" && !hasPrice && !g.hasErrors() {
		g.rejectCurrency(g.foreignFarePosition, g.foreignCurrency)
	}
	g.reportFareTies(priceFileName)
}

// parsePrice parses the amount of row. It returns timetable.UnknownPrice if the currency is not Options.Currency.
func (g *gtfsParser) parsePrice(row *record, amountColumn, currencyColumn string) station.Money {
	currencyCode := row.getText(currencyColumn)
	currencyPosition := row.withColumn(currencyColumn)
	switch {
	case currencyCode == "":
		g.warn(currencyPosition, "it is empty, and is taken as %s", g.Currency.Code)
	case !strings.EqualFold(currencyCode, g.Currency.Code):
		if g.foreignCurrency == "" {
			g.foreignCurrency = strings.Clone(currencyCode)
			g.foreignFarePosition = currencyPosition
		}
		g.warn(currencyPosition, "the fare is in %s, not %s; rides that have no other fare are left without one",
			currencyCode, g.Currency.Code)
		return timetable.UnknownPrice
	}
	price, err := g.Currency.ParseDecimal(row.getText(amountColumn))
	if err != nil {
		g.fail(row.withColumn(amountColumn), "%v", err)
	}
	return price
}

// addFareRule appends rule to the timetable, and stores fareID for warnings.
func (g *gtfsParser) addFareRule(fareID string, rule timetable.FareRule) {
	g.timetable.Fares = append(g.timetable.Fares, rule)
	g.fareIDs = append(g.fareIDs, fareID)
}

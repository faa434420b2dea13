package feed

import (
	"maps"
	"slices"

	"wicket/station/timetable"
)

// explicitRulePriority makes a row of fare_rules.txt override a fare without rules, whose priority is 0.
const explicitRulePriority = 1

// fareAttributes is the content of fare_attributes.txt.
type fareAttributes struct {
	ids        []string                      // in file order, without ignoredIDs
	baseRules  map[string]timetable.FareRule // the price and agency of each of ids
	ignoredIDs map[string]bool               // concessions, and fares that are not sold at a counter
}

func (g *gtfsParser) readFaresV1() {
	const fileName = "fare_attributes.txt"
	fares := g.readFareAttributes()
	if g.hasErrors() {
		return
	}
	g.reportIgnoredFares(fileName, slices.Collect(maps.Keys(fares.ignoredIDs)))
	idsWithRules := g.readFareRules(fares)
	for _, fareID := range fares.ids {
		if idsWithRules[fareID] {
			continue
		}
		rule := fares.baseRules[fareID]
		g.addFareRule(fareID, rule)
		if len(idsWithRules) > 0 && rule.Price != timetable.UnknownPrice {
			g.warn(sourcePosition{file: fileName},
				"fare %q has no rules, so it prices every ride that no rule matches", fareID)
		}
	}
}

func (g *gtfsParser) readFareAttributes() fareAttributes {
	fares := fareAttributes{baseRules: map[string]timetable.FareRule{}, ignoredIDs: map[string]bool{}}
	for row := range g.scanRecords("fare_attributes.txt", "fare_id", "price") {
		fareID := row.requireID("fare_id")
		if isConcession(fareID) || isAppOnly(fareID) {
			fares.ignoredIDs[fareID] = true
			continue
		}
		rule := timetable.FareRule{Price: g.parsePrice(row, "price", "currency_type"), Agency: g.resolveAgencyID(row)}
		if previous, isDuplicate := fares.baseRules[fareID]; isDuplicate {
			row.reportDuplicateID("fare_id", previous.Price == rule.Price)
			continue
		}
		fares.baseRules[fareID] = rule
		fares.ids = append(fares.ids, fareID)
	}
	return fares
}

// readFareRules adds the rules of fare_rules.txt to the timetable, and returns the IDs of the fares that have any.
func (g *gtfsParser) readFareRules(fares fareAttributes) map[string]bool {
	// Rows that differ only in contains_id are merged into one rule.
	type mergeKey struct{ fareID, routeID, originID, destinationID string }
	mergedRuleIndexes := map[mergeKey]int{}
	idsWithRules := map[string]bool{}
	for row := range g.scanRecords("fare_rules.txt", "fare_id") {
		fareID := row.getID("fare_id")
		if fares.ignoredIDs[fareID] {
			continue
		}
		rule, found := fares.baseRules[fareID]
		if !found {
			g.warn(row.withColumn("fare_id"), "fare_attributes.txt has no fare %q; the rule is left out", fareID)
			continue
		}
		idsWithRules[fareID] = true
		rule.Route = row.getID("route_id")
		rule.From = row.getID("origin_id")
		rule.To = row.getID("destination_id")
		rule.Priority = explicitRulePriority
		if _, found := g.routeIndexes[rule.Route]; !found && rule.Route != "" {
			g.warn(row.withColumn("route_id"), "routes.txt has no route %q; the rule is left out", rule.Route)
			continue
		}
		if fareZone := row.getID("contains_id"); fareZone != "" {
			key := mergeKey{fareID: fareID, routeID: rule.Route, originID: rule.From, destinationID: rule.To}
			if ruleIndex, found := mergedRuleIndexes[key]; found {
				g.timetable.Fares[ruleIndex].Through = append(g.timetable.Fares[ruleIndex].Through, fareZone)
				continue
			}
			mergedRuleIndexes[key] = len(g.timetable.Fares)
			rule.Through = []string{fareZone}
		}
		g.addFareRule(fareID, rule)
	}
	for _, ruleIndex := range mergedRuleIndexes {
		rule := &g.timetable.Fares[ruleIndex]
		slices.Sort(rule.Through)
		rule.Through = slices.Compact(rule.Through)
	}
	return idsWithRules
}

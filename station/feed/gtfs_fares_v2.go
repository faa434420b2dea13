package feed

import (
	"maps"
	"math"
	"slices"

	"wicket/station"
	"wicket/station/timetable"
)

// If fare_leg_rules.txt has no rule_priority column, an empty cell matches only the networks or areas that no rule
// lists. These sentinel IDs represent those. They cannot collide with a feed's IDs, which have no NUL character.
const (
	unlistedNetwork     = "\x00network"
	unlistedOrigin      = "\x00from"
	unlistedDestination = "\x00to"
)

const maxAreasPerStop = 100

// readFaresV2 reads the rules for journeys of one leg.
func (g *gtfsParser) readFaresV2() {
	const fileName = "fare_leg_rules.txt"
	var products map[string]categoryPrices // nil unless the file has a row
	var categories riderCategories
	hasPriorityColumn := false
	for row := range g.scanRecords(fileName, "fare_product_id") {
		if products == nil {
			products = g.readProductPrices()
			categories = g.readRiderCategories()
			hasPriorityColumn = row.hasColumn("rule_priority")
		}
		prices := products[row.getText("fare_product_id")]
		if prices == nil || row.getText("transfer_only") == "1" {
			continue
		}
		rule := timetable.FareRule{
			Network:  row.getID("network_id"),
			From:     row.getID("from_area_id"),
			To:       row.getID("to_area_id"),
			Leaving:  row.getID("from_timeframe_group_id"),
			Arriving: row.getID("to_timeframe_group_id"),
			Priority: row.parseInt("rule_priority", math.MaxInt32),
		}
		g.addCategoryRules(categories, prices, rule)
		if price, hasFullFare := prices[fullFareCategory]; hasFullFare {
			rule.Price = price
			g.addFareRule(row.getID("fare_product_id"), rule)
		}
	}
	if len(g.timetable.Fares) == 0 {
		g.timetable.TypeFares = nil
		if products != nil {
			g.warn(sourcePosition{file: fileName},
				"no rule leads to a full fare in fare_products.txt; the file is left out")
		}
		return
	}
	g.readRouteNetworks()
	g.readStopAreas()
	g.readTimeframes()
	if !hasPriorityColumn && !g.hasErrors() {
		g.restrictWildcards()
	}
}

func (g *gtfsParser) readRouteNetworks() {
	for row := range g.scanRecords("route_networks.txt", "network_id", "route_id") {
		if routeIndex, found := g.routeIndexes[row.getText("route_id")]; found {
			g.timetable.Routes[routeIndex].Network = row.getID("network_id")
		}
	}
}

// readStopAreas replaces each stop's FareZones with its areas. A platform without areas inherits its station's.
func (g *gtfsParser) readStopAreas() {
	areasByStop := map[station.StopID]map[string]bool{}
	for row := range g.scanRecords("stop_areas.txt", "area_id", "stop_id") {
		stopID := station.StopID(row.getID("stop_id"))
		if areasByStop[stopID] == nil {
			areasByStop[stopID] = map[string]bool{}
		}
		areasByStop[stopID][row.requireID("area_id")] = true
		if len(areasByStop[stopID]) > maxAreasPerStop {
			g.fail(row.sourcePosition, "stop %q is in more than the limit of %d areas; join some of them",
				stopID, maxAreasPerStop)
		}
	}
	for index, stop := range g.timetable.Stops {
		areas := areasByStop[stop.ID]
		if areas == nil {
			areas = areasByStop[stop.Parent]
		}
		g.timetable.Stops[index].FareZones = slices.Sorted(maps.Keys(areas))
	}
}

func (g *gtfsParser) readTimeframes() {
	for row := range g.scanRecords("timeframes.txt", "timeframe_group_id", "service_id") {
		serviceID := row.getText("service_id")
		serviceIndex, found := g.serviceIndexes[serviceID]
		if !found {
			g.warn(row.withColumn("service_id"),
				"no calendar has the service %q, so the timeframe never applies", serviceID)
			continue
		}
		g.timetable.Timeframes = append(g.timetable.Timeframes, timetable.Timeframe{
			Group:   row.requireID("timeframe_group_id"),
			Service: serviceIndex,
			From:    coalesceTime(row.parseTime("start_time"), 0),
			Until:   coalesceTime(row.parseTime("end_time"), timetable.SecondsPerDay),
		})
	}
}

// ruleDimension is one condition of the leg rules: the network, the origin area or the destination area.
type ruleDimension struct {
	sentinelID string          // replaces an empty cell
	listedIDs  map[string]bool // the IDs that some rule has in this dimension
}

func newRuleDimension(sentinelID string) ruleDimension {
	return ruleDimension{sentinelID: sentinelID, listedIDs: map[string]bool{}}
}

// restrictCondition adds a condition that is not empty to listedIDs, and calls applyCondition.
func (d ruleDimension) restrictCondition(rule *timetable.FareRule, condition *string) {
	if *condition != "" {
		d.listedIDs[*condition] = true
	}
	d.applyCondition(rule, condition)
}

// applyCondition replaces an empty condition, which is a field of rule, with the sentinel.
// For any other condition it increments the priority of rule.
func (d ruleDimension) applyCondition(rule *timetable.FareRule, condition *string) {
	if *condition == "" {
		*condition = d.sentinelID
		return
	}
	rule.Priority++
}

// matchesSentinel reports whether ids is empty or has an ID that no rule lists.
func (d ruleDimension) matchesSentinel(ids ...string) bool {
	return len(ids) == 0 || slices.ContainsFunc(ids, func(id string) bool { return !d.listedIDs[id] })
}

// restrictWildcards makes each empty cell match only the networks or areas that no rule lists,
// and gives more specific rules a higher priority.
func (g *gtfsParser) restrictWildcards() {
	networks := newRuleDimension(unlistedNetwork)
	origins := newRuleDimension(unlistedOrigin)
	destinations := newRuleDimension(unlistedDestination)
	for index := range g.timetable.Fares {
		rule := &g.timetable.Fares[index]
		networks.restrictCondition(rule, &rule.Network)
		origins.restrictCondition(rule, &rule.From)
		destinations.restrictCondition(rule, &rule.To)
	}
	for _, fares := range g.timetable.TypeFares {
		// The rules of other fare types list no IDs, so that they cannot change which rides have a full fare.
		for index := range fares.Rules {
			rule := &fares.Rules[index]
			networks.applyCondition(rule, &rule.Network)
			origins.applyCondition(rule, &rule.From)
			destinations.applyCondition(rule, &rule.To)
		}
	}
	for index, route := range g.timetable.Routes {
		if networks.matchesSentinel(route.Network) {
			g.timetable.Routes[index].Network = networks.sentinelID
		}
	}
	for index := range g.timetable.Stops {
		stop := &g.timetable.Stops[index]
		areaIDs := stop.FareZones // without the sentinels that are appended below
		for _, dimension := range []ruleDimension{origins, destinations} {
			if dimension.matchesSentinel(areaIDs...) {
				stop.FareZones = append(stop.FareZones, dimension.sentinelID)
			}
		}
	}
}

package feed

import (
	"strconv"
	"strings"
)

// isRoadRouteType reports whether routeType, a route_type of routes.txt, is a bus, a coach, a trolleybus or a shared
// taxi, in the basic or the extended list. A value that is not a number counts as a bus.
func isRoadRouteType(routeType string) bool {
	const (
		bus, trolleybus                                  = 3, 11
		coachGroup, busGroup, trolleybusGroup, taxiGroup = 2, 7, 8, 15
		groupSize                                        = 100
	)
	number, err := strconv.Atoi(routeType)
	group := number / groupSize
	return err != nil || number == bus || number == trolleybus ||
		group == coachGroup || group == busGroup || group == trolleybusGroup || group == taxiGroup
}

// recordRouteType remembers the route at routeIndex if row says that it is not a bus.
func (g *gtfsParser) recordRouteType(row *record, routeIndex int) {
	if !isRoadRouteType(row.getText("route_type")) {
		g.isOtherMode[routeIndex] = true
	}
}

// reportOtherModes names the routes that are not buses.
func (g *gtfsParser) reportOtherModes() {
	var names []string
	for routeIndex, route := range g.timetable.Routes {
		if g.isOtherMode[routeIndex] {
			names = append(names, route.Name)
		}
	}
	position := sourcePosition{file: "routes.txt"}
	switch {
	case len(names) == 0:
	case g.SellsAllModes:
		g.warn(
			position,
			"these routes are trains, trams or ferries, and are sold like buses: %s",
			strings.Join(names, ", "),
		)
	default:
		g.warn(position, "routes that are not buses are left out, %d in all: %s; add --all-modes to sell them",
			len(names), strings.Join(names, ", "))
	}
}

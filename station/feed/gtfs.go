package feed

import (
	"cmp"
	"io/fs"
	"math"
	"strconv"

	"wicket/station"
	"wicket/station/timetable"
)

// The values of location_type in stops.txt. Types above locationTypeStation are entrances and other parts of one.
const (
	locationTypeStation = 1
	maxLocationType     = 4
)

// gtfsParser parses one GTFS feed.
type gtfsParser struct {
	*parser
	files     fs.FS
	filePaths map[string]string // paths in files, by file name in lower case

	// These map GTFS IDs to indexes in the timetable's slices.
	stopIndexes    map[string]int32
	routeIndexes   map[string]int
	serviceIndexes map[string]int

	agencyNames    map[string]string // by agency ID
	isOtherMode    map[int]bool      // by route index: it is not a bus
	gates          []string          // by stop index
	trips          []*rawTrip        // in the order of trips.txt
	tripsByID      map[string]*rawTrip
	validTimeZones map[string]bool // cached results of isValidTimeZone

	fareIDs             []string       // by index in the timetable's Fares
	foreignCurrency     string         // the currency of the first fare that is not in Options.Currency
	foreignFarePosition sourcePosition // the position of that fare
}

// readGTFS parses the feed in files. feedName is used in messages.
func (p *parser) readGTFS(feedName string, files fs.FS) {
	filePaths, found := p.findFeedFiles(feedName, files)
	if !found {
		return
	}
	g := &gtfsParser{
		parser:         p,
		files:          files,
		filePaths:      filePaths,
		stopIndexes:    map[string]int32{},
		routeIndexes:   map[string]int{},
		serviceIndexes: map[string]int{},
		agencyNames:    map[string]string{},
		isOtherMode:    map[int]bool{},
		tripsByID:      map[string]*rawTrip{},
		validTimeZones: map[string]bool{},
	}
	p.addLayout("GTFS", feedName)
	// A stage runs only if the previous stages recorded no error, so that one error does not cause many others.
	stages := [][]func(){
		{g.checkRequiredFiles},
		{g.readAgencies, g.readStops, g.readRoutes, g.readCalendar, g.readCalendarDates},
		{g.readTrips},
		{g.readStopTimes, g.readFrequencies, g.readFares},
		{g.reportOtherModes, g.buildTrips},
	}
	for _, stage := range stages {
		for _, step := range stage {
			step()
		}
		if g.hasErrors() {
			return
		}
	}
}

// isValidTimeZoneCached is isValidTimeZone with a cache, because every stop may specify a time zone.
func (g *gtfsParser) isValidTimeZoneCached(name string) bool {
	isValid, isCached := g.validTimeZones[name]
	if !isCached {
		isValid = isValidTimeZone(name)
		g.validTimeZones[name] = isValid
	}
	return isValid
}

func (g *gtfsParser) readAgencies() {
	for row := range g.scanRecords("agency.txt", "agency_name") {
		agencyID := row.getID("agency_id")
		name := row.getName("agency_name")
		timeZone := row.getID("agency_timezone")
		if previousName, isDuplicate := g.agencyNames[agencyID]; isDuplicate {
			row.reportDuplicateID("agency_id", previousName == name)
			continue
		}
		g.agencyNames[agencyID] = name
		g.setFeedTimeZone(row.withColumn("agency_timezone"), timeZone)
	}
}

// setFeedTimeZone gives the timetable the first agency's timeZone, and checks that later ones are equivalent.
func (g *gtfsParser) setFeedTimeZone(position sourcePosition, timeZone string) {
	switch {
	case timeZone == "":
		g.warn(position, "it is empty; the group's time zone is used unless another agency names one")
	case !g.isValidTimeZoneCached(timeZone):
		g.fail(position, "%q is not a time zone; use a name such as Asia/Shanghai", timeZone)
	case g.timetable.TimeZone == "":
		g.timetable.TimeZone = timeZone
	case !haveSameOffsets(g.timetable.TimeZone, timeZone):
		g.fail(position, "%s differs from the first agency's %s; GTFS gives all times in one zone, so correct it",
			timeZone, g.timetable.TimeZone)
	}
}

func (g *gtfsParser) readStops() {
	var positions []sourcePosition
	for row := range g.scanRecords("stops.txt", "stop_id") {
		if row.parseInt("location_type", maxLocationType) > locationTypeStation {
			continue
		}
		stopID := row.requireID("stop_id")
		g.checkStopID(row.withColumn("stop_id"), stopID)
		stop := timetable.Stop{
			ID:       station.StopID(stopID),
			Code:     row.getName("stop_code"),
			Name:     cmp.Or(row.getName("stop_name"), stopID),
			Parent:   station.StopID(row.getID("parent_station")),
			TimeZone: row.getID("stop_timezone"),
			Location: parseLocation(row.getText("stop_lat"), row.getText("stop_lon")),
		}
		if previousIndex, isDuplicate := g.stopIndexes[stopID]; isDuplicate {
			row.reportDuplicateID("stop_id", g.timetable.Stops[previousIndex].Name == stop.Name)
			continue
		}
		if fareZone := row.getID("zone_id"); fareZone != "" {
			stop.FareZones = []string{fareZone}
		}
		if !g.isValidTimeZoneCached(stop.TimeZone) {
			g.warn(row.withColumn("stop_timezone"), "%q is not a time zone; the agency's is used", stop.TimeZone)
			stop.TimeZone = ""
		}
		g.stopIndexes[stopID] = int32(len(g.timetable.Stops))
		g.timetable.Stops = append(g.timetable.Stops, stop)
		g.gates = append(g.gates, row.getName("platform_code"))
		positions = append(positions, row.sourcePosition)
	}
	if !g.hasErrors() {
		g.clearInvalidParents(positions)
	}
}

// parseLocation returns the zero location unless both texts are degrees. It serves only to compare stops.
func parseLocation(latitudeText, longitudeText string) timetable.Location {
	const maxDegrees = 180
	latitude, latitudeErr := strconv.ParseFloat(latitudeText, 32)
	longitude, longitudeErr := strconv.ParseFloat(longitudeText, 32)
	if latitudeErr == nil && longitudeErr == nil && max(math.Abs(latitude), math.Abs(longitude)) <= maxDegrees {
		return timetable.Location{Latitude: float32(latitude), Longitude: float32(longitude)}
	}
	return timetable.Location{}
}

// clearInvalidParents clears each Parent that is undefined or is the stop itself. positions is by stop index.
func (g *gtfsParser) clearInvalidParents(positions []sourcePosition) {
	for index, stop := range g.timetable.Stops {
		_, parentExists := g.stopIndexes[string(stop.Parent)]
		if stop.Parent != "" && (!parentExists || stop.Parent == stop.ID) {
			g.warn(positions[index].withColumn("parent_station"),
				"there is no station %q; the stop stands alone", stop.Parent)
			g.timetable.Stops[index].Parent = ""
		}
	}
}

func (g *gtfsParser) readRoutes() {
	for row := range g.scanRecords("routes.txt", "route_id") {
		route := timetable.Route{ID: row.requireID("route_id"), Network: row.getID("network_id")}
		route.Name = cmp.Or(row.getName("route_short_name"), row.getName("route_long_name"), sanitizeName(route.ID))
		route.Agency = g.resolveAgencyID(row)
		route.Carrier = cmp.Or(g.agencyNames[route.Agency], sanitizeName(route.Agency))
		if previousIndex, isDuplicate := g.routeIndexes[route.ID]; isDuplicate {
			row.reportDuplicateID("route_id", g.timetable.Routes[previousIndex] == route)
			continue
		}
		g.recordRouteType(row, len(g.timetable.Routes))
		g.routeIndexes[route.ID] = len(g.timetable.Routes)
		g.timetable.Routes = append(g.timetable.Routes, route)
	}
}

// resolveAgencyID returns the agency_id of row. If the feed has only one agency, it always returns that agency's ID.
func (g *gtfsParser) resolveAgencyID(row *record) string {
	agencyID := row.getID("agency_id")
	if _, found := g.agencyNames[agencyID]; !found && agencyID != "" {
		g.warn(row.withColumn("agency_id"), "agency.txt has no agency %q", agencyID)
	}
	if len(g.agencyNames) == 1 {
		for onlyID := range g.agencyNames {
			return onlyID
		}
	}
	return agencyID
}

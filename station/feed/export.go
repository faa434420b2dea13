package feed

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/timetable"
)

// Export converts a timetable to the spreadsheet format that [Read] accepts.
type Export struct {
	// Language is the language of the header row.
	Language i18n.Language

	timetable          *timetable.Timetable
	currency           station.Currency
	today              station.Date
	ambiguousTripNames map[string]bool // in lower case; the rows of these trips need a run number
	columns            []column
	rowCount           int // excludes the header
}

// NewExport returns an export of source, which must be indexed.
// A fare that depends on the date is exported as it is on the trip's next date from today.
func NewExport(source *timetable.Timetable, currency station.Currency, today station.Date) *Export {
	export := &Export{
		timetable:          source,
		currency:           currency,
		today:              today,
		ambiguousTripNames: findAmbiguousTripNames(source),
	}
	export.columns = export.selectColumns()
	export.rowCount = export.countRows()
	return export
}

// findAmbiguousTripNames returns the lower-case names that several buses have on one date,
// or that more than maxVariants trips have.
func findAmbiguousTripNames(source *timetable.Timetable) map[string]bool {
	ambiguousNames := map[string]bool{}
	servicesByName := map[string][]*timetable.Service{}
	for _, trip := range source.Trips {
		name := strings.ToLower(trip.Name)
		if ambiguousNames[name] {
			continue
		}
		service := &source.Services[trip.Service]
		overlaps := func(other *timetable.Service) bool { return other == service || other.HasCommonDate(service) }
		otherServices := servicesByName[name]
		if len(trip.Starts) > 1 || len(otherServices) == maxVariants || slices.ContainsFunc(otherServices, overlaps) {
			ambiguousNames[name] = true
		}
		servicesByName[name] = append(otherServices, service)
	}
	return ambiguousNames
}

// selectColumns returns the columns that every export has, and the optional ones that the timetable needs.
func (e *Export) selectColumns() []column {
	var hasRouteNames, hasCallNumbers, hasStopNames bool
	for tripIndex := range e.timetable.Trips {
		trip := &e.timetable.Trips[tripIndex]
		hasRouteNames = hasRouteNames || e.getCustomRouteName(trip) != ""
		hasCallNumbers = hasCallNumbers || e.needsCallNumbers(trip)
		hasStopNames = hasStopNames || slices.ContainsFunc(trip.Visits, e.needsStopName)
	}
	isNeeded := [columnCount]bool{
		routeColumn:    hasRouteNames,
		fromNameColumn: hasStopNames,
		toNameColumn:   hasStopNames,
		runColumn:      len(e.ambiguousTripNames) > 0,
		fromCallColumn: hasCallNumbers,
		toCallColumn:   hasCallNumbers,
		timeZoneColumn: e.timetable.TimeZone != "",
	}
	var columns []column
	for col := range columnCount {
		if col < firstOptionalColumn || isNeeded[col] {
			columns = append(columns, col)
		}
	}
	return columns
}

// countRows returns the number of rides of all runs.
func (e *Export) countRows() int {
	rowCount := 0
	for tripIndex, trip := range e.timetable.Trips {
		for range e.timetable.RepresentativeDeparture(tripIndex, trip.Starts[0], e.today).AllRideLegs() {
			rowCount += len(trip.Starts)
		}
	}
	return rowCount
}

// getCustomRouteName returns the name of trip's route, or an empty string if an import would derive the same name.
func (e *Export) getCustomRouteName(trip *timetable.Trip) string {
	name := e.timetable.Routes[trip.Route].Name
	if name == buildDefaultRouteName(e.timetable, trip.Visits[0].Stop, trip.Visits[len(trip.Visits)-1].Stop) {
		return ""
	}
	return name
}

// needsStopName reports whether the name of visit's stop differs from its ID.
func (e *Export) needsStopName(visit timetable.Visit) bool {
	stop := &e.timetable.Stops[visit.Stop]
	return stop.Name != string(stop.ID)
}

// isUntimedVisit reports whether the visit at visitIndex was imported from rows without an arrival time.
func (e *Export) isUntimedVisit(trip *timetable.Trip, visitIndex int) bool {
	lastIndex := len(trip.Visits) - 1
	return e.timetable.WallClock &&
		trip.Visits[lastIndex].Arrives == trip.Visits[visitIndex-1].Departs &&
		(trip.Visits[visitIndex].NoPickup || visitIndex == lastIndex)
}

// needsCallNumbers reports whether stops and times are insufficient to determine the order of trip's visits.
func (e *Export) needsCallNumbers(trip *timetable.Trip) bool {
	visitedStops := map[int32]bool{}
	for index, visit := range trip.Visits {
		hasZeroTravelTime := index > 0 && visit.Arrives == trip.Visits[index-1].Departs
		if visitedStops[visit.Stop] || hasZeroTravelTime && !e.isUntimedVisit(trip, index) {
			return true
		}
		visitedStops[visit.Stop] = true
	}
	return false
}

// exportRow is the values of a ride, with its fare of each of the timetable's TypeFares.
type exportRow struct {
	rowValues
	typeFares []string
}

func (e *Export) countColumns() int { return len(e.columns) + len(e.timetable.TypeFares) }

func (e *Export) setTypeFares(row *exportRow, departure *station.Departure, legs station.Legs) {
	for index, fares := range e.timetable.TypeFares {
		row.typeFares[index] = ""
		if fare, hasFare := e.timetable.FindTypeFare(fares.FareType, departure, legs); hasFare {
			row.typeFares[index] = e.currency.Format(fare)
		}
	}
}

// generateRows yields the header and then one row for each ride, with the cells of e.columns and then the fares by
// type. It reuses the slice.
func (e *Export) generateRows() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		row := make([]string, e.countColumns())
		for index, fares := range e.timetable.TypeFares {
			row[len(e.columns)+index] = typeHeadingPrefix + " " + string(fares.FareType)
		}
		for index, col := range e.columns {
			row[index] = col.getHeading(e.Language)
		}
		if !yield(row) {
			return
		}
		for values := range e.generateRideValues() {
			for index, col := range e.columns {
				row[index] = values.rowValues[col]
			}
			copy(row[len(e.columns):], values.typeFares)
			if !yield(row) {
				return
			}
		}
	}
}

// generateRideValues yields the values of each ride of each run, except for trips that never run.
// It reuses the array.
func (e *Export) generateRideValues() iter.Seq[*exportRow] {
	return func(yield func(*exportRow) bool) {
		runCounts := map[string]int{}
		for tripIndex := range e.timetable.Trips {
			trip := &e.timetable.Trips[tripIndex]
			values := e.buildTripValues(trip)
			name := strings.ToLower(trip.Name)
			for _, start := range trip.Starts {
				if e.ambiguousTripNames[name] {
					runCounts[name]++
					values[runColumn] = strconv.Itoa(runCounts[name])
				}
				if values[daysColumn] != "" && !e.yieldRunRides(tripIndex, start, values, yield) {
					return
				}
			}
		}
	}
}

// buildTripValues returns the values that all rows of trip share.
func (e *Export) buildTripValues(trip *timetable.Trip) rowValues {
	values := rowValues{
		tripColumn:     trip.Name,
		seatsColumn:    strconv.Itoa(trip.Seats),
		daysColumn:     formatDays(e.timetable.Services[trip.Service]),
		carrierColumn:  e.timetable.Routes[trip.Route].Carrier,
		routeColumn:    e.getCustomRouteName(trip),
		timeZoneColumn: e.timetable.TimeZone,
	}
	if trip.Seats == 0 {
		values[seatsColumn] = unreservedKeyword
	}
	return values
}

// yieldRunRides completes values for each ride of the run that begins at start, and passes them to yield.
// It reports false if yield does.
func (e *Export) yieldRunRides(
	tripIndex int, start timetable.Seconds, values rowValues, yield func(*exportRow) bool,
) bool {
	trip := &e.timetable.Trips[tripIndex]
	departure := e.timetable.RepresentativeDeparture(tripIndex, start, e.today)
	hasCallNumbers := e.needsCallNumbers(trip)
	row := exportRow{typeFares: make([]string, len(e.timetable.TypeFares))}
	for legs := range departure.AllRideLegs() {
		boarding := trip.Visits[legs.From]
		origin := e.timetable.Stops[boarding.Stop]
		values[fromColumn] = string(origin.ID)
		values[fromNameColumn] = origin.Name
		values[departsColumn] = e.formatVisitTime(trip, start, boarding.Departs)
		values[gateColumn] = departure.GateAt(legs.From)

		alighting := trip.Visits[legs.To]
		destination := e.timetable.Stops[alighting.Stop]
		values[toColumn] = string(destination.ID)
		values[toNameColumn] = destination.Name
		values[arrivesColumn] = ""
		if hasCallNumbers || !e.isUntimedVisit(trip, legs.To) {
			values[arrivesColumn] = e.formatVisitTime(trip, start, alighting.Arrives)
		}

		values[fareColumn] = ""
		if fare, hasFare := e.timetable.Fare(departure, legs); hasFare {
			values[fareColumn] = e.currency.Format(fare)
		}
		if hasCallNumbers {
			values[fromCallColumn] = strconv.Itoa(legs.From + 1)
			values[toCallColumn] = strconv.Itoa(legs.To + 1)
		}
		row.rowValues = values
		e.setTypeFares(&row, departure, legs)
		if !yield(&row) {
			return false
		}
	}
	return true
}

// formatVisitTime formats the time at offset from start. On a wall-clock trip of less than half a day, it writes
// 01:10 instead of 25:10, because 01:10 after 23:30 can then only be on the next day.
func (e *Export) formatVisitTime(trip *timetable.Trip, start, offset timetable.Seconds) string {
	duration := trip.Visits[len(trip.Visits)-1].Arrives
	if e.timetable.WallClock && start < timetable.SecondsPerDay && duration < halfDay {
		return ((start + offset) % timetable.SecondsPerDay).String()
	}
	return (start + offset).String()
}

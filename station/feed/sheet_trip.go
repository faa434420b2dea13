package feed

import (
	"cmp"
	"slices"
	"strings"

	"wicket/station"
	"wicket/station/timetable"
)

// maxVariants limits the trips that have the same tripKey and different days.
const maxVariants = 1000

// tripKey groups the variants of a trip, which must not run on a common date.
type tripKey struct{ lowerCaseName, run string }

// sheetTrip collects the rides or the calls of one bus.
type sheetTrip struct {
	name, run      string
	serviceIndex   int
	busSize        *timetable.BusSize // nil if no row has a seat count
	carrier, route string
	gates          map[int32]string // by the index of the boarding stop
	firstRow       int
	seatsPosition  sourcePosition // where a missing seat count is reported

	rides    []*ride
	callRows []*callRow
	calls    []listedCall // from a matrix or from callRows; if there are any, rides have only fares
}

func (t *sheetTrip) key() tripKey { return tripKey{lowerCaseName: strings.ToLower(t.name), run: t.run} }

// mergeTripValues merges the values of row that apply to the entire trip, and its gate at the stop at stopIndex.
func (s *sheetParser) mergeTripValues(trip *sheetTrip, row *sheetRow, stopIndex int32) {
	if !isBlank(row.values[seatsColumn]) {
		seatCount, err := parseSeatCount(row.values[seatsColumn])
		if err != nil {
			s.fail(row.getCellPosition(seatsColumn), "%v", err)
			return
		}
		s.mergeSeatCount(trip, row, seatCount)
	}
	trip.carrier = s.mergeTripValue(trip, row, carrierColumn, trip.carrier)
	trip.route = s.mergeTripValue(trip, row, routeColumn, trip.route)
	if row.values[gateColumn] != "" {
		trip.gates[stopIndex] = s.mergeTripValue(trip, row, gateColumn, trip.gates[stopIndex])
	}
}

// mergeSeatCount sets trip.busSize, or records an error if a previous row has set a different seatCount.
func (s *sheetParser) mergeSeatCount(trip *sheetTrip, row *sheetRow, seatCount int) {
	if trip.busSize == nil {
		trip.busSize = &timetable.BusSize{Seats: seatCount}
	}
	if trip.busSize.Seats != seatCount {
		s.fail(row.getCellPosition(seatsColumn),
			"an earlier row gives trip %s %d seats; a trip's rows share one bus, so give them all its seats",
			trip.name, trip.busSize.Seats)
	}
}

// mergeTripValue returns previousValue or, if that is empty, the value of row in col.
// It records an error if both are set and differ in more than letter case.
func (s *sheetParser) mergeTripValue(trip *sheetTrip, row *sheetRow, col column, previousValue string) string {
	value := parseName(row.values[col])
	if previousValue != "" && value != "" && !strings.EqualFold(previousValue, value) {
		s.fail(row.getCellPosition(col), "an earlier row gives trip %s the %s %q; make its rows agree",
			trip.name, col.getHeading(s.Language), previousValue)
	}
	return cmp.Or(previousValue, value)
}

// findOrAddTrip returns the trip of row. A row without days belongs to the most recently used variant.
// It reports false if it recorded an error.
func (s *sheetParser) findOrAddTrip(row *sheetRow) (*sheetTrip, bool) {
	trip := &sheetTrip{name: parseName(row.values[tripColumn]), run: parseName(row.values[runColumn])}
	variants := s.tripVariants[trip.key()]
	lastIndex := len(variants) - 1
	if row.values[daysColumn] == "" && len(variants) > 0 {
		return variants[lastIndex], true
	}
	daysPosition := row.getCellPosition(daysColumn)
	serviceIndex, err := s.findOrAddService(row.values[daysColumn])
	if err != nil {
		s.fail(daysPosition, "%v", err)
		return nil, false
	}
	hasSameService := func(variant *sheetTrip) bool { return variant.serviceIndex == serviceIndex }
	if index := slices.IndexFunc(variants, hasSameService); index >= 0 {
		variants[index], variants[lastIndex] = variants[lastIndex], variants[index]
		return variants[lastIndex], true
	}

	trip.serviceIndex = serviceIndex
	if !s.checkNewVariant(daysPosition, trip, variants) {
		return nil, false
	}
	trip.firstRow = row.position.row
	trip.seatsPosition = row.getCellPosition(seatsColumn)
	trip.gates = map[int32]string{}
	s.tripVariants[trip.key()] = append(variants, trip)
	s.trips = append(s.trips, trip)
	return trip, true
}

// checkNewVariant reports whether trip may be added to variants. Otherwise it records an error.
func (s *sheetParser) checkNewVariant(position sourcePosition, trip *sheetTrip, variants []*sheetTrip) bool {
	if len(variants) == maxVariants {
		s.fail(position, "trip %s has more than the limit of %d different days cells; join some",
			trip.name, maxVariants)
		return false
	}
	for _, variant := range variants {
		if s.timetable.Services[variant.serviceIndex].HasCommonDate(&s.timetable.Services[trip.serviceIndex]) {
			s.fail(position, "trip %s runs on some of these days in row %d too; "+
				"give one bus's rows the same days, and another bus its own trip",
				trip.name, variant.firstRow)
			return false
		}
	}
	return true
}

// findOrAddService returns the index of the service that daysText describes. Equivalent texts share one service.
func (s *sheetParser) findOrAddService(daysText string) (int, error) {
	if serviceIndex, found := s.serviceIndexes[daysText]; found {
		return serviceIndex, nil
	}
	service, err := parseDays(daysText)
	if err != nil {
		return 0, err
	}
	canonicalText := formatDays(service)
	if canonicalText == "" {
		return 0, station.Errorf(station.CodeInvalid, "%q leaves no day to run on; correct it", daysText)
	}
	serviceIndex, found := s.serviceIndexes[canonicalText]
	if !found {
		serviceIndex = len(s.timetable.Services)
		s.serviceIndexes[canonicalText] = serviceIndex
		s.timetable.Services = append(s.timetable.Services, service)
	}
	s.serviceIndexes[strings.Clone(daysText)] = serviceIndex
	return serviceIndex, nil
}

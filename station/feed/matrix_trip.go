package feed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wicket/station"
	"wicket/station/timetable"
)

const (
	// A trip that starts before earlyMorning, next after one that starts after lateEvening, belongs to that evening.
	earlyMorning = 4 * secondsPerHour
	lateEvening  = 18 * secondsPerHour
)

// matrixTime is a time of a trip, with its stop.
type matrixTime struct {
	markedTime
	stop stopLabel
	cell gridCell
}

// matrixTrip is one column of a block.
type matrixTrip struct {
	layout *blockLayout
	index  int // in layout.tripIndexes
	times  []matrixTime
}

func (t *matrixTrip) getAttribute(kind attribute) gridCell {
	return t.layout.getAttribute(kind, t.index)
}

// readTrips adds each column of block to m.trips.
func (m *matrixReader) readTrips(block *matrixBlock, layout *blockLayout) {
	var trips []*matrixTrip
	for index, columnIndex := range layout.tripIndexes {
		trip := &matrixTrip{layout: layout, index: index}
		for rowIndex, row := range block.stopRows {
			c := row.getCell(columnIndex)
			if c.isTime {
				trip.times = append(trip.times, matrixTime{markedTime: c.time, stop: layout.stops[rowIndex], cell: c})
			}
		}
		if len(trip.times) > 0 && !m.excludeTrip(trip) {
			trip.applyPeriods(m.legend)
			trips = append(trips, trip)
		}
	}
	if len(trips) == 0 || !m.checkNotation(trips) || !m.checkBlockMeaning(layout, trips) {
		return
	}
	var previousStart timetable.Seconds
	for index, trip := range trips {
		continuesDay := index > 0 &&
			trip.getAttribute(daysAttribute).text == trips[index-1].getAttribute(daysAttribute).text
		if continuesDay && previousStart >= lateEvening && trip.times[0].value < earlyMorning {
			trip.times[0].value += timetable.SecondsPerDay
		}
		previousStart = trip.times[0].value
		m.readTrip(trip)
	}
}

// excludeTrip reports whether the trip is hidden or struck through. If it is so only in part, it records an error.
func (m *matrixReader) excludeTrip(trip *matrixTrip) bool {
	cells := []gridCell{trip.getAttribute(nameAttribute)}
	for _, t := range trip.times {
		cells = append(cells, t.cell)
	}
	excludedIndex := slices.IndexFunc(cells, gridCell.isExcluded)
	switch {
	case excludedIndex < 0:
		return false
	case countCells(cells[1:], gridCell.isExcluded) == len(trip.times):
		m.warn(m.sheet.locate(cells[1]), "the trip at %s is hidden or struck through, and is left out", cells[1].text)
	default:
		m.fail(
			m.sheet.locate(cells[excludedIndex]),
			"only part of the trip is struck through; strike through all of it or none",
		)
	}
	return true
}

// applyPeriods converts the trip's times to the 24-hour clock, by its AM or PM heading and by marks such as 8:05p.
func (t *matrixTrip) applyPeriods(footnotes legend) {
	isPeriodMark := func(time matrixTime) bool {
		_, isDefined := footnotes[time.mark]
		return !isDefined && time.value < halfDay+secondsPerHour &&
			(strings.EqualFold(time.mark, "a") || strings.EqualFold(time.mark, "p"))
	}
	hasPeriodMarks := !slices.ContainsFunc(t.times, func(time matrixTime) bool { return !isPeriodMark(time) })
	heading := periodPattern.FindStringSubmatch(t.getAttribute(periodAttribute).text)
	for index := range t.times {
		time := &t.times[index]
		switch {
		case hasPeriodMarks:
			time.value, _ = applyDayPeriod(time.value, strings.ToLower(time.mark))
			time.mark = ""
		case time.hasPeriod || time.value >= halfDay+secondsPerHour:
			continue
		case index == 0 && heading != nil:
			time.value, _ = applyDayPeriod(time.value, strings.ToLower(heading[1])+heading[2])
		case index > 0 && t.times[index-1].hasPeriod: // It is the next time at which a clock shows this.
			time.value %= halfDay
			for time.value < t.times[index-1].value {
				time.value += halfDay
			}
		default:
			continue
		}
		time.hasPeriod = true
	}
}

// readTrip adds trip to m.trips, unless it has an error or a note that cannot be understood.
func (m *matrixReader) readTrip(trip *matrixTrip) {
	first := trip.times[0]
	position := m.sheet.locate(first.cell)
	name, nameMark := trip.getName()
	firstStopKey := strings.ToLower(first.stop.name) // as findOrAddStop compares names
	isOtherStop := func(t matrixTime) bool { return strings.ToLower(t.stop.name) != firstStopKey }
	if !slices.ContainsFunc(trip.times, isOtherStop) {
		m.warn(position, "trip %s has a time at only one stop, and is left out", name)
		return
	}
	notes, ok := m.resolveTripNotes(trip, name, nameMark)
	if !ok {
		return
	}
	serviceIndex, ok := m.findTripService(trip, notes)
	if !ok {
		return
	}
	source := &sheetTrip{
		name:          name,
		serviceIndex:  serviceIndex,
		carrier:       parseName(trip.getAttribute(carrierAttribute).text),
		route:         parseName(trip.getAttribute(routeAttribute).text),
		calls:         m.buildCalls(trip),
		seatsPosition: sourcePosition{file: m.sheet.label},
	}
	source.gates = map[int32]string{source.calls[0].stopIndex: parseName(trip.getAttribute(gateAttribute).text)}
	if seats := trip.getAttribute(seatsAttribute); seats.text != "" {
		seatCount, err := parseSeatCount(seats.text)
		if err != nil {
			m.fail(m.sheet.locate(seats), "%v", err)
		}
		source.busSize = &timetable.BusSize{Seats: seatCount}
	}
	if m.completeListedCalls(name, source.calls) {
		m.addDistinctTrip(position, source)
	}
}

// getName returns the trip's name and the mark after it. A trip without a name has its route's, or its start.
func (t *matrixTrip) getName() (name, mark string) {
	start := strings.Replace((t.times[0].value % timetable.SecondsPerDay).String(), ":", "", 1)
	name = parseName(cmp.Or(t.getAttribute(nameAttribute).text, t.getAttribute(routeAttribute).text, start))
	if match := nameMarkPattern.FindStringSubmatch(name); match != nil {
		return match[1], match[2]
	}
	return name, ""
}

// resolveTripNotes returns the footnotes that apply to all of trip. If one of its marks is not understood,
// it records a warning and reports false.
func (m *matrixReader) resolveTripNotes(trip *matrixTrip, name, nameMark string) (notes []footnote, ok bool) {
	nameCell := trip.getAttribute(nameAttribute)
	nameCell.text = nameMark
	markCells := []gridCell{nameCell}
	if days := trip.getAttribute(daysAttribute); m.legend[days.text] != "" {
		markCells = append(markCells, days)
	}
	for _, row := range trip.layout.noteRows {
		markCells = append(markCells, row[trip.index])
	}
	tripMarkCount := len(markCells) + 1 // A mark on the first time applies to the trip too.
	for _, t := range trip.times {
		t.cell.text = t.mark
		markCells = append(markCells, t.cell)
	}
	for index, c := range markCells {
		resolved, isUnderstood := m.legend.resolve(c.text)
		hasDays := slices.ContainsFunc(resolved, func(note footnote) bool { return note.hasDays })
		// Days at a later stop could be those of the call or of the trip.
		if !isUnderstood || hasDays && index >= tripMarkCount && c.text != trip.times[0].mark {
			m.warnEach(m.sheet.locate(c), "trip %s is left out, because its note %q is not understood; "+
				"explain the note in a row such as \"%s = Mon-Fri\", and put it above the trip",
				name, sanitizeName(strings.TrimSpace(c.text+" "+m.legend[c.text])), sanitizeName(c.text))
			return nil, false
		}
		if index < tripMarkCount {
			notes = append(notes, resolved...)
		}
	}
	return notes, true
}

// findTripService returns the index of the service of trip. It reports false if it recorded an error.
func (m *matrixReader) findTripService(trip *matrixTrip, notes []footnote) (serviceIndex int, ok bool) {
	context := trip.layout.context
	days := trip.getAttribute(daysAttribute)
	position := m.sheet.locate(trip.times[0].cell)
	switch {
	case m.legend[days.text] != "":
	case days.text != "":
		position = m.sheet.locate(days)
		if err := context.applyDaysCell(days); err != nil {
			m.fail(position, "%v", err)
			return 0, false
		}
	case !context.hasDays && (context.needsDays || trip.layout.attributes[daysAttribute] != nil):
		m.fail(position, "other trips have days but this one has none; write its days above it")
		return 0, false
	}
	service := timetable.Service{Weekdays: timetable.EveryDay, First: context.season.first, Last: context.season.last}
	for _, note := range append(notes, footnote{days: context.days, hasDays: context.hasDays}) {
		if note.hasDays {
			service = intersectServices(service, note.days.service)
		}
		if note.days.mentionsHolidays {
			m.warn(
				sourcePosition{file: m.sheet.label},
				"Wicket does not know the public holidays; "+
					"add their dates to the days, as in \"Mon-Fri except 2027-05-01\"",
			)
		}
	}
	daysText := formatDays(service)
	if daysText == "" {
		m.fail(position, "the trip's days and notes leave no day to run on; correct them")
		return 0, false
	}
	serviceIndex, err := m.findOrAddService(daysText)
	if err != nil {
		m.fail(position, "%v", err)
	}
	return serviceIndex, err == nil
}

// applyDaysCell updates x with the heading of one trip's days.
func (x *matrixContext) applyDaysCell(c gridCell) error {
	if parsed := parseTitle(c.text); parsed.hasDays && !parsed.isUnclear && !dateRangePattern.MatchString(c.text) {
		x.applyTitle(c, c.text)
		return nil
	}
	text := c.text
	if c.isNumeric {
		formatted, err := c.formatDays()
		if err != nil {
			return err
		}
		text = formatted
	}
	service, err := parseDays(text)
	x.days = dayHeading{service: service}
	x.hasDays = true
	return err
}

// buildCalls returns the calls of trip. Consecutive times at one stop are its arrival and its departure.
func (m *matrixReader) buildCalls(trip *matrixTrip) []listedCall {
	var calls []listedCall
	for _, t := range trip.times {
		stopIndex := m.findOrAddStop(m.sheet.locate(t.stop.cell), t.stop.name, "")
		if len(calls) == 0 || calls[len(calls)-1].stopIndex != stopIndex {
			calls = append(calls, listedCall{position: m.sheet.locate(t.cell), stopIndex: stopIndex, arrives: t.value})
		}
		call := &calls[len(calls)-1]
		call.departs = t.value
		notes, _ := m.legend.resolve(t.mark) // resolveTripNotes has checked it.
		for _, note := range notes {
			call.noPickup = call.noPickup || note.noPickup
			call.noDropOff = call.noDropOff || note.noDropOff
		}
	}
	return calls
}

// addDistinctTrip adds trip to m.trips, unless it repeats one that has its name, carrier, stops and start.
func (m *matrixReader) addDistinctTrip(position sourcePosition, trip *sheetTrip) {
	parts := []string{trip.carrier}
	for _, call := range trip.calls {
		parts = append(parts, string(m.timetable.Stops[call.stopIndex].ID))
	}
	trip.run = fmt.Sprint(trip.calls[0].departs, " ", station.NewDigest(parts...))
	trip.firstRow = position.row
	variants := m.tripVariants[trip.key()]
	if slices.ContainsFunc(
		variants,
		func(variant *sheetTrip) bool { return variant.serviceIndex == trip.serviceIndex },
	) {
		m.warn(position, "trip %s is listed twice; the repeat is left out", trip.name)
		return
	}
	if m.checkNewVariant(position, trip, variants) {
		m.tripVariants[trip.key()] = append(variants, trip)
		m.trips = append(m.trips, trip)
	}
}

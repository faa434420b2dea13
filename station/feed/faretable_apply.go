package feed

import (
	"slices"
	"strings"

	"wicket/station"
	"wicket/station/timetable"
)

// The priorities of a fare table's rules. A trip's own fares have priority 0.
const (
	sameFileTablePriority = -1
	ownFileTablePriority  = 1 << 30
)

// fareStop is a stop as a fare table names it.
type fareStop struct {
	name     string
	position sourcePosition
}

func (f fareStop) getZone() string { return getNameZone(f.name) }

func getNameZone(name string) string { return timetable.StopZonePrefix + timetable.FoldName(name) }

// tableFare is the fare between two stops on any trip.
type tableFare struct {
	position sourcePosition
	fareType fareTypeName
	from, to fareStop
	amount   station.Money
}

type tableFareKey struct {
	fareType station.FareType
	from, to string // zones
}

// tableFares collects the fares of an import's tables.
type tableFares struct {
	fares   []tableFare
	indexes map[tableFareKey]int // in fares
}

// addTableFare adds fare, or records an error if its ride has another.
func (p *parser) addTableFare(fare tableFare) {
	key := tableFareKey{fareType: fare.fareType.id, from: fare.from.getZone(), to: fare.to.getZone()}
	index, isRepeated := p.tableFares.indexes[key]
	if !isRepeated {
		p.tableFares.indexes[key] = len(p.tableFares.fares)
		p.tableFares.fares = append(p.tableFares.fares, fare)
	} else if first := p.tableFares.fares[index]; first.amount != fare.amount {
		p.fail(fare.position, "%s gives %s to %s another fare; remove one of the two",
			p.formatPosition(first.position), fare.from.name, fare.to.name)
	}
}

// readFareRow adds a row of a list that has only stops and fares to s.tableFares.
func (s *sheetParser) readFareRow(row *sheetRow) {
	if !s.requireValues(row, fromColumn, toColumn) {
		return
	}
	fare := tableFare{
		position: row.getCellPosition(fareColumn),
		from:     fareStop{name: parseName(row.values[fromColumn]), position: row.getCellPosition(fromColumn)},
		to:       fareStop{name: parseName(row.values[toColumn]), position: row.getCellPosition(toColumn)},
	}
	addAmount := func(fareType fareTypeName, position sourcePosition, cellIndex int) {
		if cellIndex >= len(row.cells) || isBlank(row.cells[cellIndex].text) {
			return
		}
		if amount, ok := s.parseTableAmount(position, row.cells[cellIndex], s.HasMinorUnitFares); ok {
			fare.fareType = fareType
			fare.amount = amount
			s.addTableFare(fare)
		}
	}
	addAmount(fareTypeName{}, fare.position, row.header.cellNumbers[fareColumn]-1)
	for _, column := range row.header.typeColumns {
		addAmount(column.fareType, row.position.withColumn(column.heading), column.cellIndex)
	}
}

// applyTableFares moves p.tableFares into the timetable, in place of the table that it has for the same fare types.
// A fare applies in both directions, unless the other has its own.
func (p *parser) applyTableFares(priority int) {
	table := p.tableFares
	p.tableFares = tableFares{indexes: map[tableFareKey]int{}}
	if len(table.fares) == 0 || p.hasErrors() {
		return
	}
	isReplaced := map[station.FareType]bool{}
	for _, fare := range table.fares {
		rules := getFareRules(p.timetable, fare.fareType)
		if !isReplaced[fare.fareType.id] {
			isReplaced[fare.fareType.id] = true
			*rules = slices.DeleteFunc(slices.Clone(*rules), isTableRule)
		}
		rule := timetable.FareRule{
			From:     fare.from.getZone(),
			To:       fare.to.getZone(),
			Price:    fare.amount,
			Priority: priority,
		}
		*rules = append(*rules, rule)
		if _, hasReverse := table.indexes[tableFareKey{fare.fareType.id, rule.To, rule.From}]; !hasReverse {
			rule.From, rule.To = rule.To, rule.From
			*rules = append(*rules, rule)
		}
	}
	p.reportTableFares(table.fares, assignNameZones(p.timetable))
}

func isTableRule(rule timetable.FareRule) bool { return isNameZone(rule.From) }

func isNameZone(zone string) bool { return strings.HasPrefix(zone, timetable.StopZonePrefix) }

// assignNameZones gives each stop of schedule the zone of its name, ID or code, or else of its station's,
// that a table rule uses. It returns the zones that it assigned.
func assignNameZones(schedule *timetable.Timetable) map[string]bool {
	isUsed := map[string]bool{}
	ruleLists := [][]timetable.FareRule{schedule.Fares}
	for _, fares := range schedule.TypeFares {
		ruleLists = append(ruleLists, fares.Rules)
	}
	for _, rules := range ruleLists {
		for _, rule := range rules {
			isUsed[rule.From] = true
			isUsed[rule.To] = true
		}
	}
	stopsByID := map[station.StopID]timetable.Stop{}
	for _, stop := range schedule.Stops {
		stopsByID[stop.ID] = stop
	}
	isAssigned := map[string]bool{}
	schedule.Stops = slices.Clone(schedule.Stops)
	for index := range schedule.Stops {
		stop := &schedule.Stops[index]
		stop.FareZones = slices.DeleteFunc(slices.Clone(stop.FareZones), isNameZone)
		parent := stopsByID[stop.Parent]
		names := []string{stop.Name, string(stop.ID), stop.Code, parent.Name, string(parent.ID), parent.Code}
		for _, name := range names {
			if zone := getNameZone(name); name != "" && isUsed[zone] {
				stop.FareZones = append(stop.FareZones, zone)
				isAssigned[zone] = true
				break
			}
		}
	}
	return isAssigned
}

// reportTableFares names the stops of fares that the timetable lacks, and the range of the amounts.
func (p *parser) reportTableFares(fares []tableFare, isAssigned map[string]bool) {
	var unknownStops []fareStop
	var unknownNames []string
	isListed := map[string]bool{}
	lowest := fares[0].amount
	highest := fares[0].amount
	isAnyUsed := false
	for _, fare := range fares {
		lowest = min(lowest, fare.amount)
		highest = max(highest, fare.amount)
		isAnyUsed = isAnyUsed || isAssigned[fare.from.getZone()] && isAssigned[fare.to.getZone()]
		for _, stop := range []fareStop{fare.from, fare.to} {
			if !isAssigned[stop.getZone()] && !isListed[stop.getZone()] {
				isListed[stop.getZone()] = true
				unknownStops = append(unknownStops, stop)
				unknownNames = append(unknownNames, stop.name)
			}
		}
	}
	switch {
	case !isAnyUsed:
		p.fail(
			unknownStops[0].position,
			"no fare is between two stops of the timetable, which lacks %s; spell the stops alike",
			strings.Join(unknownNames, ", "),
		)
	case len(unknownStops) > 0:
		p.warn(unknownStops[0].position,
			"the timetable lacks these stops, so their fares are not used: %s", strings.Join(unknownNames, ", "))
	}
	p.notes = append(p.notes, p.Language.T("Fares in the table: %s to %s %s",
		p.Currency.Format(lowest), p.Currency.Format(highest), p.Currency.Code))
	if !p.HasMinorUnitFares && looksLikeMinorUnits(fares, p.Currency) {
		p.warn(
			sourcePosition{file: fares[0].position.file},
			"the fares are whole numbers from %s up; if they are in cents or pence, add --minor-units",
			p.Currency.Format(lowest),
		)
	}
}

// looksLikeMinorUnits reports whether all of fares are whole numbers that are high for a bus in currency.
func looksLikeMinorUnits(fares []tableFare, currency station.Currency) bool {
	const unit, minSuspectFare = 100, 50 * 100
	hasLargeUnit := slices.Contains([]string{"GBP", "EUR", "USD", "CAD", "AUD", "NZD", "CHF"}, currency.Code)
	return hasLargeUnit && !slices.ContainsFunc(fares, func(fare tableFare) bool {
		return fare.amount%unit != 0 || fare.amount < minSuspectFare
	})
}

// keepReplacedTable copies the table rules of Options.ReplacedTimetable into a timetable that has no fares.
func (p *parser) keepReplacedTable() {
	replaced := p.ReplacedTimetable
	if replaced == nil || len(p.timetable.Fares) > 0 || !slices.ContainsFunc(replaced.Fares, isTableRule) {
		return
	}
	copyTableRules := func(fareType fareTypeName, rules []timetable.FareRule) {
		for _, rule := range rules {
			if isTableRule(rule) {
				addFareRule(p.timetable, fareType, rule)
			}
		}
	}
	copyTableRules(fareTypeName{}, replaced.Fares)
	for _, fares := range replaced.TypeFares {
		copyTableRules(fareTypeName{id: fares.FareType, name: fares.Name}, fares.Rules)
	}
	assignNameZones(p.timetable)
	p.notes = append(p.notes, p.Language.T("The file has no fares, so the source keeps its fare table."))
}

// adoptReplacedTimetable makes the timetable a copy of Options.ReplacedTimetable, for a file that has only fares.
// If there is none, it records an error.
func (p *parser) adoptReplacedTimetable(fileName string) {
	if p.ReplacedTimetable == nil || len(p.ReplacedTimetable.Trips) == 0 {
		p.fail(sourcePosition{file: fileName},
			"it has fares but no trips, and this source has no timetable yet; import both, as in "+
				"`wicket import TIMETABLE --fares %s`", fileName)
		return
	}
	adopted := *p.ReplacedTimetable
	adopted.TypeFares = slices.Clone(adopted.TypeFares)
	*p.timetable = adopted
	p.notes = append(p.notes, p.Language.T("The file has only fares, so the source keeps its trips."))
}

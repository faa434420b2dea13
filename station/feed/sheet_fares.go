package feed

import (
	"regexp"
	"slices"
	"strings"

	"wicket/station"
	"wicket/station/timetable"
)

// typeHeadingPrefix begins the heading of a column with the fares of the type whose ID follows. An export uses it.
const typeHeadingPrefix = "fare:"

var (
	// passengerKindPattern matches a kind of passenger who has a fare of their own.
	passengerKindPattern = regexp.MustCompile(
		`(?i)\b(?:child(?:ren)?|half|student|senior|youth|concession|reduced` +
			`|disabled|infant|pensioner|military|veteran)s?\b` +
			`|儿童|兒童|半价|半價|半票|学生|學生|老年人?|老人|军人|残疾人?|优待|优惠`,
	)
	// fareWordPattern matches the words that may accompany a kind of passenger in a heading.
	fareWordPattern = regexp.MustCompile(`(?i)fares?|prices?|tickets?|single|'s|票|价|價|格|元|[^\pL]`)

	halfFareKinds = []string{"child", "children", "half", "儿童", "兒童", "半价", "半價", "半票"}
)

// fareTypeName is a fare type as a spreadsheet names it. The zero value is the full fare.
type fareTypeName struct {
	id   station.FareType
	name string
}

// findPassengerKind returns the fare type of the first kind of passenger that text mentions.
func findPassengerKind(text string) (fareTypeName, bool) {
	name := passengerKindPattern.FindString(text)
	if slices.Contains(halfFareKinds, strings.ToLower(name)) {
		return fareTypeName{id: station.FareHalf, name: name}, true
	}
	id, err := station.ParseID[station.FareType](strings.TrimSuffix(strings.ToLower(name), "s"))
	return fareTypeName{id: id, name: name}, err == nil
}

// parseTypeHeading parses a heading such as "Child", "Student fare (EUR)", "学生票价" or "fare: staff".
func parseTypeHeading(heading string) (fareTypeName, bool) {
	heading = station.NormalizeWidth(heading)
	if len(heading) > len(typeHeadingPrefix) && strings.EqualFold(heading[:len(typeHeadingPrefix)], typeHeadingPrefix) {
		name := strings.TrimSpace(heading[len(typeHeadingPrefix):])
		id, err := station.ParseID[station.FareType](name)
		return fareTypeName{id: id, name: name}, err == nil && id != station.FareFull
	}
	fareType, found := findPassengerKind(heading)
	if !found {
		return fareTypeName{}, false
	}
	remainder := annotationPattern.ReplaceAllString(strings.Replace(heading, fareType.name, "", 1), "")
	return fareType, fareWordPattern.ReplaceAllString(remainder, "") == ""
}

// typeColumn is a column with the fares of a type other than the full fare.
type typeColumn struct {
	fareType  fareTypeName
	cellIndex int
	heading   string
}

// typeFare is one amount of a typeColumn.
type typeFare struct {
	fareType fareTypeName
	amount   station.Money
}

// rowFares are the fares in a row of a list.
type rowFares struct {
	fare      station.Money
	hasFare   bool
	typeFares []typeFare
}

// parseRowFares parses the fare cells of row, and records any error.
func (s *sheetParser) parseRowFares(row *sheetRow) rowFares {
	fares := rowFares{
		fare:    s.parseOptionalValue(row, fareColumn, 0, s.parseFare),
		hasFare: !isBlank(row.values[fareColumn]),
	}
	for _, column := range row.header.typeColumns {
		if column.cellIndex >= len(row.cells) || isBlank(row.cells[column.cellIndex].text) {
			continue
		}
		if amount, ok := s.parseFareCell(row.position.withColumn(column.heading), row.cells[column.cellIndex]); ok {
			fares.typeFares = append(fares.typeFares, typeFare{fareType: column.fareType, amount: amount})
		}
	}
	return fares
}

// parseFareCell parses the amount in c. If that is invalid, it records an error and reports false.
func (s *sheetParser) parseFareCell(position sourcePosition, c cell) (amount station.Money, ok bool) {
	text, err := s.convertCell(position, c, fareColumn)
	if err == nil {
		amount, err = s.parseFare(text)
	}
	if err != nil {
		s.fail(position, "%v", err)
	}
	return amount, err == nil
}

// getFareRules returns the list in schedule that has the rules of fareType, which it adds if it is new.
// The pointer is valid until the next call.
func getFareRules(schedule *timetable.Timetable, fareType fareTypeName) *[]timetable.FareRule {
	if fareType.id == "" {
		return &schedule.Fares
	}
	index := slices.IndexFunc(
		schedule.TypeFares,
		func(fares timetable.TypeFares) bool { return fares.FareType == fareType.id },
	)
	if index < 0 {
		index = len(schedule.TypeFares)
		schedule.TypeFares = append(schedule.TypeFares,
			timetable.TypeFares{FareType: fareType.id, Name: sanitizeName(fareType.name)})
	}
	return &schedule.TypeFares[index].Rules
}

func addFareRule(schedule *timetable.Timetable, fareType fareTypeName, rule timetable.FareRule) {
	rules := getFareRules(schedule, fareType)
	*rules = append(*rules, rule)
}

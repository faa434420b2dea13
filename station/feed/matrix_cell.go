package feed

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"wicket/station"
	"wicket/station/timetable"
)

// attribute is what a heading row of a matrix says about each trip.
type attribute int

const (
	noAttribute attribute = iota
	nameAttribute
	daysAttribute
	notesAttribute
	periodAttribute // AM or PM
	seatsAttribute
	carrierAttribute
	gateAttribute
	routeAttribute
	unusedAttribute // such as the vehicle or the driver
	stopAttribute   // the heading of the stops' names, beside which any other attribute may stand
	attributeCount
)

var (
	attributesByColumn = map[column]attribute{
		tripColumn:     nameAttribute,
		daysColumn:     daysAttribute,
		seatsColumn:    seatsAttribute,
		carrierColumn:  carrierAttribute,
		gateColumn:     gateAttribute,
		routeColumn:    routeAttribute,
		stopColumn:     stopAttribute,
		stopNameColumn: stopAttribute,
		fareColumn:     unusedAttribute,
		sequenceColumn: unusedAttribute,
		runColumn:      nameAttribute,
	}
	// attributesByLabel has the labels that are not the heading of a list's column, as their lower-case letters.
	attributesByLabel = indexLabels(map[attribute]string{
		nameAttribute: "bus busno busnumber coach coachno journey journeyno " +
			"servicenumber services trips train trainno " +
			"fahrt fahrtnummer fahrtnr kurs kursnummer zugnummer course corsa viaje expedición rit ritnummer 便名",
		daysAttribute: "daysofoperation dayofoperation operates frequency verkehrstage jours días giorni dias dagen",
		notesAttribute: "note notes code codes footnote footnotes remark remarks restrictions servicerestrictions " +
			"verkehrshinweis verkehrshinweise hinweis hinweise anmerkung anmerkungen " +
			"verkehrsbeschränkung renvoi renvois " +
			"notas observaciones uwagi 备注 備註 注",
		gateAttribute:  "platformno bayno gateno standno steig bussteig gleis quai andén perron",
		routeAttribute: "routeno routenumber lineno linenumber linie ligne línea linea linha lijn linia",
		unusedAttribute: "km kms distance miles mileage no nr stopcode atco atcocode naptan " +
			"zone farezone stage vehicle " +
			"vehicletype bustype driver 里程 公里 距离 车型 车牌 车牌号 驾驶员 司机",
		stopAttribute: "stops stations busstop busstops location place timingpoint timingpoints " +
			"haltestelle haltestellen " +
			"arrêt arrêts parada paradas fermata fermate paragem halte haltes przystanek 停留所",
	})

	arrivalMarkerPattern   = regexp.MustCompile(`(?i)^(?:` + arrivalMarkers + `|a|p)\.?$`)
	departureMarkerPattern = regexp.MustCompile(`(?i)^(?:` + departureMarkers + `|d|v|o)\.?$`)
	// markerSuffixPattern and markerPrefixPattern match a stop's name with a marker, and capture both.
	markerSuffixPattern = regexp.MustCompile(`(?i)^(?P<name>.+?)(?:[\s,:-]+|\s*\()(?P<marker>` + anyMarker + `)\.?\)?$`)
	markerPrefixPattern = regexp.MustCompile(
		`(?i)^(?P<marker>arr|arrives?|ar|dep|departs?|leaves?|lv)[.:]?\s+(?P<name>.+)$`,
	)

	bracketReplacer = strings.NewReplacer("（", "(", "）", ")")

	// skipPattern matches the symbols that say that a trip does not call at a stop.
	skipPattern = regexp.MustCompile(`^[-–—―－_/.…·|│┃¦↓↑→⇣<>~≀\s]*$`)
	// markedTimePattern splits a cell into a mark, a time and another mark.
	markedTimePattern = regexp.MustCompile(
		`^(\D{0,4}?)\s*(\d{1,2}[:.,h]\d\d(?:\s*[aApP]\.?[mM]\.?)?|\d{4})\s*(\(\d\)|\D{0,8})$`,
	)
	dottedTimePattern = regexp.MustCompile(`^\d\d?[.,]\d\d$`)
	periodPattern     = regexp.MustCompile(`(?i)^(?:([ap])\.?m\.?|(上午|下午))$`)
)

const (
	arrivalMarkers   = `arr|ar|arrives?|arrival|an|ank|ankunft|arrivée|llegada|arrivo|aank|到|到达|着`
	departureMarkers = `dep|departs?|departure|lv|leaves?|ab|abf|abfahrt|départ|dép|salida|partenza|vertrek|发|开|发车|発`
	anyMarker        = arrivalMarkers + "|" + departureMarkers
)

func indexLabels(labels map[attribute]string) map[string]attribute {
	attributes := map[string]attribute{}
	for kind, words := range labels {
		for label := range strings.FieldsSeq(words) {
			attributes[label] = kind
		}
	}
	return attributes
}

// findAttribute returns the attribute that label names, or noAttribute.
func findAttribute(label string) attribute {
	if hasDigit(label) { // "Line 5" and "Stand 2" are values.
		return noAttribute
	}
	letters := extractLetters(annotationPattern.ReplaceAllString(station.NormalizeWidth(label), ""), unicode.Letter)
	if kind, found := attributesByLabel[letters]; found {
		return kind
	}
	if col, found := findColumn(label); found {
		return attributesByColumn[col]
	}
	return noAttribute
}

// callSide says which of a call's times a row has.
type callSide int

const (
	bothSides callSide = iota
	arrivalSide
	departureSide
)

// parseMarker parses text such as "arr" or "ab". It returns bothSides for any other text.
func parseMarker(text string) callSide {
	switch {
	case arrivalMarkerPattern.MatchString(text):
		return arrivalSide
	case departureMarkerPattern.MatchString(text):
		return departureSide
	default:
		return bothSides
	}
}

// splitMarker separates a label such as "East (arr)" or "Leave East" into the stop's name and its side.
func splitMarker(label string) (name string, side callSide) {
	label = normalizeName(label)
	for _, pattern := range []*regexp.Regexp{markerSuffixPattern, markerPrefixPattern} {
		match := pattern.FindStringSubmatch(bracketReplacer.Replace(label))
		// "Hoi An" and "Long An" are names, so these markers count only in lower case.
		if match != nil && match[pattern.SubexpIndex("marker")] != "An" &&
			match[pattern.SubexpIndex("marker")] != "AN" {
			return match[pattern.SubexpIndex("name")], parseMarker(match[pattern.SubexpIndex("marker")])
		}
	}
	return label, bothSides
}

func isSkipped(c gridCell) bool { return skipPattern.MatchString(c.text) }

// isStopName reports whether c could be the name of a stop.
func isStopName(c gridCell) bool {
	_, err := strconv.ParseFloat(c.text, 64)
	isNumber := err == nil && hasDigit(c.text)
	return hasLetter(c.text) && parseMarker(c.text) == bothSides && !c.isTime && !isNumber || isSingleLetter(c.text)
}

func isSingleLetter(text string) bool { return len(text) == 1 && text >= "A" && text <= "Z" }

// markedTime is the content of a matrix's time cell.
type markedTime struct {
	value     timetable.Seconds
	mark      string // a footnote's, or empty
	hasPeriod bool   // it says AM or PM
}

// parseMarkedTime parses a time that may have a footnote's mark, such as 8:05, 0.17 or 8:05*.
func parseMarkedTime(c cell) (markedTime, error) {
	text := station.NormalizeWidth(c.text)
	if c.isNumeric {
		formatted, err := c.formatTime()
		if err != nil {
			return markedTime{}, err
		}
		text = formatted
	}
	var result markedTime
	match := markedTimePattern.FindStringSubmatch(text)
	// A letter before four digits is a trip's name, as in K1020.
	if match != nil && (match[1] == "" || !station.IsAllDigits(match[2])) {
		_, err := parseClockTime(text)
		if mark := match[1] + match[3]; err != nil || len(mark) == 1 {
			text = match[2]
			result.mark = strings.Trim(mark, "()[] ")
		}
	}
	if dottedTimePattern.MatchString(text) {
		text = text[:len(text)-len(".00")] + ":" + text[len(text)-len("00"):]
	}
	var err error
	result.value, err = parseClockTime(text)
	result.hasPeriod = strings.ContainsAny(strings.ToLower(text+c.text), "m午晨上")
	return result, err
}

func isTime(c gridCell) bool { return c.isTime }

// isExplicitTime reports whether c is a time that cannot be a trip's number.
func isExplicitTime(c gridCell) bool {
	return isTime(c) && (c.format.hasTime || strings.ContainsAny(station.NormalizeWidth(c.text), ":.,h时点時mM"))
}

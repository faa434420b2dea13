package feed

import (
	"regexp"
	"strings"
	"time"

	"wicket/station"
	"wicket/station/timetable"
)

const (
	// maxExceptRangeDays limits one range of dates after "except".
	maxExceptRangeDays = 366
	// maxRemovedDates is the number of dates after "except" above which no further date or range is accepted.
	maxRemovedDates = 10 * maxExceptRangeDays

	// dateExpression matches a date in lower case, and captures it without its suffixes.
	dateExpression = `(\d{4}[-/.年]\d\d?[-/.月]\d\d?` + // year first
		`|\d\d?[-/. ](?:\d\d?|[a-z]{3,9})[-/. ]\d{4}` + // year last
		`|[a-z]{3,9} \d\d?,? \d{4})` + // month name first
		`日?(?:[ t]0?0:00(?::00)?)?`
)

var (
	// dateRangePattern matches a date or a range. Its groups are the first date and, for a range, the last.
	dateRangePattern = regexp.MustCompile(dateExpression + `(?:\s*(?:\.\.|~|-|–|to|至|到)\s*` + dateExpression + `)?`)
	exceptPattern    = regexp.MustCompile(`except|excluding|\bnot\b|außer|\bsauf\b|除`)
	// untilPattern and fromPattern match one end of a season, and capture its date. The second group of fromPattern
	// is the other end, if it has one.
	untilPattern = regexp.MustCompile(`(?:\b(?:until|till|up to)\s*|截至|截止)` + dateExpression)
	fromPattern  = regexp.MustCompile(`(?:\b(?:from|starting)\s*|[自从])` + dateRangePattern.String() + `起?`)

	// dateSeparatorReplacer converts the separators of a date to those of dateLayouts.
	dateSeparatorReplacer = strings.NewReplacer("/", "-", ".", "-", ", ", "-", " ", "-", "年", "-", "月", "-")
	dateLayouts           = []string{
		"2006-1-2", "2-1-2006", "1-2-2006", "2-Jan-2006", "2-January-2006", "Jan-2-2006", "January-2-2006",
	}
)

// dateSpan is a single date or an inclusive range of dates.
type dateSpan struct {
	first, last station.Date
	isRange     bool
}

// dayList is the part of a days cell before or after "except".
type dayList struct {
	weekdays timetable.Weekdays
	spans    []dateSpan
}

func (l dayList) isEmpty() bool { return l.weekdays == 0 && len(l.spans) == 0 }

// parseDays parses a days cell: weekdays, dates and at most one range of dates, optionally followed by "except"
// and the days to remove. Empty text means every day.
func parseDays(text string) (timetable.Service, error) {
	parts := exceptPattern.Split(strings.ToLower(station.NormalizeWidth(text)), 2)
	service, ok := parseIncludedDays(parts[0])
	if ok && len(parts) > 1 {
		ok = removeExceptedDays(&service, parts[1])
	}
	if !ok {
		return timetable.Service{}, station.Errorf(station.CodeInvalid,
			"%q does not name days, or could mean two things; "+
				"write daily, Mon-Fri, 1,3,5, 2027-02-01 or 2027-02-01..2027-02-28, and perhaps except 2027-02-06",
			truncateText(text, station.MaxNameLength))
	}
	normalizeDates(&service)
	return service, nil
}

// parseIncludedDays parses the text before "except". Without weekdays, the service runs on every day of the week,
// unless text has only single dates.
func parseIncludedDays(text string) (service timetable.Service, ok bool) {
	text, ok = extractSeason(text, &service)
	if !ok {
		return timetable.Service{}, false
	}
	days, ok := parseDayList(text)
	if !ok {
		return timetable.Service{}, false
	}
	hasRange := service.First != 0 || service.Last != 0
	for _, span := range days.spans {
		switch {
		case !span.isRange:
			service.Added = append(service.Added, span.first)
		case hasRange:
			return timetable.Service{}, false
		default:
			hasRange = true
			service.First = span.first
			service.Last = span.last
		}
	}
	service.Weekdays = days.weekdays
	if days.weekdays == 0 && (hasRange || len(days.spans) == 0) {
		service.Weekdays = timetable.EveryDay
	}
	return service, true
}

// extractSeason sets service.First and service.Last from the words "from" and "until" in text, and returns the rest.
func extractSeason(text string, service *timetable.Service) (remainder string, ok bool) {
	if match := untilPattern.FindStringSubmatch(text); match != nil {
		service.Last, ok = parseUnambiguousDate(match[1])
		if !ok {
			return "", false
		}
		text = strings.Replace(text, match[0], " ", 1)
	}
	if match := fromPattern.FindStringSubmatch(text); match != nil {
		span, isValid := parseDateSpan(match[1], match[2])
		if !isValid || span.isRange && service.Last != 0 {
			return "", false
		}
		service.First = span.first
		if span.isRange {
			service.Last = span.last
		}
		text = strings.Replace(text, match[0], " ", 1)
	}
	return text, service.Last == 0 || service.First <= service.Last
}

// removeExceptedDays removes the days in text, which follows "except", from service.
// It reports false if text is invalid, is empty or exceeds a limit.
func removeExceptedDays(service *timetable.Service, text string) bool {
	days, ok := parseDayList(text)
	if !ok || days.isEmpty() {
		return false
	}
	service.Weekdays &^= days.weekdays
	for _, span := range days.spans {
		if span.last > span.first.Add(maxExceptRangeDays) || len(service.Removed) > maxRemovedDates {
			return false
		}
		for date := span.first; date <= span.last; date = date.Add(1) {
			service.Removed = append(service.Removed, date)
		}
	}
	return true
}

// parseDayList extracts the dates and ranges from text, and parses the remainder as weekdays.
func parseDayList(text string) (days dayList, ok bool) {
	for _, match := range dateRangePattern.FindAllStringSubmatch(text, -1) {
		span, ok := parseDateSpan(match[1], match[2])
		if !ok {
			return dayList{}, false
		}
		days.spans = append(days.spans, span)
	}
	days.weekdays, ok = parseWeekdays(strings.TrimSpace(dateRangePattern.ReplaceAllString(text, " ")))
	return days, ok
}

// parseDateSpan parses a range, or a single date if lastText is empty.
func parseDateSpan(firstText, lastText string) (dateSpan, bool) {
	first, ok := parseUnambiguousDate(firstText)
	if !ok {
		return dateSpan{}, false
	}
	if lastText == "" {
		return dateSpan{first: first, last: first}, true
	}
	last, ok := parseUnambiguousDate(lastText)
	return dateSpan{first: first, last: last, isRange: true}, ok && first <= last
}

// parseUnambiguousDate reports false if text matches none of dateLayouts,
// or if two layouts give different dates, as they do for 1/2/2027.
func parseUnambiguousDate(text string) (date station.Date, ok bool) {
	text = dateSeparatorReplacer.Replace(text)
	for _, layout := range dateLayouts {
		midnight, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		candidate := station.NewDate(midnight)
		if date != 0 && date != candidate {
			return 0, false
		}
		date = candidate
	}
	return date, date != 0
}

// formatDays is the inverse of parseDays. It returns an empty string for a service that never runs.
func formatDays(service timetable.Service) string {
	var words []string
	hasRegularDays := service.Weekdays != 0 && (service.Last == 0 || service.First <= service.Last)
	if hasRegularDays {
		words = append(words, formatWeekdays(service.Weekdays))
		switch {
		case service.First != 0 && service.Last != 0:
			words = append(words, service.First.String()+".."+service.Last.String())
		case service.First != 0:
			words = append(words, "from", service.First.String())
		case service.Last != 0:
			words = append(words, "until", service.Last.String())
		}
	}
	for _, date := range service.Added {
		words = append(words, date.String())
	}
	if hasRegularDays && len(service.Removed) > 0 {
		words = append(words, "except")
		for _, date := range service.Removed {
			words = append(words, date.String())
		}
	}
	return strings.Join(words, " ")
}

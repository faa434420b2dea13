package feed

import (
	"regexp"
	"slices"
	"strings"

	"wicket/station"
	"wicket/station/timetable"
)

var (
	// holidayPattern matches a mention of public holidays, whose dates Wicket does not know.
	holidayPattern = regexp.MustCompile(
		`[-,(&/ ]*(?:\b(?:and|except|excluding|not|including|on|und|außer|et|sauf|y|e|en)\s+|[及和除])*` +
			`(?:(?:public |bank )?holidays?|feiertag(?:en?|s)?|(?:jours )?fériés` +
			`|festiv(?:os|i)|feriados|feestdagen|(?:法定)?节假日)(?:除外)?\)?`,
	)
	// dayWordPattern matches a word that says on which days buses run.
	dayWordPattern = regexp.MustCompile(
		`\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|week|school|holi)days?|weekends?|daily` +
			`|mon|tue|wed|thu|fri|term.?time|school (?:days|term)` +
			`|(?:mon|diens|donners|frei|sams|sonn|schul|werk)tag\pL*|mittwochs?|sonn` +
			`|(?:lun|mar|mercre|jeu|vendre|same)dis?|dimanches?|scolaires?` +
			`|lunes|viernes|domingos?|laborables|feriali)\b` +
			`|sábado|ferien|[周週][一二三四五六日末]|星期|工作日|平日|曜|双休|假日|[单双]日|每[天日]|天天`,
	)
	// titleWordPattern matches a word of a title.
	titleWordPattern = regexp.MustCompile(`[^\s,:;()\[\]|·]+`)
	// validityPattern matches the words of a title that introduce its dates.
	validityPattern = regexp.MustCompile(
		`\b(?:valid|effective|from|until|till|commencing|starting|gültig|valable)\b|起|执行|有效`,
	)
	// endWordPattern matches the end of the text before a last date.
	endWordPattern = regexp.MustCompile(`(?:\b(?:until|till|to|through|bis)|jusqu'au|[至到])[\s:]*(?:\pL+day,? )?$`)
	// ordinalPattern matches the day of a date such as 1st February.
	ordinalPattern = regexp.MustCompile(`\b(\d\d?)(?:st|nd|rd|th)\b`)
	// datedPhrasePattern matches a date with the words that belong to it, such as "from Monday".
	datedPhrasePattern = regexp.MustCompile(`(?:\b(?:from|until|till)\s+)?(?:\b\pL+day,? )?` + dateExpression)
	// negationPattern matches the words that could reverse the meaning of the days beside them.
	negationPattern = regexp.MustCompile(`\b(?:no|not|except|kein|nicht|pas|school|holidays?)\b|停|不`)
)

// dayHeading is the meaning of a heading, a title or a footnote that names days.
type dayHeading struct {
	service          timetable.Service
	isException      bool // it only removes days, as "not Wed" does
	mentionsHolidays bool
}

// parseDayHeading parses text that names days in words or as dates. It is stricter than parseDays, whose text is
// known to be days.
func parseDayHeading(text string) (heading dayHeading, ok bool) {
	text = strings.ToLower(station.NormalizeWidth(text))
	days := strings.TrimSpace(holidayPattern.ReplaceAllString(text, ""))
	service, err := parseDays(days)
	if err != nil || !dateRangePattern.MatchString(days) && !isWeekdayPhrase(days) {
		return dayHeading{}, false
	}
	exceptRange := exceptPattern.FindStringIndex(days)
	return dayHeading{
		service:          service,
		isException:      exceptRange != nil && exceptRange[0] == 0,
		mentionsHolidays: holidayPattern.MatchString(text),
	}, true
}

// isWeekdayPhrase reports whether text, which parseDays accepts, is unlikely to be a mark, a number or a name.
func isWeekdayPhrase(text string) bool {
	const maxMarkLetters, maxAbbreviationLetters = 2, 4
	words := latinWordPattern.FindAllString(text, 2)
	switch {
	case hasDigit(text):
		return false
	case dayWordPattern.MatchString(text):
		return true
	case len(words) == 0:
		return false
	case len(words) == 1 && len(text) <= maxAbbreviationLetters: // In another language, it could be "Mar" or "Don".
		weekdays, _ := parseWeekdayNotation(text)
		return weekdays != 0 && len(text) > maxMarkLetters
	default:
		weekdays, _ := parseWeekdays(exceptPattern.ReplaceAllString(text, " "))
		return weekdays != 0
	}
}

// title is the meaning of a row of text above a table.
type title struct {
	days    dayHeading
	hasDays bool
	season  dateSpan // first or last is zero if it has no limit
	// isUnclear says that it mentions days in a way that cannot be read.
	isUnclear bool
}

// parseTitle finds the days and the season in text such as "Line 5, Mondays to Fridays, from 1 June 2027".
func parseTitle(text string) title {
	if days, ok := parseDayHeading(
		text,
	); ok && len(days.service.Added) == 0 &&
		days.service.First+days.service.Last == 0 {
		return title{days: days, hasDays: true}
	}
	text = ordinalPattern.ReplaceAllString(
		strings.ToLower(station.NormalizeWidth(truncateText(text, maxArgumentLength))),
		"$1",
	)
	var result title
	result.season, result.isUnclear = parseSeason(text)
	text = datedPhrasePattern.ReplaceAllString(text, ";")
	if !dayWordPattern.MatchString(text) {
		return result
	}
	result.days, result.hasDays = findDayPhrase(text)
	result.isUnclear = result.isUnclear || !result.hasDays
	return result
}

// parseSeason returns the dates of a title that says when the timetable is valid, and whether they are ambiguous.
func parseSeason(text string) (season dateSpan, isAmbiguous bool) {
	matches := dateRangePattern.FindAllStringSubmatchIndex(text, -1)
	for _, match := range matches {
		lastText := ""
		if match[4] >= 0 {
			lastText = text[match[4]:match[5]]
		}
		if lastText == "" && !validityPattern.MatchString(text) {
			continue // It may be the date of printing.
		}
		span, ok := parseDateSpan(text[match[2]:match[3]], lastText)
		switch {
		case !ok:
			return dateSpan{}, true
		case span.isRange:
			season = span
		case endWordPattern.MatchString(text[:match[0]]):
			season.last = span.last
		default:
			season.first = span.first
		}
	}
	return season, false
}

// findDayPhrase parses the longest run of words in text that names days.
// It reports false if there is none, or if other words mention days too.
func findDayPhrase(text string) (dayHeading, bool) {
	const maxWords = 40
	words := titleWordPattern.FindAllStringIndex(text, maxWords)
	for length := len(words); length > 0; length-- {
		for first := range len(words) - length + 1 {
			start := words[first][0]
			end := words[first+length-1][1]
			if !dayWordPattern.MatchString(text[start:end]) {
				continue
			}
			if heading, ok := parseDayHeading(text[start:end]); ok {
				remainder := text[:start] + " " + text[end:]
				return heading, !dayWordPattern.MatchString(remainder) && !negationPattern.MatchString(remainder)
			}
		}
	}
	return dayHeading{}, false
}

// intersectServices returns the service that runs when both a and b do.
func intersectServices(a, b timetable.Service) timetable.Service {
	result := timetable.Service{
		Weekdays: a.Weekdays & b.Weekdays,
		First:    max(a.First, b.First),
		Last:     max(a.Last, b.Last),
		Removed:  slices.Concat(a.Removed, b.Removed),
	}
	if a.Last != 0 && b.Last != 0 {
		result.Last = min(a.Last, b.Last)
	}
	for _, date := range slices.Concat(a.Added, b.Added) {
		if a.RunsOn(date) && b.RunsOn(date) {
			result.Added = append(result.Added, date)
		}
	}
	normalizeDates(&result)
	return result
}

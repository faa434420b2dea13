package feed

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"wicket/station"
	"wicket/station/timetable"
)

var (
	// clockTimePattern matches a time after normalizeToken. A group name may occur in several alternatives.
	clockTimePattern = regexp.MustCompile(`^(?P<nextDay>次日|第二天)?` +
		`(?P<period>凌晨|早上|上午|中午|下午|晚上)?` +
		`(?:1899-12-3[01]t?)?` + // the epoch date, which some programs write before a time
		`(?:(?P<hours>\d{1,3})[:h时点時](?:(?P<minutes>\d\d)分?(?::(?P<seconds>\d\d)(?:\.0+)?)?)?` + // 8:05:00
		`|(?P<hours>\d\d?)\.?(?P<minutes>\d\d)` + // 0805 or 8.05
		`|(?P<hours>\d\d?)(?P<period>[ap]))` + // 8p
		`(?P<period>[ap]?)(?:\.?m\.?)?` +
		`(?:\(?\+(?P<dayOffset>\d)d?\)?)?$`)
	dayFractionPattern = regexp.MustCompile(`^0[.,]\d{3,}$`)
)

// clockTimeMatch is the submatches of clockTimePattern.
type clockTimeMatch []string

// getGroup returns the concatenated text of all groups that are named groupName.
func (m clockTimeMatch) getGroup(groupName string) string {
	text := ""
	for index, name := range clockTimePattern.SubexpNames() {
		if name == groupName {
			text += m[index]
		}
	}
	return text
}

// parseClockTime parses notations such as 8:05, 08:05:00, 0805, 8.05, 8:05 PM, 下午8:05, 25:10 and 01:10+1,
// and a fraction of a day such as 0.375.
func parseClockTime(text string) (timetable.Seconds, error) {
	token := normalizeToken(text)
	if dayFractionPattern.MatchString(token) {
		days, _ := strconv.ParseFloat(strings.Replace(token, ",", ".", 1), 64)
		return timetable.Seconds(math.Round(days*hoursPerDay*minutesPerHour)) * secondsPerMinute, nil
	}
	match := clockTimeMatch(clockTimePattern.FindStringSubmatch(token))
	if match == nil || strings.HasPrefix(token, "0.") { // 0.25 is ambiguous: 00:25, or a quarter of a day.
		return 0, newInvalidTimeError(text)
	}
	minutes := cmp.Or(match.getGroup("minutes"), "0")
	seconds := cmp.Or(match.getGroup("seconds"), "0")
	value, ok := parseTimeFields(match.getGroup("hours"), minutes, seconds)
	if !ok {
		return 0, newInvalidTimeError(text)
	}
	value, ok = applyDayPeriod(value, match.getGroup("period"))
	if !ok {
		return 0, newInvalidTimeError(text)
	}
	dayOffset, _ := strconv.Atoi(match.getGroup("dayOffset")) // 0 if the group is empty
	if match.getGroup("nextDay") != "" {
		dayOffset = 1
	}
	value += timetable.Seconds(dayOffset) * timetable.SecondsPerDay
	if value >= maxTripDays*timetable.SecondsPerDay {
		return 0, newInvalidTimeError(text)
	}
	return value, nil
}

// applyDayPeriod converts value to the 24-hour clock. period is "a" for AM, "p" for PM, or a Chinese period of
// the day. Any other period leaves value unchanged. It reports false for a morning time of 13:00 or later.
func applyDayPeriod(value timetable.Seconds, period string) (timetable.Seconds, bool) {
	const (
		noon    = halfDay
		onePM   = noon + secondsPerHour
		threeAM = 3 * secondsPerHour
	)
	var needsShift bool
	switch period {
	case "a", "凌晨", "早上", "上午":
		return value % noon, value < onePM
	case "中午": // around noon
		needsShift = value < threeAM
	case "p", "下午":
		needsShift = value < noon
	case "晚上": // evening, in which 12:00 is midnight
		needsShift = value < onePM
	}
	if needsShift {
		value += halfDay
	}
	return value, true
}

func newInvalidTimeError(text string) error {
	return station.Errorf(station.CodeInvalid,
		"%q is not a time; write it like 08:05", truncateText(text, station.MaxNameLength))
}

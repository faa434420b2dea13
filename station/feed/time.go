package feed

import (
	"strconv"
	"time"

	"wicket/station"
	"wicket/station/timetable"
)

const (
	daysPerWeek      = 7
	hoursPerDay      = 24
	minutesPerHour   = 60
	minutesPerDay    = hoursPerDay * minutesPerHour
	secondsPerMinute = 60
	secondsPerHour   = minutesPerHour * secondsPerMinute
	halfDay          = timetable.SecondsPerDay / 2

	// noTime is the value of a time that the input omits. It is less than every valid time.
	noTime timetable.Seconds = -1
)

// parseTimeFields converts decimal fields to a time. It reports false unless they form a time within maxTripDays.
func parseTimeFields(hoursText, minutesText, secondsText string) (timetable.Seconds, bool) {
	hours, err := strconv.ParseUint(hoursText, 10, 8)
	if err != nil || hours >= hoursPerDay*maxTripDays {
		return 0, false
	}
	minutes, err := strconv.ParseUint(minutesText, 10, 8)
	if err != nil || minutes >= minutesPerHour {
		return 0, false
	}
	seconds, err := strconv.ParseUint(secondsText, 10, 8)
	if err != nil || seconds >= secondsPerMinute {
		return 0, false
	}
	return timetable.Seconds(hours*secondsPerHour + minutes*secondsPerMinute + seconds), true
}

// coalesceTime returns value, or fallback if value is noTime.
func coalesceTime(value, fallback timetable.Seconds) timetable.Seconds {
	if value == noTime {
		return fallback
	}
	return value
}

// isValidTimeZone reports whether name is an IANA time zone or is empty.
func isValidTimeZone(name string) bool {
	_, err := time.LoadLocation(name)
	return err == nil && name != "Local"
}

// haveSameOffsets reports whether two valid time zones, such as America/Montreal and America/Toronto,
// have the same UTC offset in both January and July.
func haveSameOffsets(firstName, secondName string) bool {
	const (
		january station.Date = 20270115
		july    station.Date = 20270715
		noon                 = 12
	)
	first, _ := time.LoadLocation(firstName)
	second, _ := time.LoadLocation(secondName)
	isSameInstant := func(date station.Date) bool { return date.At(noon, first).Equal(date.At(noon, second)) }
	return isSameInstant(january) && isSameInstant(july)
}

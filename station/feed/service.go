package feed

import (
	"slices"

	"wicket/station"
	"wicket/station/timetable"
)

// maxOverlapDays limits the dates that subtractDates processes one by one. A longer service is truncated there.
const maxOverlapDays = 100 * 366

// normalizeDates sorts and deduplicates service.Added and service.Removed.
// It reports whether a date was in both. Such a date is kept only in Removed.
func normalizeDates(service *timetable.Service) (hadConflict bool) {
	slices.Sort(service.Added)
	slices.Sort(service.Removed)
	service.Added = slices.Compact(service.Added)
	service.Removed = slices.Compact(service.Removed)
	addedCount := len(service.Added)
	service.Added = slices.DeleteFunc(service.Added, func(date station.Date) bool {
		_, isRemoved := slices.BinarySearch(service.Removed, date)
		return isRemoved
	})
	return len(service.Added) < addedCount
}

// hasAnyDate reports whether service runs on at least one date.
func hasAnyDate(service *timetable.Service) bool { return service.HasCommonDate(service) }

// subtractDates returns a service that runs when minuend does and subtrahend does not.
// As in calendar.txt, a service with weekdays has a first and a last date.
func subtractDates(minuend, subtrahend *timetable.Service) timetable.Service {
	difference := timetable.Service{Weekdays: minuend.Weekdays, First: minuend.First, Last: minuend.Last}
	exceptions := slices.Concat(minuend.Added, minuend.Removed, subtrahend.Added, subtrahend.Removed)
	if subtrahend.First <= minuend.First && minuend.Last <= subtrahend.Last {
		difference.Weekdays &^= subtrahend.Weekdays
	} else if minuend.Weekdays&subtrahend.Weekdays != 0 {
		date := max(minuend.First, subtrahend.First)
		for count := 0; date <= min(difference.Last, subtrahend.Last); count++ {
			if count == maxOverlapDays {
				difference.Last = date
			}
			exceptions = append(exceptions, date)
			date = date.Add(1)
		}
	}
	weekly := difference
	slices.Sort(exceptions)
	for _, date := range slices.Compact(exceptions) {
		switch runs := minuend.RunsOn(date) && !subtrahend.RunsOn(date); {
		case runs && !weekly.RunsOn(date):
			difference.Added = append(difference.Added, date)
		case !runs && weekly.RunsOn(date):
			difference.Removed = append(difference.Removed, date)
		}
	}
	return difference
}

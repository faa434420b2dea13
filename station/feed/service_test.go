package feed

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wicket/station/timetable"
)

func TestSubtractDates_SetDifference(t *testing.T) {
	const dayCount = 40
	dates := rapid.Map(rapid.IntRange(0, dayCount-1), monday.Add)
	services := rapid.Custom(func(t *rapid.T) *timetable.Service {
		service := &timetable.Service{
			Weekdays: timetable.Weekdays(rapid.IntRange(0, int(timetable.EveryDay)).Draw(t, "weekdays")),
			First:    dates.Draw(t, "first"),
			Last:     dates.Draw(t, "last"),
			Added:    rapid.SliceOfN(dates, 0, 4).Draw(t, "added"),
			Removed:  rapid.SliceOfN(dates, 0, 4).Draw(t, "removed"),
		}
		normalizeDates(service)
		return service
	})
	rapid.Check(t, func(t *rapid.T) {
		minuend := services.Draw(t, "minuend")
		subtrahend := services.Draw(t, "subtrahend")
		actual := subtractDates(minuend, subtrahend)
		for offset := range dayCount {
			date := monday.Add(offset)
			require.Equal(t, minuend.RunsOn(date) && !subtrahend.RunsOn(date), actual.RunsOn(date), date)
		}
	})
}

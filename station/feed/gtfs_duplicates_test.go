package feed

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/timetable"
)

// buildDuplicateTrips returns trips t0, t1 and so on from A to C at 08:00, one for each "service_id,trip_short_name".
func buildDuplicateTrips(trips ...string) fileSet {
	overrides := fileSet{
		"calendar.txt": calendarHeader + "daily,1,1,1,1,1,1,1,20270101,20271231\n" +
			"monday,1,0,0,0,0,0,0,20270101,20270630\n",
		"trips.txt":      "route_id,trip_id,service_id,trip_short_name\n",
		"stop_times.txt": stopTimesHeader,
	}
	for index, trip := range trips {
		overrides["trips.txt"] += fmt.Sprintf("r,t%d,%s\n", index, trip)
		overrides["stop_times.txt"] += fmt.Sprintf("t%d,8:00:00,,A,1\nt%[1]d,9:00:00,,C,2\n", index)
	}
	return overrides
}

func TestReadGTFS_DuplicateTrip(t *testing.T) {
	const expectedRide = "08:00-09:00 10.00"
	for name, trips := range map[string][]string{
		"identical":            {"daily,K1", "daily,K1"},
		"overlapping calendar": {"monday,K1", "daily,K1"},
		"above ordinal limit":  strings.Fields(strings.Repeat("daily,K1 ", timetable.ScheduledOrdinalCount+1)),
	} {
		schedule, warnings := importFeed(t, buildDuplicateTrips(trips...))
		for _, date := range []station.Date{monday, monday.Add(1), 20271004} {
			require.Equal(t, expectedRide, describeRides(schedule, "A", "C", date), name)
		}
		requireWarning(t, warnings, `trip "t1" repeats trip "t0"`)
	}

	schedule, _ := importFeed(t, buildDuplicateTrips("daily,K1", "daily,K2"))
	require.Equal(t, expectedRide+", "+expectedRide, describeRides(schedule, "A", "C", monday))

	withFrequencies := buildDuplicateTrips("monday,K1", "daily,K1")
	withFrequencies["frequencies.txt"] = frequenciesHeader + "t1,7:00:00,9:00:00,3600\n"
	schedule, _ = importFeed(t, withFrequencies)
	for _, date := range []station.Date{monday, monday.Add(1)} {
		require.Equal(t, "07:00-08:00 10.00, "+expectedRide, describeRides(schedule, "A", "C", date))
	}
}

func TestReadGTFS_ExtraBusOnDate(t *testing.T) {
	overrides := buildDuplicateTrips("daily,K1", "holiday,K1", "holiday,K1")
	overrides["calendar_dates.txt"] = calendarDatesHeader + "holiday,20270201,1\n"
	schedule, warnings := importFeed(t, overrides)
	require.Equal(t, "08:00-09:00 10.00, 08:00-09:00 10.00", describeRides(schedule, "A", "C", monday))
	requireWarning(t, warnings, `trip "t1" alongside trip "t0", so two buses are sold`)
}

package feed

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/timetable"
)

// buildLargeFeed returns overrides for buildFeed with stopTimeCount stop times.
func buildLargeFeed(stopTimeCount int) fileSet {
	const (
		tripsPerRoute    = 100
		stopsPerTrip     = 25
		hubRouteInterval = 10 // Every tenth route starts at the stop "hub".
		firstDeparture   = 5 * secondsPerHour
		headway          = 10 * secondsPerMinute
		maxLegMinutes    = 4
		legDistance      = 900
	)
	rng := rand.New(rand.NewPCG(1, 1))
	var stops, routes, trips, stopTimes strings.Builder
	for routeIndex := range stopTimeCount / tripsPerRoute / stopsPerTrip {
		fmt.Fprintf(&routes, "r%d,blue,K%[1]d\n", routeIndex)
		stopIDs := make([]string, stopsPerTrip)
		for sequence := range stopIDs {
			stopIDs[sequence] = fmt.Sprintf("s%d-%d", routeIndex, sequence)
			fmt.Fprintf(&stops, "%s,Stop %[1]s\n", stopIDs[sequence])
		}
		if routeIndex%hubRouteInterval == 0 {
			stopIDs[0] = "hub"
		}
		for tripIndex := range tripsPerRoute {
			tripID := fmt.Sprintf("r%d-trip%d", routeIndex, tripIndex)
			fmt.Fprintf(&trips, "r%d,daily,%s\n", routeIndex, tripID)
			departs := timetable.Seconds(firstDeparture + tripIndex*headway)
			for sequence, stopID := range stopIDs {
				fmt.Fprintf(&stopTimes, "%s,%s:00,%[2]s:00,%s,%d,0,0,%d\n",
					tripID, departs, stopID, sequence, sequence*legDistance)
				departs += secondsPerMinute * timetable.Seconds(1+rng.IntN(maxLegMinutes))
			}
		}
	}
	return fileSet{
		"stops.txt":      "stop_id,stop_name\nhub,Hub\n" + stops.String(),
		"routes.txt":     "route_id,agency_id,route_short_name\n" + routes.String(),
		"trips.txt":      "route_id,service_id,trip_id\n" + trips.String(),
		"stop_times.txt": stopTimesHeader + stopTimes.String(),
	}
}

// BenchmarkImport reads a zip file, encodes the timetable and decodes it again.
func BenchmarkImport(b *testing.B) {
	for _, stopTimeCount := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(stopTimeCount), func(b *testing.B) {
			data := zipFiles(b, buildFeed(buildLargeFeed(stopTimeCount)))
			b.ReportAllocs()
			for b.Loop() {
				importBytes(b, "feed.zip", data, defaultOptions)
			}
		})
	}
}

// BenchmarkSearch uses a million stop times. A day has 100 departures at an ordinary stop and 4,000 at the hub.
func BenchmarkSearch(b *testing.B) {
	schedule, _ := importFeed(b, buildLargeFeed(1_000_000))
	start := monday.At(0, schedule.Zone("hub"))
	end := monday.At(hoursPerDay, schedule.Zone("hub"))
	for _, origin := range []station.StopID{"s10-3", "hub"} {
		b.Run(string(origin), func(b *testing.B) {
			departureCount := 0
			for b.Loop() {
				departureCount = len(schedule.ListDeparturesBetween(origin, "s10-9", start, end))
			}
			require.Positive(b, departureCount)
		})
	}
	departureID := schedule.ListDeparturesFrom("hub", start, end)[0].ID
	b.Run("one departure and its fare", func(b *testing.B) {
		for b.Loop() {
			departure, _ := schedule.Departure(departureID)
			schedule.Fare(departure, station.Legs{To: 9})
		}
	})
}

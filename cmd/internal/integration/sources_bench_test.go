//go:build unix

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/timetable"
)

const (
	benchStopsPerTrip  = 20
	benchTripsPerRoute = 50
)

// writeBenchFeed writes a GTFS directory with stopTimeCount stop times, whose routes all start at one shared hub.
// Its trips leave shiftMinutes later than those of the first edition.
func writeBenchFeed(b *testing.B, sourceIndex, stopTimeCount, shiftMinutes int) string {
	b.Helper()
	var stops, routes, trips, stopTimes strings.Builder
	for route := range stopTimeCount / benchStopsPerTrip / benchTripsPerRoute {
		fmt.Fprintf(&routes, "%d,%d,3\n", route, route)
		stopIDs := []string{"hub"}
		for index := 1; index < benchStopsPerTrip; index++ {
			stopIDs = append(stopIDs, fmt.Sprintf("s%d-%d-%d", sourceIndex, route, index))
			fmt.Fprintf(&stops, "%s,%[1]s\n", stopIDs[index])
		}
		for trip := range benchTripsPerRoute {
			fmt.Fprintf(&trips, "%d,daily,%d-%d\n", route, route, trip)
			for index, stopID := range stopIDs {
				minutes := 5*60 + trip*20 + route%20 + index*4 + shiftMinutes
				fmt.Fprintf(&stopTimes, "%d-%d,%d:%02d:00,%[3]d:%02[4]d:00,%s,%d\n",
					route, trip, minutes/60, minutes%60, stopID, index)
			}
		}
	}
	directory := b.TempDir()
	for name, content := range map[string]string{
		"agency.txt":     fmt.Sprintf("agency_name,agency_timezone\nCarrier %d,Asia/Shanghai\n", sourceIndex),
		"stops.txt":      "stop_id,stop_name\nhub,Hub\n" + stops.String(),
		"routes.txt":     "route_id,route_short_name,route_type\n" + routes.String(),
		"trips.txt":      "route_id,service_id,trip_id\n" + trips.String(),
		"stop_times.txt": "trip_id,arrival_time,departure_time,stop_id,stop_sequence\n" + stopTimes.String(),
		"calendar.txt": "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n" +
			"daily,1,1,1,1,1,1,1,20270101,20271231\n",
		"fare_attributes.txt": "fare_id,price,currency_type\nflat,5,CNY\n",
	} {
		require.NoError(b, os.WriteFile(filepath.Join(directory, name), []byte(content), 0o600))
	}
	return directory
}

func importBenchFeed(b *testing.B, service *admin.Service, sourceIndex int, path string) {
	b.Helper()
	request := admin.FileImport{Path: path, SourceName: fmt.Sprint(sourceIndex), Seats: &timetable.BusSize{Seats: 45}}
	prepared, err := service.PrepareFileImport(b.Context(), request)
	require.NoError(b, err)
	require.False(b, prepared.Unchanged)
	require.NoError(b, service.ApplyEdition(b.Context(), station.Actor{}, prepared.Edition, prepared.FileName))
}

// getCPUTime returns the user and system time of the process.
func getCPUTime(b *testing.B) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkImport_ReplaceSource replaces one source, from its files to the refreshed catalog, beside others of
// 100,000 stop times each. The fill metric is the CPU time of the first import of all of them.
func BenchmarkImport_ReplaceSource(b *testing.B) {
	const otherStopTimeCount = 100_000
	for _, size := range []struct{ sourceCount, stopTimeCount int }{{1, 100_000}, {10, 100_000}, {10, 10_000}} {
		b.Run(fmt.Sprintf("sources=%d/stopTimes=%d", size.sourceCount, size.stopTimeCount), func(b *testing.B) {
			options := wickettest.Options{Backend: wickettest.BackendSQLite, Timetable: &timetable.Timetable{}}
			service := wickettest.NewCluster(b, options).AdminApp.Admin
			editions := []string{
				writeBenchFeed(b, 0, size.stopTimeCount, 1),
				writeBenchFeed(b, 0, size.stopTimeCount, 0),
			}
			paths := []string{editions[1]}
			for sourceIndex := 1; sourceIndex < size.sourceCount; sourceIndex++ {
				paths = append(paths, writeBenchFeed(b, sourceIndex, otherStopTimeCount, 0))
			}
			fillStart := getCPUTime(b)
			for sourceIndex, path := range paths {
				importBenchFeed(b, service, sourceIndex, path)
			}
			replaceStart := getCPUTime(b)
			for index := 0; b.Loop(); index++ {
				importBenchFeed(b, service, 0, editions[index%len(editions)])
			}
			b.ReportMetric((getCPUTime(b)-replaceStart).Seconds()*1000/float64(b.N), "cpu-ms/op")
			b.ReportMetric((replaceStart-fillStart).Seconds()*1000, "fill-cpu-ms")
		})
	}
}

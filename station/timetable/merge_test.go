package timetable

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wicket/station"
)

const mergeDay station.Date = 20270201 // a Monday

// parseTrips builds a daily timetable from text such as "K1/Blue A=0800 B=0900; K2 ...". The carrier is optional.
func parseTrips(text string) *Timetable {
	schedule := &Timetable{WallClock: true, Services: []Service{{Weekdays: EveryDay}}}
	for tripText := range strings.SplitSeq(text, ";") {
		words := strings.Fields(tripText)
		name, carrier, _ := strings.Cut(words[0], "/")
		trip := Trip{ID: fmt.Sprint(len(schedule.Trips)), Name: name, Route: len(schedule.Routes), Seats: 40}
		schedule.Routes = append(schedule.Routes, Route{Name: name, Carrier: carrier})
		for _, word := range words[1:] {
			stopID, clock, _ := strings.Cut(word, "=")
			var hours, minutes Seconds
			_, _ = fmt.Sscanf(clock, "%2d%2d", &hours, &minutes)
			index := slices.IndexFunc(schedule.Stops, func(stop Stop) bool { return stop.Name == stopID })
			if index < 0 {
				index = len(schedule.Stops)
				schedule.Stops = append(schedule.Stops, Stop{ID: station.StopID(stopID), Name: stopID})
			}
			if trip.Starts == nil {
				trip.Starts = []Seconds{hours*3600 + minutes*60}
			}
			offset := hours*3600 + minutes*60 - trip.Starts[0]
			trip.Visits = append(trip.Visits, Visit{Stop: int32(index), Arrives: offset, Departs: offset})
		}
		schedule.Trips = append(schedule.Trips, trip)
	}
	return schedule
}

// mergeSchedules imports each of schedules as a source, in order, and merges them after a round trip through storage.
func mergeSchedules(t require.TestingT, schedules ...*Timetable) *Timetable {
	sources := Sources{}
	for index, schedule := range schedules {
		source := &Source{Name: fmt.Sprint(index), Rank: index, Editions: []Edition{{Timetable: schedule}}}
		require.NoError(t, source.BuildIndex(time.UTC))
		source.SharedRuns = FindSharedRuns(source, sources, mergeDay)
		data, err := source.Encode()
		require.NoError(t, err)
		source, err = DecodeSource(data, time.UTC)
		require.NoError(t, err)
		sources = sources.With(source)
	}
	merged, err := Merge(sources, time.UTC)
	require.NoError(t, err)
	return merged
}

// describeDay lists the departures of date in the notation of parseTrips, without carriers, in UTC.
func describeDay(schedule *Timetable, date station.Date) string {
	var descriptions []string
	for _, departure := range schedule.ListDepartures(date) {
		description := departure.Trip
		for _, call := range departure.Calls {
			description += " " + string(call.Stop) + call.Departs.UTC().Format("=1504")
		}
		descriptions = append(descriptions, description)
	}
	slices.Sort(descriptions)
	return strings.Join(descriptions, "; ")
}

func TestMerge_SharedRuns(t *testing.T) {
	const whole = "K1 A=0800 B=0830 C=0900"
	for name, testCase := range map[string]struct{ sources, expected string }{
		"identical":           {whole + "|" + whole, whole},
		"part first":          {"k-1 B=0830 C=0900|" + whole, "k-1 A=0800 B=0830 C=0900"},
		"each from its stop":  {"K1 A=0800 C=0900|K1 B=0830 C=0900", whole},
		"no arrival times":    {"K1 A=0800 C=0800|K1 B=0830 C=0830", "K1 A=0800 B=0830 C=0830"},
		"linked by a third":   {"K1 A=0800 B=0830|K1 B=0830 C=0900|" + whole, whole},
		"one list is stale":   {whole + "|K1 A=0810 B=0840 C=0910", whole},
		"named by its route":  {"K1/Blue A=0800 B=0830 C=0900|5/BlueLtd A=0800 C=0900", whole},
		"after midnight":      {"N1 A=2330 C=2500|N1 B=0015 C=0100", "N1 A=2330 B=0015 C=0100"},
		"two carriers":        {"K1/Blue A=0800 C=0900|K1/Red A=0800 C=0900", "K1 A=0800 C=0900; K1 A=0800 C=0900"},
		"two names":           {"K1 A=0800 C=0900|K2 A=0800 C=0900", "K1 A=0800 C=0900; K2 A=0800 C=0900"},
		"the return trip":     {"K1 A=0800 C=0900|K1 C=0900 A=1000", "K1 A=0800 C=0900; K1 C=0900 A=1000"},
		"named by their time": {"0800 A=0800 B=0900|0800 A=0800 C=0900", "0800 A=0800 B=0900; 0800 A=0800 C=0900"},
		"two buses in both": {
			"K1 A=0800 C=0900; K1 A=0800 C=0900|K1 A=0800 C=0900; K1 A=0800 C=0900",
			"K1 A=0800 C=0900; K1 A=0800 C=0900",
		},
		"with a relief bus": {
			"K1/Blue A=0800 C=0900|K1/Blue A=0800 C=0900; K2/Blue A=0800 C=0900", "K1 A=0800 C=0900; K2 A=0800 C=0900",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var schedules []*Timetable
			for text := range strings.SplitSeq(testCase.sources, "|") {
				schedules = append(schedules, parseTrips(text))
			}
			require.Equal(t, testCase.expected, describeDay(mergeSchedules(t, schedules...), mergeDay))
		})
	}
}

// However sources divide one bus's stops and days among them, each stop has it once on each day that lists it.
func TestMerge_NeverMakesTwoBuses(t *testing.T) {
	calls := []string{"A=2200", "B=2240", "C=2320", "D=2350"}
	rapid.Check(t, func(t *rapid.T) {
		var schedules []*Timetable
		expected := map[string]bool{}
		for range rapid.IntRange(1, 4).Draw(t, "source count") {
			listed := rapid.SliceOfNDistinct(rapid.SampledFrom(calls), 1, len(calls), rapid.ID).Draw(t, "calls")
			slices.Sort(listed)
			schedule := parseTrips("K1 " + strings.Join(listed, " ") + " E=2500")
			schedule.Services[0].Weekdays = Weekdays(rapid.IntRange(1, int(EveryDay)).Draw(t, "weekdays"))
			for _, call := range listed {
				expected[call] = expected[call] || schedule.Services[0].RunsOn(mergeDay)
			}
			schedules = append(schedules, schedule)
		}
		merged := mergeSchedules(t, schedules...)
		day := merged.ListDepartures(mergeDay)
		require.LessOrEqual(t, len(day), 1)
		for call, isListed := range expected {
			actual := merged.ListDeparturesFrom(
				station.StopID(call[:1]),
				mergeDay.At(0, time.UTC),
				mergeDay.At(24, time.UTC),
			)
			if isListed {
				require.Equal(t, day, actual, call)
			} else {
				require.Empty(t, actual, call)
			}
		}
	})
}

func TestMerge_EachSourceKeepsItsClockAndFares(t *testing.T) {
	berlin := parseTrips("K1 A=0800 B=0900")
	berlin.TimeZone = "Europe/Berlin"
	berlin.Fares = []FareRule{{Price: 5}}
	tokyo := parseTrips("K2 C=0800 A=2000")
	tokyo.TimeZone = "Asia/Tokyo"
	tokyo.WallClock = false
	tokyo.Fares = []FareRule{{Price: 7}}
	merged := mergeSchedules(t, berlin, tokyo)

	require.Equal(t, "K1 A=0700 B=0800; K2 C=2300 A=1100", describeDay(merged, mergeDay))
	actual := merged.ListDeparturesFrom("C", mergeDay.At(0, merged.Zone("C")), mergeDay.At(24, merged.Zone("C")))
	require.Len(t, actual, 1)
	fare, _ := merged.Fare(actual[0], station.Legs{To: 1})
	require.Equal(t, station.Money(7), fare)
}

func TestDecodeSource_Format1KeepsItsDepartures(t *testing.T) {
	data, err := os.ReadFile("testdata/timetable-format-1-all-fields.bin")
	require.NoError(t, err)
	expected, err := Decode(data, time.UTC)
	require.NoError(t, err)
	source, err := DecodeSource(data, time.UTC)
	require.NoError(t, err)
	actual, err := Merge(Sources{}.With(source), time.UTC)
	require.NoError(t, err)

	require.Equal(t, DefaultSourceName, source.Name)
	require.Len(t, expected.ListDepartures(mergeDay), 1)
	require.Equal(t, expected.ListDepartures(mergeDay), actual.ListDepartures(mergeDay))
	require.Equal(t, station.StopID("A"), actual.CurrentStopID("OLD"))
}

func TestShareStops_ResolvesIDs(t *testing.T) {
	here := Location{Latitude: 50, Longitude: 8}
	far := Location{Latitude: 51, Longitude: 8}
	other := &Timetable{Stops: []Stop{
		{
			ID:       "1",
			Name:     "East Station",
			Location: here,
		},
		{ID: "2", Name: "Mill"},
		{ID: "3", Name: "Port", Location: here},
	}}
	for _, testCase := range []struct {
		stop     Stop
		expected station.StopID
	}{
		{Stop{ID: "east station", Name: "east station"}, "1"},
		{Stop{ID: "1", Name: "East Stn", Location: here}, "1"},
		{Stop{ID: "2", Name: "Hill"}, "red:2"},
		{Stop{ID: "2", Name: "Port"}, "3"},
		{Stop{ID: "9", Name: "Port", Location: far}, "9"},
		{Stop{ID: "3", Name: "Port", Location: far}, "red:3"},
	} {
		next := &Timetable{Stops: []Stop{testCase.stop}}
		ShareStops(next, &Timetable{}, []*Timetable{other}, "Red")
		require.Equal(t, testCase.expected, next.Stops[0].ID, testCase.stop)
	}
}

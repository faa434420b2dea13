package timetable

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
)

// newSmallTimetable returns the content of testdata/timetable-format-1.bin.
func newSmallTimetable() *Timetable {
	return &Timetable{
		Stops: []Stop{
			{ID: "S", Code: "C", Name: "Central", TimeZone: "Europe/London"},
			{ID: "A", Name: "Alpha", Parent: "S", FareZones: []string{"1"}},
			{ID: "B", Name: "Beta", FareZones: []string{"2"}},
		},
		Routes: []Route{{ID: "r", Name: "R", Carrier: "Blue", Agency: "b", Network: "n"}},
		Services: []Service{
			{
				Weekdays: 62,
				First:    20270101,
				Last:     20271231,
				Added:    []station.Date{20270206},
				Removed:  []station.Date{20270202},
			},
		},
		Trips: []Trip{{ID: "t", Name: "K1", Gate: "4", Seats: 45, Starts: []Seconds{28800}, Visits: []Visit{
			{Stop: 1, NoDropOff: true}, {Stop: 2, Arrives: 3600, Departs: 3660, NoPickup: true},
		}}},
		Fares: []FareRule{
			{
				Network:  "n",
				Agency:   "b",
				From:     "1",
				To:       "2",
				Through:  []string{"1", "2"},
				Leaving:  "g",
				Arriving: "g",
				Priority: 1,
				Price:    4500,
			},
		},
		Timeframes: []Timeframe{{Group: "g", From: 1, Until: 86400}},
		TimeZone:   "Europe/Berlin",
		WallClock:  true,
		UsualSeats: &BusSize{},
	}
}

func listDayDepartures(
	t *testing.T,
	timetable *Timetable,
	origin station.StopID,
	date station.Date,
) []*station.Departure {
	t.Helper()
	require.NoError(t, timetable.BuildIndex(time.UTC))
	zone := timetable.Zone(origin)
	return timetable.ListDeparturesFrom(origin, date.At(0, zone), date.At(24, zone))
}

// Ledgers store timetables in this format, and tickets that name these IDs.
func TestDecode_Format1KeepsDepartureIDs(t *testing.T) {
	data, err := os.ReadFile("testdata/timetable-format-1.bin")
	require.NoError(t, err)
	actual, err := Decode(data, time.UTC)
	require.NoError(t, err)
	require.Equal(t, "20270201-97128883400", listDayDepartures(t, actual, "S", 20270201)[0].ID.String())
	actual.index = timetableIndex{}
	require.Equal(t, newSmallTimetable(), actual)

	_, err = Decode(data[:len(data)/2], time.UTC)
	require.Equal(t, station.CodeInvalid, station.GetErrorCode(err))
}

func TestTimetable_ZeroValue(t *testing.T) {
	var empty Timetable
	_, found := empty.Departure(station.NewDepartureID(20270201, 100))
	require.False(t, found)
	_, isPriced := empty.Fare(&station.Departure{Calls: make([]station.Call, 2)}, station.Legs{To: 1})
	require.False(t, isPriced)
	require.Empty(t, empty.ListReachableStops("A"))
	require.Equal(t, time.UTC, empty.Zone("A"))
	require.Empty(t, empty.ListDeparturesFrom("A", time.Time{}, time.Now()))
	require.Empty(t, empty.ListDepartures(20270201))
}

func TestDeparture_OrdinalsOfRunsWithOneHash(t *testing.T) {
	timetable := newSmallTimetable()
	relief := timetable.Trips[0]
	relief.ID = "relief"
	relief.Name = "K2"
	relief.Service = 1
	timetable.Services = append(timetable.Services, Service{Added: []station.Date{20270201, 20270202}})
	timetable.Trips = append(timetable.Trips, relief)
	cases := map[station.Date][]string{
		20270201: {"K1:0", "K2:1"},
		20270202: {"K2:0"},
		20270203: {"K1:0"},
		20270207: nil,
	}
	for date, expected := range cases {
		var actual []string
		for _, listed := range listDayDepartures(t, timetable, "A", date) {
			departure, found := timetable.Departure(listed.ID)
			require.True(t, found)
			actual = append(actual, fmt.Sprintf("%s:%d", departure.Trip, listed.ID%OrdinalCount))
		}
		require.Equal(t, expected, actual, date)
	}
}

func TestListDeparturesFrom_WallClockOnClockChange(t *testing.T) {
	for zone, date := range map[string]station.Date{"Europe/Berlin": 20270328, "America/New_York": 20270314} {
		timetable := newSmallTimetable()
		timetable.TimeZone = zone
		timetable.Stops[0].TimeZone = ""
		timetable.Services[0].Weekdays = EveryDay
		timetable.Trips[0].Starts = []Seconds{1800, 9000, 23400}
		var actual []string
		for _, departure := range listDayDepartures(t, timetable, "A", date) {
			actual = append(actual, departure.Calls[0].Departs.Format("15:04"))
		}
		require.Equal(t, []string{"00:30", "03:30", "06:30"}, actual, zone)
	}
}

func TestFare_TripIDOfEarlierEdition(t *testing.T) {
	timetable := newSmallTimetable()
	extra := listDayDepartures(t, timetable, "A", 20270201)[0].Clone()
	extra.TripID = "of an earlier edition"
	fare, isPriced := timetable.Fare(extra, station.Legs{To: 1})
	require.True(t, isPriced)
	require.Equal(t, station.Money(4500), fare)
}

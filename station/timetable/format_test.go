package timetable

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
)

// newFullTimetable returns a timetable in which every field of format 1 is non-zero in at least one element.
func newFullTimetable() *Timetable {
	return &Timetable{
		Stops: []Stop{
			{ID: "S", Code: "CS", Name: "Central", TimeZone: "Europe/London"},
			{ID: "A", Code: "CA", Name: "Alpha", Parent: "S", TimeZone: "Europe/London", FareZones: []string{"1"}},
			{ID: "B", Code: "CB", Name: "Beta", FareZones: []string{"2"}},
		},
		Routes: []Route{
			{ID: "unused", Name: "U", Carrier: "Red", Agency: "r", Network: "m"},
			{ID: "r", Name: "R", Carrier: "Blue", Agency: "b", Network: "n"},
		},
		Services: []Service{
			{Weekdays: 1},
			{
				Weekdays: 62,
				First:    20270101,
				Last:     20271231,
				Added:    []station.Date{20270206},
				Removed:  []station.Date{20270202},
			},
		},
		Trips: []Trip{{
			ID: "t", Name: "K1", Route: 1, Service: 1, Gate: "4", LaterGates: []string{"", "7"}, Seats: 45,
			Starts: []Seconds{28800},
			Visits: []Visit{{Stop: 1, NoDropOff: true}, {Stop: 2, Arrives: 3600, Departs: 3660, NoPickup: true}},
		}},
		Fares: []FareRule{{
			Trip: "t", Route: "r", Network: "n", Agency: "b", From: "1", To: "2", Through: []string{"1", "2"},
			Leaving: "g", Arriving: "g", Priority: 1, Price: 4500,
		}},
		Timeframes: []Timeframe{{Group: "g", Service: 1, From: 1, Until: 86400}},
		FormerStops: []FormerStop{
			{
				Stop: Stop{
					ID:        "OLD",
					Code:      "CO",
					Name:      "Old",
					Parent:    "S",
					TimeZone:  "Europe/Paris",
					FareZones: []string{"3"},
				},
				Now: "A",
			},
		},
		TimeZone:   "Europe/Berlin",
		WallClock:  true,
		UsualSeats: &BusSize{Seats: 49},
	}
}

// gob ignores a field name that it does not know, so a renamed field would silently decode as zero.
// The fixture was written by the first release and must never be regenerated.
func TestDecode_AllFormat1Fields(t *testing.T) {
	data, err := os.ReadFile("testdata/timetable-format-1-all-fields.bin")
	require.NoError(t, err)
	actual, err := Decode(data, time.UTC)
	require.NoError(t, err)
	actual.index = timetableIndex{}
	require.Equal(t, newFullTimetable(), actual)
}

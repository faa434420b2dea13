package sample_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/sample"
	"wicket/station/timetable"
)

const today station.Date = 20270201

// encodeAndDecode converts source to the ledger's format and back. The result is indexed.
func encodeAndDecode(t *testing.T, source *timetable.Timetable) *timetable.Timetable {
	t.Helper()
	data, err := source.Encode()
	require.NoError(t, err)
	decoded, err := timetable.Decode(data, time.UTC)
	require.NoError(t, err)
	return decoded
}

func TestNewDemoTimetable_HourlyPricedDeparturesFromEveryStop(t *testing.T) {
	schedule := encodeAndDecode(t, sample.NewDemoTimetable(today))
	for _, stop := range schedule.Stops {
		require.Len(t, schedule.ListReachableStops(stop.ID), 5, stop.ID)
		for hour := range 24 {
			departures := schedule.ListDeparturesFrom(stop.ID, today.At(hour, time.UTC), today.At(hour+1, time.UTC))
			require.NotEmpty(t, departures, "stop %s, hour %d", stop.ID, hour)
			for _, departure := range departures {
				fare, hasFare := schedule.Fare(departure, station.Legs{To: len(departure.Calls) - 1})
				require.True(t, hasFare, departure.Trip)
				require.Positive(t, fare, departure.Trip)
			}
		}
	}
}

func TestNewLineTimetable_UniqueDepartureIDs(t *testing.T) {
	const tripCount = 20_000
	schedule := encodeAndDecode(t, sample.NewLineTimetable([]station.StopID{"A", "B", "C"}, tripCount, 45, 1000))
	departures := schedule.ListDeparturesFrom("A", today.At(0, time.UTC), today.At(24, time.UTC))
	require.Len(t, departures, tripCount)
	for _, expected := range departures {
		actual, found := schedule.Departure(expected.ID)
		require.True(t, found, expected.ID)
		require.Equal(t, expected.Trip, actual.Trip)
	}
	twoLegFare, _ := schedule.Fare(departures[0], station.Legs{To: 2})
	require.Equal(t, station.Money(2000), twoLegFare)
}

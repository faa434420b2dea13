package admin_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/query"
	"wicket/station/seating"
)

func TestSuggestMoveTarget_PrefersDepartureWithEnoughSeats(t *testing.T) {
	t.Parallel()
	adminApp := wickettest.NewCluster(t, wickettest.Options{}).AdminApp
	departures, err := adminApp.Reports.ListDepartures(t.Context(), adminApp.Client.Today())
	require.NoError(t, err)
	source := departures[0]
	availabilities := map[station.DepartureID]query.Availability{
		source.ID:        {Counts: seating.SeatCounts{Sold: 2}},
		departures[1].ID: {SeatsLeft: 1},
		departures[2].ID: {SeatsLeft: 2},
	}

	actual, found := adminApp.Admin.SuggestMoveTarget(source, departures, availabilities)
	require.True(t, found)
	require.Equal(t, departures[2].ID, actual.ID)

	delete(availabilities, departures[2].ID)
	actual, found = adminApp.Admin.SuggestMoveTarget(source, departures, availabilities)
	require.True(t, found)
	require.Equal(t, departures[1].ID, actual.ID, "no departure has enough seats")

	_, found = adminApp.Admin.SuggestMoveTarget(departures[len(departures)-1], departures, availabilities)
	require.False(t, found)
}

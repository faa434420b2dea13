package httpapi_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/sample"
	"wicket/station/timetable"
)

// importTimetable imports the cluster's default timetable as edit leaves it.
func importTimetable(t *testing.T, cluster *wickettest.Cluster, edit func(*timetable.Timetable)) error {
	next := sample.NewLineTimetable(wickettest.Stops, 48, 45, 45_00)
	edit(next)
	prepared, err := cluster.AdminApp.Admin.PrepareEdition(t.Context(), next)
	require.NoError(t, err)
	return cluster.AdminApp.Admin.ApplyEdition(t.Context(), station.Actor{}, prepared, "test")
}

func TestEvents_DepartureChanged(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	seller := startKioskCluster(t, wickettest.Options{})
	carrier := seller.withNewToken("coach", "Blue Coach")
	cluster := seller.cluster
	service := cluster.AdminApp.Admin
	ride := cluster.FindRide("A", "B", tomorrow) // leaves at 08:30
	laterRide := cluster.FindRide("B", "C", tomorrow+30*time.Minute)
	require.Equal(t, ride.ID, laterRide.ID)
	seller.mustSell(ride, cardSaleFields).requireAbsent("tickets.0.departure_status")
	seller.mustSell(laterRide, cardSaleFields)
	seller.mustSell(ride, cardSaleFields)
	seller.post("/v1/tickets/3/refund", "").requireOK()
	seller.mustSell(cluster.FindRide("A", "B", 2*tomorrow), cardSaleFields) // the same trip on the next day
	getError := func(_ admin.DispatchResult, err error) error { return err }
	isOurTrip := func(trip timetable.Trip) bool { return trip.Name == ride.Trip }
	retimeLastLeg := func(next *timetable.Timetable) {
		trip := &next.Trips[slices.IndexFunc(next.Trips, isOurTrip)]
		trip.Visits = slices.Clone(trip.Visits)
		trip.Visits[1].Departs += 5 * 60
	}

	cursor := seller.get("/v1/events?cursor=now").getString("cursor")
	for _, step := range []struct {
		name            string
		change          func() error
		expectedTickets []string
		expectedChange  string
		expectedFields  []string // of the last of expectedTickets
	}{
		{
			"import retimes one call", func() error { return importTimetable(t, cluster, retimeLastLeg) },
			[]string{"00000002"}, "times",
			[]string{`departs="2027-03-02T09:05:00+08:00"`, `departs_as_sold="2027-03-02T09:00:00+08:00"`},
		},
		{
			"delay", func() error { return getError(service.SetDelay(ctx, station.Actor{}, ride.ID, 25*time.Minute)) },
			[]string{"00000001", "00000002"}, "delay",
			[]string{`departs="2027-03-02T09:30:00+08:00"`, `delay_minutes=25`, `departure_status="running"`},
		},
		{
			name:   "pause of sales",
			change: func() error { return getError(service.StopSales(ctx, station.Actor{}, ride.ID)) },
		},
		{
			"import withdraws",
			func() error {
				return importTimetable(t, cluster, func(next *timetable.Timetable) {
					next.Trips = slices.DeleteFunc(next.Trips, isOurTrip)
				})
			},
			[]string{"00000001", "00000002", "00000004"}, "status", []string{`departure_status="withdrawn"`},
		},
		{
			"import reinstates", func() error { return importTimetable(t, cluster, retimeLastLeg) },
			[]string{"00000001", "00000002", "00000004"}, "status", []string{`departure_status="running"`},
		},
		{
			"gate",
			func() error {
				return getError(service.SetGates(ctx, station.Actor{}, ride.ID, admin.StopGate{Gate: "7"}))
			},
			[]string{"00000001"}, "gate", []string{`gate="7"`},
		},
		{
			"cancellation", func() error { return getError(service.CancelDeparture(ctx, station.Actor{}, ride.ID)) },
			[]string{"00000001", "00000002"}, "status", []string{`departure_status="cancelled"`, `state="issued"`},
		},
	} {
		require.NoError(t, step.change(), step.name)
		page := seller.get("/v1/events?cursor=" + cursor).requireOK()
		carrier.get("/v1/events?cursor=" + cursor).requireOK(fmt.Sprint("events.#=", len(step.expectedTickets)))
		cursor = page.getString("cursor")
		var actualTickets []string
		for _, event := range page.getField("events").Array() {
			require.Equal(t, "departure_changed", event.Get("type").String(), step.name)
			require.Equal(t, fmt.Sprintf("[%q]", step.expectedChange), event.Get("changes").Raw, step.name)
			require.Equal(t, event.Get("order.tickets.0.departure").Raw, event.Get("departure").Raw, step.name)
			require.WithinDuration(t, cluster.Now(), event.Get("at").Time(), time.Hour, step.name)
			actualTickets = append(actualTickets, event.Get("tickets.0").String())
		}
		require.ElementsMatch(t, step.expectedTickets, actualTickets, step.name)
		if len(actualTickets) > 0 {
			seller.get("/v1/tickets/" + slices.Max(actualTickets)).requireOK(step.expectedFields...)
		}
	}
}

func TestEvents_Format1Cursor(t *testing.T) {
	t.Parallel()
	const format1Cursor = "AQAAAAAAAAAAAAAAAQAAAAcAAAAAAAAAAg" // writer 0 at 1, and writer 7 at 2
	seller := startKioskCluster(t, wickettest.Options{})
	seller.mustSell(seller.cluster.FindRide("A", "B", tomorrow), cardSaleFields)
	next := seller.get("/v1/events?cursor=" + format1Cursor).requireOK("events.#=1").getString("cursor")
	actual, err := station.ParseCursor(next)
	require.NoError(t, err)
	require.EqualValues(t, 2, actual[7])
}

func TestListDepartures_WithoutDestination(t *testing.T) {
	t.Parallel()
	seller := startKioskCluster(t, wickettest.Options{})
	ride := seller.cluster.FindRide("A", "C", tomorrow)
	_, err := seller.cluster.AdminApp.Admin.SetDelay(t.Context(), station.Actor{}, ride.ID, 25*time.Minute)
	require.NoError(t, err)
	seller.mustSell(ride, cardSaleFields)

	delayed := fmt.Sprintf("departures.#(id==%q).", ride.ID)
	page := seller.get("/v1/departures?from=A&date=2027-03-02").requireOK("departures.#=48",
		"departures.0.delay_minutes=0", `departures.0.status="running"`, `departures.0.gate="1"`,
		`departures.0.to="C"`, `departures.0.fare="90.00"`)
	require.Equal(t, "25", page.getString(delayed+"delay_minutes"))
	require.Equal(t, "44", page.getString(delayed+"seats_left"))
	seller.get("/v1/departures?from=C").requireOK("departures=[]")
	seller.get("/v1/departures?from=X").requireProblem(404, "not_found", "no stop")
}

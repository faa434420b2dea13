package integration

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/edition"
	"wicket/station/feed"
	"wicket/station/query"
	"wicket/station/timetable"
)

const (
	// editionDay is the day after a cluster's default start time.
	editionDay station.Date = 20270302

	editionFileName = "timetable.csv"
	editionHeader   = "trip,from,to,departs,arrives,fare,seats,days,carrier,gate\n"
	firstEdition    = "K1,A,B,9:00,10:00,10,4\n" +
		"K1,A,C,9:00,11:00,20\n" +
		"K1,B,C,10:00,11:00,10\n" +
		"K2,A,C,14:00,16:00,20,4\n"
)

// editionFixture is a cluster whose timetable is imported from CSV rows, with one kiosk at A.
type editionFixture struct {
	*wickettest.Cluster
	t     *testing.T
	kiosk *wickettest.Node
}

func newEditionFixture(t *testing.T, backend wickettest.Backend, rows string) *editionFixture {
	t.Helper()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend, Timetable: &timetable.Timetable{}})
	fixture := &editionFixture{Cluster: cluster, t: t}
	require.NoError(t, fixture.applyEdition(fixture.prepareEdition(rows)))
	fixture.kiosk = cluster.AddNodeAt("K1", station.TerminalKiosk, "A")
	return fixture
}

func (f *editionFixture) prepareEdition(rows string) *edition.Edition {
	f.t.Helper()
	path := filepath.Join(f.t.TempDir(), editionFileName)
	require.NoError(f.t, os.WriteFile(path, []byte(editionHeader+rows), 0o600))
	snapshot := f.AdminApp.Client.Catalog()
	result, err := feed.Read(f.t.Context(), path, feed.Options{
		Currency: snapshot.Group.Currency, CurrentTimetable: snapshot.Timetable, Seats: &timetable.BusSize{Seats: 4},
	})
	require.NoError(f.t, err)
	prepared, err := f.AdminApp.Admin.PrepareEdition(f.t.Context(), result.Timetable)
	require.NoError(f.t, err)
	return prepared
}

func (f *editionFixture) applyEdition(prepared *edition.Edition) error {
	return f.AdminApp.Admin.ApplyEdition(f.t.Context(), station.Actor{}, prepared, editionFileName)
}

// importRows applies rows as a new edition, and refreshes the kiosk's catalog.
// It returns the changes to departures that have tickets, formatted like "K1[retimed renamed]".
func (f *editionFixture) importRows(rows string) string {
	f.t.Helper()
	prepared := f.prepareEdition(rows)
	require.NoError(f.t, f.applyEdition(prepared))
	require.NoError(f.t, f.kiosk.App.Client.RefreshCatalog(f.t.Context()))
	var changes []string
	for _, affected := range prepared.Affected {
		changes = append(changes, fmt.Sprint(affected.Previous.Trip, affected.Changes))
	}
	return strings.Join(changes, " ")
}

// listAvailability returns the rides from A to C on day.
func (f *editionFixture) listAvailability(day station.Date) []query.Availability {
	f.t.Helper()
	availabilities, err := f.AdminApp.Queries.ListAvailability(f.t.Context(), "A", "C", day)
	require.NoError(f.t, err)
	return availabilities
}

// sellOnTrip sells from A to C on editionDay.
func (f *editionFixture) sellOnTrip(trip string, passengerCount int) station.Order {
	f.t.Helper()
	availabilities := f.listAvailability(editionDay)
	index := slices.IndexFunc(availabilities, func(ride query.Availability) bool { return ride.Trip == trip })
	require.NotEqual(f.t, -1, index, "trip %s", trip)
	return f.kiosk.MustSell(availabilities[index].Ride, passengerCount)
}

// requireDepartures compares the rides from A to C on day with expected, which has the trip, the time, and the seats
// left or the status of each, like "K1 09:00 2, K2 14:00 stopped".
func (f *editionFixture) requireDepartures(day station.Date, expected string) {
	f.t.Helper()
	var actual []string
	for _, availability := range f.listAvailability(day) {
		state := fmt.Sprint(availability.SeatsLeft)
		if availability.Status != station.DepartureRunning {
			state = string(availability.Status)
		}
		actual = append(actual, formatDeparture(availability)+" "+state)
	}
	require.Equal(f.t, expected, strings.Join(actual, ", "))
}

func formatDeparture(availability query.Availability) string {
	return availability.Trip + " " + availability.Departs().Format("15:04")
}

// editFirstEdition returns firstEdition with the replacements, which are pairs of old and new text.
func editFirstEdition(replacements ...string) string {
	return strings.NewReplacer(replacements...).Replace(firstEdition)
}

func TestApplyEdition_KeepsSoldSeats(t *testing.T) {
	t.Parallel()
	skipSlowTest(t)
	const unchanged = "K1 09:00 2, K2 14:00 4"
	const withdrawn = "K1 09:00 withdrawn, K2 14:00 4"
	for name, testCase := range map[string]struct{ rows, expectedChanges, expectedDepartures string }{
		"new fare":       {editFirstEdition(",20", ",25"), "", unchanged},
		"renamed":        {editFirstEdition("K1", "X9"), "K1[renamed]", "X9 09:00 2, K2 14:00 4"},
		"names swapped":  {editFirstEdition("K1", "K2", "K2", "K1"), "K1[renamed]", "K2 09:00 2, K1 14:00 4"},
		"retimed":        {editFirstEdition("9:00", "6:15"), "K1[retimed]", "K1 06:15 2, K2 14:00 4"},
		"new carrier":    {editFirstEdition("10,4", "10,4,,Red"), "", unchanged},
		"trip removed":   {"K2,A,C,14:00,16:00,20\n", "K1[withdrawn]", withdrawn},
		"day removed":    {editFirstEdition("10,4", "10,4,Mon Wed"), "K1[withdrawn]", withdrawn},
		"stop removed":   {"K1,A,C,9:00,11:00,20\n", "K1[rerouted]", "K1 09:00 2"},
		"stop inserted":  {firstEdition + "K1,A,N,9:00,9:30,5\n", "K1[rerouted]", unchanged},
		"route extended": {firstEdition + "K1,A,N,9:00,12:00,30\n", "", unchanged},
		"stops renamed":  {editFirstEdition("A,", "Alpha,", "C,", "Gamma,"), "", unchanged},
		"larger bus":     {editFirstEdition("10,4", "10,9"), "", "K1 09:00 7, K2 14:00 4"},
		"smaller bus":    {editFirstEdition("10,4", "10,1"), "K1[seats_kept]", "K1 09:00 0, K2 14:00 4"},
		"unreserved":     {editFirstEdition("10,4", "10,unreserved"), "K1[seats_kept]", unchanged},
		"retimed and renamed": {
			editFirstEdition("9:00", "9:10", "K1", "X9"), "K1[retimed renamed]", "X9 09:10 2, K2 14:00 4",
		},
		"second trip at the same time": {
			firstEdition + "J0,A,B,9:00,10:00,10,7\nJ0,A,C,9:00,11:00,20\n", "", "K1 09:00 2, J0 09:00 7, K2 14:00 4",
		},
		"renamed while another trip is retimed": {
			editFirstEdition("K1", "J0", "K2,A,C,14:00", "K2,A,C,13:00"), "K1[renamed]", "J0 09:00 2, K2 13:00 4",
		},
	} {
		t.Run(name, func(t *testing.T) {
			fixture := newEditionFixture(t, wickettest.BackendSQLite, firstEdition)
			ticket := fixture.sellOnTrip("K1", 2).Tickets[0]
			require.Equal(t, testCase.expectedChanges, fixture.importRows(testCase.rows))
			fixture.requireDepartures(editionDay, testCase.expectedDepartures)
			ride, err := fixture.AdminApp.Client.Catalog().FindRide(ticket.Departure, ticket.From, ticket.To)
			require.NoError(t, err)
			require.Equal(t, ticket.Legs, ride.Legs)
			if !ride.IsCancelled() {
				require.True(t, ride.Priced)
			}
			require.True(t, fixture.prepareEdition(testCase.rows).Unchanged, "a repeated import changes nothing")

			fixture.importRows(firstEdition)
			if name != "smaller bus" {
				fixture.requireDepartures(editionDay, unchanged)
			}
		})
	}
}

func TestApplyEdition_WithdrawnDepartureRefundsInFull(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		fixture := newEditionFixture(t, backend, firstEdition)
		kiosk := fixture.kiosk
		prepared := fixture.prepareEdition("K2,A,N,14:00,16:00,20\n")
		stale := fixture.prepareEdition("K3,A,B,1:00,2:00,1\n")
		ride := fixture.listAvailability(editionDay)[0].Ride
		ticket := kiosk.MustSell(ride, 1).Tickets[0] // Sold after the edition was prepared.
		require.NoError(t, fixture.applyEdition(prepared))
		wickettest.RequireErrorCode(t, fixture.applyEdition(stale), station.CodeWrongState)
		require.Len(t, prepared.Affected, 1)
		require.Equal(t, 1, prepared.Affected[0].Tickets)

		wickettest.WaitUntil(t, "the kiosk to have the edition", func() bool {
			return kiosk.Catalog().CheckStop("N") == nil
		})
		requireSaleError(t, kiosk, wickettest.NewSaleRequest(ride, 1), station.CodeSalesClosed)
		requireRefund(t, kiosk, ticket)
		stored := fixture.ListTickets()[0]
		require.Equal(t, station.TicketRefunded, stored.State)
		require.Equal(t, ticket.Fare, stored.Changed.Refunded)
	})
}

func TestApplyEdition_KeepsSeatsSoldOffline(t *testing.T) {
	t.Parallel()
	fixture := newEditionFixture(t, wickettest.BackendMariaDB, firstEdition)
	ride := fixture.FindRide("A", "C", 0)
	fixture.kiosk.WaitForSeats(ride, 1)
	fixture.kiosk.DisconnectLedger()
	fixture.kiosk.MustSell(ride, 1)
	require.NoError(t, fixture.applyEdition(fixture.prepareEdition(editFirstEdition("9:00", "9:20"))))
	fixture.kiosk.Reconnect()
	availabilities := fixture.listAvailability(editionDay.Add(-1))
	require.Len(t, availabilities, 2)
	require.Equal(t, ride.ID, availabilities[0].ID)
	require.Equal(t, 1, availabilities[0].Counts.Sold)
}

func TestApplyEdition_KeepsGateChangedAtLaterStop(t *testing.T) {
	t.Parallel()
	fixture := newEditionFixture(t, wickettest.BackendSQLite, firstEdition)
	departureID := fixture.listAvailability(editionDay)[0].ID
	setGate := func(stopID station.StopID) error {
		gate := admin.StopGate{Stop: stopID, Gate: "9"}
		return getError(fixture.AdminApp.Admin.SetGates(t.Context(), station.Actor{}, departureID, gate))
	}
	wickettest.RequireErrorCode(t, setGate("C"), station.CodeInvalid)
	require.NoError(t, setGate("B"))
	fixture.importRows("K1,A,B,9:00,10:00,10,4,,,1\nK1,A,C,9:00,11:00,20\nK1,B,C,10:00,11:00,10,,,,2\n")
	departure := fixture.listAvailability(editionDay)[0]
	require.Equal(t, "1", departure.GateAt(0))
	require.Equal(t, "9", departure.GateAt(1))
}

func TestApplyEdition_KeepsDispatchChangesAndPastDepartures(t *testing.T) {
	t.Parallel()
	fixture := newEditionFixture(t, wickettest.BackendSQLite, firstEdition)
	ticket := fixture.sellOnTrip("K1", 1).Tickets[0]
	stopped := fixture.listAvailability(editionDay)[1].Clone()
	stopped.Status = station.DepartureStopped
	stopped.Gate = "9"
	updateCatalog(t, fixture.Cluster, func(tx *admin.Tx) { tx.PutDeparture(stopped) })
	fixture.AdvanceClock(25 * time.Hour)

	fixture.importRows("K2,A,C,14:30,16:00,20,4,,,1\n")
	fixture.requireDepartures(editionDay, "K1 09:00 3, K2 14:30 stopped")
	require.Equal(t, "9", fixture.listAvailability(editionDay)[1].Gate)
	snapshot := fixture.AdminApp.Client.Catalog()
	_, isRefundFree := snapshot.GetDepartureTime(ticket)
	require.False(t, isRefundFree, "a missed departure is not refunded as a withdrawn one")
	_, hasFormerStop := snapshot.Timetable.Stop("B")
	require.True(t, hasFormerStop)
}

func TestApplyEdition_RetimedPastMidnightIsNotDuplicated(t *testing.T) {
	t.Parallel()
	fixture := newEditionFixture(t, wickettest.BackendSQLite, "N1,A,C,23:50,2:00,20\n")
	fixture.sellOnTrip("N1", 1)
	fixture.importRows("N1,A,C,0:10,2:20,20\n")
	fixture.requireDepartures(editionDay, "N1 00:10 4")
	fixture.requireDepartures(editionDay.Add(1), "N1 00:10 3")
}

// generateEdition returns the rows of one to five random trips, and their departures as formatDeparture writes them.
func generateEdition(rng *rand.Rand) (rows string, departures []string) {
	const earliestSeconds, stepSeconds = 9 * 60 * 60, 20 * 60
	carriers := []string{"Blue", "Blue", "Red"}
	var builder strings.Builder
	for _, tripIndex := range rng.Perm(6)[:1+rng.IntN(5)] {
		departureTime := timetable.Seconds(earliestSeconds + stepSeconds*rng.IntN(3)*rng.IntN(5))
		carrier := carriers[rng.IntN(len(carriers))]
		fmt.Fprintf(&builder, "K%d,A,C,%s,13:00,20,400,,%s\n", tripIndex, departureTime, carrier)
		if rng.IntN(3) == 0 {
			fmt.Fprintf(&builder, "K%d,B,C,12:30,13:00,10\n", tripIndex)
		}
		departures = append(departures, fmt.Sprintf("K%d %s", tripIndex, departureTime))
	}
	return builder.String(), departures
}

// After any sequence of editions, the day has exactly the last one's departures, and each ticket keeps its legs.
func TestApplyEdition_RandomSequence(t *testing.T) {
	t.Parallel()
	skipSlowTest(t)
	rng := rand.New(rand.NewPCG(7, 7))
	fixture := newEditionFixture(t, wickettest.BackendSQLite, firstEdition)
	for range 150 {
		rows, expected := generateEdition(rng)
		fixture.importRows(rows)
		var actual []string
		for _, availability := range fixture.listAvailability(editionDay) {
			if availability.IsCancelled() {
				continue
			}
			actual = append(actual, formatDeparture(availability))
			if rng.IntN(3) == 0 {
				fixture.kiosk.MustSell(availability.Ride, 1)
			}
		}
		require.ElementsMatch(t, expected, actual)
		for _, ticket := range fixture.ListTickets() {
			ride, err := fixture.AdminApp.Client.Catalog().FindRide(ticket.Departure, "A", "C")
			require.NoError(t, err, "ticket %s", ticket.Number)
			require.Equal(t, ticket.Legs, ride.Legs, "ticket %s", ticket.Number)
		}
	}
}

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/edition"
	"wicket/station/timetable"
)

// importSource applies rows to the source called name from a date, which may be zero.
func (f *editionFixture) importSource(name string, from station.Date, rows string) *edition.Edition {
	f.t.Helper()
	request := admin.FileImport{
		Path: filepath.Join(f.t.TempDir(), editionFileName), SourceName: name, Seats: &timetable.BusSize{Seats: 4},
	}
	if from != 0 {
		request.From = from.String()
	}
	require.NoError(f.t, os.WriteFile(request.Path, []byte(editionHeader+rows), 0o600))
	prepared, err := f.AdminApp.Admin.PrepareFileImport(f.t.Context(), request)
	require.NoError(f.t, err)
	return f.applyAndRefresh(prepared.Edition)
}

func (f *editionFixture) undoSource(name string) *edition.Edition {
	f.t.Helper()
	prepared, err := f.AdminApp.Admin.PrepareUndo(f.t.Context(), name)
	require.NoError(f.t, err)
	return f.applyAndRefresh(prepared)
}

func (f *editionFixture) applyAndRefresh(prepared *edition.Edition) *edition.Edition {
	f.t.Helper()
	require.NoError(f.t, f.applyEdition(prepared))
	require.NoError(f.t, f.kiosk.App.Client.RefreshCatalog(f.t.Context()))
	return prepared
}

func TestImport_ReplacesOnlyItsSource(t *testing.T) {
	t.Parallel()
	skipSlowTest(t)
	f := newEditionFixture(t, wickettest.BackendMySQL, firstEdition)
	f.sellOnTrip("K1", 1)
	before := f.kiosk.App.Client.Catalog()

	require.Empty(t, f.importSource("Red", 0, "R1,a,c,12:00,13:00,7\n").Affected)
	f.requireDepartures(editionDay, "K1 09:00 3, R1 12:00 4, K2 14:00 4")
	require.Equal(t, station.Money(7_00), f.sellOnTrip("R1", 1).Tickets[0].Fare)
	require.Same(t, before.Sources.Get("default"), f.kiosk.App.Client.Catalog().Sources.Get("default"))
	records, err := f.AdminApp.Ledger.ListRecords(t.Context(), before.Revision)
	require.NoError(t, err)
	for _, record := range records {
		require.False(t, record.Kind == station.RecordTimetable && record.ID == "", "the default source is sent again")
	}

	require.Len(t, f.importSource("RED", 0, "R2,A,C,18:00,19:00,7\n").Affected, 1)
	f.requireDepartures(editionDay, "K1 09:00 3, R1 12:00 withdrawn, K2 14:00 4, R2 18:00 4")
	f.undoSource("red")
	f.requireDepartures(editionDay, "K1 09:00 3, R1 12:00 3, K2 14:00 4")

	removal, err := f.AdminApp.Admin.PrepareRemoval(t.Context(), "default")
	require.NoError(t, err)
	f.applyAndRefresh(removal)
	f.requireDepartures(editionDay, "K1 09:00 withdrawn, R1 12:00 3")
	require.Equal(t, "B", f.AdminApp.Client.Catalog().StopName("B"))
	f.undoSource("default")
	f.undoSource("red")
	f.requireDepartures(editionDay, "K1 09:00 3, R1 12:00 withdrawn, K2 14:00 4")
	_, err = f.AdminApp.Admin.PrepareUndo(t.Context(), "red")
	require.ErrorContains(t, err, "no earlier timetable")
	requireAuditPasses(t, f.Cluster)
}

func TestImport_FromLaterDate(t *testing.T) {
	t.Parallel()
	f := newEditionFixture(t, wickettest.BackendSQLite, firstEdition)
	f.sellOnTrip("K1", 1)
	summer := editFirstEdition("9:00", "9:20", ",20", ",25")
	require.Len(t, f.importSource("", editionDay, summer).Affected, 1)
	f.requireDepartures(editionDay.Add(-1), "K1 09:00 4, K2 14:00 4")
	f.requireDepartures(editionDay, "K1 09:20 3, K2 14:00 4")
	require.Equal(t, station.Money(20_00), f.listAvailability(editionDay.Add(-1))[1].Fare)
	require.Equal(t, station.Money(25_00), f.listAvailability(editionDay)[1].Fare)
	require.True(t, f.importSource("", editionDay, summer).Unchanged)

	correction := f.importSource("", 0, editFirstEdition("14:00", "15:00"))
	require.Len(t, correction.Summary.LaterEditions, 1)
	f.requireDepartures(editionDay.Add(-1), "K1 09:00 4, K2 15:00 4")
	f.requireDepartures(editionDay, "K1 09:20 3, K2 14:00 4")

	f.undoSource("default")
	require.Equal(t, editionDay, f.undoSource("default").From)
	f.requireDepartures(editionDay, "K1 09:00 3, K2 14:00 4")
}

func TestImport_SameBusInTwoSources(t *testing.T) {
	t.Parallel()
	f := newEditionFixture(t, wickettest.BackendSQLite, "K1,A,C,9:00,11:00,20,4\n")
	require.Len(t, f.importSource("mill", 0, "K1,B,C,10:00,11:00,8,3\n").Summary.SharedBuses, 1)
	f.sellOnTrip("K1", 2)
	requireFromB := func(expected string) {
		t.Helper()
		rides, err := f.AdminApp.Queries.ListAvailability(t.Context(), "B", "C", editionDay)
		require.NoError(t, err)
		require.Len(t, rides, 1)
		require.Equal(
			t,
			expected,
			fmt.Sprint(formatDeparture(rides[0]), " ", rides[0].SeatsLeft, " ", int(rides[0].Fare)),
		)
	}
	requireFromB("K1 10:00 1 800")

	f.importSource("default", 0, "K9,A,C,20:00,21:00,20,4\n")
	requireFromB("K1 10:00 1 800")
	requireAuditPasses(t, f.Cluster)
}

func TestImport_PreviewComparesFaresByVariant(t *testing.T) {
	t.Parallel()
	const rows = "K1,A,C,9:00,11:00,20,4,daily except 2027-03-05\nK1,A,C,9:00,11:00,30,4,2027-03-05\n"
	f := newEditionFixture(t, wickettest.BackendSQLite, rows)
	override := station.FareOverride{From: "A", To: "C", Fare: 22_00}
	require.NoError(t, f.AdminApp.Admin.SetFare(t.Context(), station.Actor{}, override))

	summary := f.importSource("", 0, rows+"K2,A,B,9:00,9:30,5\n").Summary
	require.Empty(t, summary.Repriced)
	require.Len(t, summary.Overridden, 1)
	summary = f.importSource("", 0, strings.Replace(rows, "30", "35", 1)).Summary
	require.Len(t, summary.Repriced, 1)
	require.Equal(t, station.Money(30_00), summary.Repriced[0].PreviousFare)
}

func TestListDeparturesAsOperated_SeveralSources(t *testing.T) {
	t.Parallel()
	f := newEditionFixture(t, wickettest.BackendSQLite, firstEdition)
	f.importSource("red", 0, "R1,A,C,12:00,13:00,7\n")
	f.AdvanceClock(5 * 24 * time.Hour)
	f.importSource("green", 0, "G1,A,C,6:00,7:00,7\n")
	f.importSource("default", 0, "K5,A,C,20:00,21:00,7\n")
	f.importSource("red", 0, "R5,A,C,22:00,23:00,7\n")

	departures, err := f.AdminApp.Queries.ListDeparturesAsOperated(t.Context(), editionDay)
	require.NoError(t, err)
	var actual []string
	for _, departure := range departures {
		actual = append(actual, departure.Trip)
	}
	require.Equal(t, []string{"K1", "R1", "K2"}, actual)
}

func TestImport_RecallsAllotments(t *testing.T) {
	t.Parallel()
	skipSlowTest(t)
	f := newEditionFixture(t, wickettest.BackendMySQL, "K1,A,C,9:00,11:00,20,4\nK2,A,C,10:00,12:00,20,4\n")
	today := editionDay.Add(-1)
	for _, availability := range f.listAvailability(today) {
		f.kiosk.WaitForSeats(availability.Ride, 1)
	}

	// The kiosk may be slower than the import waits, and then its departures stay. So repeat until it was in time.
	for attempt := 0; ; attempt++ {
		prepared := f.importSource("", 0, "K1,A,B,9:00,10:00,10,2\nK1,A,C,9:00,11:00,20\n")
		require.Empty(t, prepared.Affected)
		if len(prepared.UnsoldIDs) == 0 {
			break
		}
		require.Less(t, attempt, 5, "the kiosk keeps its seats")
		f.undoSource("default")
	}
	rides := f.listAvailability(today)
	require.Len(t, rides, 1)
	require.Len(t, rides[0].Calls, 3)
	require.Equal(t, 2, rides[0].Seats)

	f.kiosk.WaitForSeats(rides[0].Ride, 1)
	f.kiosk.DisconnectLedger()
	removal, err := f.AdminApp.Admin.PrepareRemoval(t.Context(), "")
	require.NoError(t, err)
	require.NoError(t, f.applyEdition(removal))
	departure, err := f.AdminApp.Client.Catalog().FindDeparture(rides[0].ID)
	require.NoError(t, err)
	require.Equal(t, station.DepartureWithdrawn, departure.Status)
}

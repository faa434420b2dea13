package report_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/rig"
	"wicket/station"
	"wicket/station/feed"
	"wicket/station/report"
)

const (
	serviceDate station.Date = 20270301 // the rig's clock starts at 08:10 on this date

	blueEdition = "K1,A,B,9:00,10:00,10,Blue\nK1,A,C,9:00,11:00,20,Blue\nK1,B,C,10:00,11:00,10,Blue\n" +
		"K2,A,C,14:00,16:00,20,Blue\nK3,A,C,17:00,19:00,20,Blue\n"
	redEdition = "K1,A,B,9:00,10:00,10,Red\nK1,A,C,9:00,11:00,20,Red\nK1,B,C,10:00,11:00,10,Red\n" +
		"K2,A,C,14:00,16:00,20,Red\nK3,A,C,17:00,19:00,20,Red\n"
	renamedEdition = "X1,A,B,9:00,10:00,10,Blue\nX1,A,C,9:00,11:00,20,Blue\nX1,B,C,10:00,11:00,10,Blue\n" +
		"X2,A,C,14:00,16:00,20,Blue\n"
	retimedEdition   = "K1,A,C,9:20,11:20,20,Blue\nK2,A,C,14:30,16:30,20,Blue\nK4,A,C,20:00,22:00,20,Blue\n"
	unrelatedEdition = "Z9,A,B,6:00,7:00,5,Green\n"
)

func readEdition(t *testing.T, group *rig.Group, rows string) *station.Timetable {
	t.Helper()
	path := filepath.Join(t.TempDir(), "timetable.csv")
	require.NoError(t, os.WriteFile(path, []byte("trip,from,to,departs,arrives,fare,carrier\n"+rows), 0o600))
	catalog := group.Office.Catalog()
	seats := &station.BusSize{Seats: 9}
	options := feed.Options{Currency: catalog.Group.Currency, Current: catalog.Timetable, Seats: seats}
	result, err := feed.Read(t.Context(), path, options)
	require.NoError(t, err)
	return result.Timetable
}

func importEdition(t *testing.T, group *rig.Group, rows string) {
	t.Helper()
	edition, err := group.Office.PrepareEdition(t.Context(), group.Office.Ledger, readEdition(t, group, rows))
	require.NoError(t, err)
	require.NoError(t, group.Office.ApplyEdition(t.Context(), supervisor, edition, "timetable.csv"))
}

// newBlueGroup sells one ticket on K1 from its second stop, two on K2 and none on K3.
func newBlueGroup(t *testing.T, backend rig.Backend) *rig.Group {
	t.Helper()
	group := rig.New(t, rig.Options{Backend: backend, Timetable: &station.Timetable{}})
	importEdition(t, group, blueEdition)
	kiosk := group.Join("K1", station.Kiosk)
	kiosk.MustSell(group.Ride("B", "C", 0), 1)
	kiosk.MustSell(group.Ride("A", "C", 4*time.Hour), 2)
	return group
}

func findManifest(t *testing.T, group *rig.Group, trip string) report.Manifest {
	t.Helper()
	id, err := reportsOf(group).FindDeparture(t.Context(), trip, serviceDate)
	require.NoError(t, err)
	return must(reportsOf(group).Manifest(t.Context(), id))(t)
}

// dayHistory is what the reports say of serviceDate, with times in UTC.
type dayHistory struct {
	Listed     []station.DepartureID
	Sheets     []report.Run
	Settlement []report.Run
}

func readDayHistory(t *testing.T, group *rig.Group) dayHistory {
	t.Helper()
	reports := reportsOf(group)
	history := dayHistory{Settlement: must(reports.Settlement(t.Context(), report.Day(serviceDate), ""))(t).Runs}
	for _, departure := range must(reports.ListDepartures(t.Context(), serviceDate))(t) {
		run := findManifest(t, group, departure.Trip).Run
		run.Departs = run.Departs.UTC()
		history.Listed = append(history.Listed, departure.ID)
		history.Sheets = append(history.Sheets, run)
	}
	return history
}

func TestManifest_UnchangedByLaterImports(t *testing.T) {
	t.Parallel()
	editions := []string{redEdition, renamedEdition, retimedEdition, unrelatedEdition, blueEdition}
	ages := map[string]time.Duration{
		"same day":    15 * time.Hour,
		"two days":    48 * time.Hour,
		"three weeks": 21 * 24 * time.Hour,
	}
	for name, age := range ages {
		for _, backend := range rig.Backends {
			t.Run(name+"/"+string(backend), func(t *testing.T) {
				group := newBlueGroup(t, backend)
				group.Advance(age)
				expected := readDayHistory(t, group)
				require.Len(t, expected.Sheets, 3)
				require.Equal(t, "Blue", expected.Sheets[1].Carrier)
				require.Equal(t, 2, expected.Sheets[1].Passengers)

				for _, rows := range editions {
					importEdition(t, group, rows)
					require.Equal(t, expected, readDayHistory(t, group), "after importing %s", rows)
					group.Advance(time.Minute)
				}
			})
		}
	}
}

func TestListDepartures_ImportDuringTheDay(t *testing.T) {
	t.Parallel()
	group := newBlueGroup(t, rig.SQLite)
	group.Advance(4 * time.Hour) // K1 has arrived, and K2 has not left
	importEdition(t, group, redEdition)
	group.Advance(10 * time.Hour)
	expected := readDayHistory(t, group)
	var carriers []string
	for _, sheet := range expected.Sheets {
		carriers = append(carriers, sheet.Carrier)
	}
	require.Equal(t, []string{"Blue", "Red", "Red"}, carriers)

	for _, rows := range []string{retimedEdition, blueEdition, unrelatedEdition} {
		importEdition(t, group, rows)
		require.Equal(t, expected, readDayHistory(t, group), "after importing %s", rows)
		group.Advance(24 * time.Hour)
	}
}

func TestFindDeparture_TimetableReplacedByFormat1(t *testing.T) {
	t.Parallel()
	group := newBlueGroup(t, rig.SQLite)
	group.Advance(21 * 24 * time.Hour)
	body := must(readEdition(t, group, redEdition).Encode())(t)
	err := group.Office.Amend(t.Context(), supervisor, func(_ *station.Catalog, change *station.Amendment) error {
		change.Put(station.Record{Kind: station.TimetableRecord, Body: body})
		return nil
	})
	require.NoError(t, err)

	actual := findManifest(t, group, "k2")
	require.Equal(t, "Blue", actual.Carrier)
	require.Equal(t, report.Earnings{Departures: 1, Passengers: 2, Gross: 40_00, Commission: 3_20}, actual.Earnings)
}

func TestRecords_OmitPastEditions(t *testing.T) {
	t.Parallel()
	group := newBlueGroup(t, rig.SQLite)
	importEdition(t, group, redEdition)

	require.Len(t, must(group.Office.Ledger.ListPastEditions(t.Context()))(t), 1)
	for _, record := range must(group.Office.Ledger.Records(t.Context(), 0))(t) {
		require.NotEqual(t, station.PastEditionRecord, record.Kind)
	}
}

// requireCommissions checks K1 and K2 in the settlement and on their departure sheets.
func requireCommissions(t *testing.T, group *rig.Group, expected ...station.Money) {
	t.Helper()
	history := readDayHistory(t, group)
	for _, runs := range [][]report.Run{history.Settlement, history.Sheets} {
		require.Equal(t, expected, []station.Money{runs[0].Commission, runs[1].Commission})
	}
}

func TestSettlement_RateChangeAfterClosing(t *testing.T) {
	t.Parallel()
	group := newBlueGroup(t, rig.SQLite)
	group.SetRule("commission_percent", 10)
	require.NoError(t, reportsOf(group).CloseDay(t.Context(), supervisor, serviceDate))
	group.SetRule("commission_percent", 50)

	requireCommissions(t, group, 1_00, 4_00)
}

func TestSettlement_RateChangeAfterDeparture(t *testing.T) {
	t.Parallel()
	group := newBlueGroup(t, rig.SQLite)
	group.Advance(80 * time.Minute) // K1 has started, and its passenger boards later
	group.SetRule("commission_percent", 50)
	requireCommissions(t, group, 80, 20_00)

	group.Advance(21 * 24 * time.Hour)
	importEdition(t, group, unrelatedEdition)
	group.SetRule("commission_percent", 1)
	requireCommissions(t, group, 80, 20_00)
}

func TestSettlement_Format1RateChangeKeepsItsFigures(t *testing.T) {
	t.Parallel()
	group := newBlueGroup(t, rig.SQLite)
	group.Advance(12 * time.Hour)
	require.NoError(t, reportsOf(group).CloseDay(t.Context(), supervisor, serviceDate))
	err := group.Office.Amend(t.Context(), supervisor, func(_ *station.Catalog, change *station.Amendment) error {
		change.Log(station.Note{Action: "rule_set", Subject: "commission_percent", Detail: "10%"})
		return nil
	})
	require.NoError(t, err)
	requireCommissions(t, group, 1_00, 4_00)

	group.SetRule("commission_percent", 50)
	requireCommissions(t, group, 1_00, 4_00)
}

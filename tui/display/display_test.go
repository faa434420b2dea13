package display_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/i18n"
	"wicket/station/query"
	"wicket/station/sample"
	"wicket/store/testserver"
	"wicket/tui/display"
	"wicket/tui/tuitest"
)

func TestMain(m *testing.M) { testserver.RunTests(m) }

// startDisplay shows the stop A at 80x24.
func startDisplay(
	t *testing.T, queries *query.Service, frameInterval time.Duration, languages ...i18n.Language,
) *tuitest.Terminal {
	config := display.Config{
		Queries: queries, Station: "A", Languages: languages, FrameInterval: frameInterval,
	}
	return tuitest.StartModel(t, display.New(t.Context(), config), 80, 24)
}

func TestDisplay_FollowsDispatchAndOutage(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMariaDB, SeatCount: 4})
	service := cluster.AdminApp.Admin
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	terminal := startDisplay(t, cluster.OpenApp(kiosk.App.Dir).Queries, time.Hour, i18n.English)
	terminal.WaitForText("DEPARTURES A", "08:30 C Blue Coach 1 4 On time", "via B L18")

	first := cluster.FindRide("A", "C", 0)
	second := cluster.FindRide("A", "C", 30*time.Minute)
	kiosk.MustSell(first, 4)
	_, err := service.SetDelay(ctx, station.Actor{}, first.ID, 50*time.Minute)
	require.NoError(t, err)
	_, err = service.SetGates(ctx, station.Actor{}, first.ID, admin.StopGate{Gate: "7"})
	require.NoError(t, err)
	_, err = service.CancelDeparture(ctx, station.Actor{}, second.ID)
	require.NoError(t, err)
	terminal.WaitForText("08:30 C Blue Coach 7 Full Delayed", "now 09:20", "09:00 C Blue Coach CANCELLED")

	kiosk.DisconnectLedger()
	terminal.WaitForText("08:30 C Blue Coach 7 – Delayed", "09:30 C Blue Coach 1 – Scheduled", "Please ask at a window")
	cluster.AdvanceClock(66 * time.Minute)
	terminal.WaitForTextGone("CANCELLED").WaitForText("now 09:20")
	kiosk.Reconnect()
	terminal.WaitForText("09:30 C Blue Coach 1 4 On time")

	for _, step := range []struct {
		stage    station.Stage
		expected string
	}{{station.StageBoarding, "BOARDING"}, {station.StageDeparted, "Departed"}} {
		_, err = service.RecordStage(ctx, station.Actor{}, first.ID, admin.StageChange{Stop: "A", Stage: step.stage})
		require.NoError(t, err)
		terminal.WaitForText(step.expected)
	}
	cluster.AdvanceClock(3 * time.Minute)
	terminal.WaitForTextGone("08:30")
	require.NoError(t, terminal.Press("q", "esc", "ctrl+c").WaitForExit())
}

func TestDisplay_PagesAndLanguages(t *testing.T) {
	t.Parallel()
	everyTenMinutes := sample.NewLineTimetable(wickettest.Stops, 144, 45, 45_00)
	cluster := wickettest.NewCluster(t, wickettest.Options{
		Timetable: everyTenMinutes, StartTime: time.Date(2027, 3, 1, 15, 2, 0, 0, time.UTC), // 23:02 in Shanghai
	})
	alternating := startDisplay(t, cluster.AdminApp.Queries, 0, i18n.English, i18n.Chinese)
	alternating.WaitForText("Page 1 of 2", "23:10").WaitForText("第 1 页", "正点")
	alternating.WaitForText("Page 2 of 2", "00:10 C Blue Coach 1 45 Tomorrow").WaitForText("第 2 页", "明日")

	// A change on another page is shown at once.
	fixed := startDisplay(t, cluster.AdminApp.Queries, time.Hour, i18n.English).WaitForText("Page 1 of 2")
	_, err := cluster.AdminApp.Admin.CancelDeparture(
		t.Context(),
		station.Actor{},
		cluster.FindRide("A", "C", 90*time.Minute).ID,
	)
	require.NoError(t, err)
	fixed.WaitForText("Page 2 of 2", "CANCELLED")
}

package integration

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/i18n"
	"wicket/tui/display"
	"wicket/tui/tuitest"
)

func startDisplayOn(t *testing.T, application *app.App) *tuitest.Terminal {
	config := display.Config{
		Queries: application.Queries, Station: "A", Languages: []i18n.Language{i18n.English}, FrameInterval: time.Hour,
	}
	return tuitest.StartModel(t, display.New(t.Context(), config), 80, 24)
}

func TestDisplay_ShowsChangesDuringOutage(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cluster := newCluster(t, wickettest.BackendMariaDB)
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	wickettest.WaitUntil(t, "the kiosk's address", func() bool {
		published, _ := kiosk.Catalog().FindPeer(kiosk.Terminal.ID)
		return published.Address != ""
	})
	officeDir := filepath.Join(t.TempDir(), "D1")
	params := app.JoinParams{
		Servers: kiosk.App.Settings.Servers,
		Name:    "D1",
		Kind:    station.TerminalOffice,
		Station: "A",
	}
	_, err := app.JoinGroup(ctx, officeDir, params, cluster.AppOptions("D1"))
	require.NoError(t, err)

	// The process beside the kiosk misses the last change before the outage, which the kiosk has downloaded.
	beside := cluster.OpenApp(kiosk.App.Dir)
	delayed := cluster.FindRide("A", "C", 0)
	cancelled := cluster.FindRide("A", "C", 30*time.Minute)
	require.NoError(t, getError(cluster.AdminApp.Admin.SetDelay(ctx, dispatcher, delayed.ID, 10*time.Minute)))
	require.NoError(t, kiosk.App.Client.RefreshCatalog(ctx))
	office := cluster.OpenApp(officeDir)
	kiosk.DisconnectLedger()

	terminals := []*tuitest.Terminal{startDisplayOn(t, beside), startDisplayOn(t, office)}
	for _, terminal := range terminals {
		terminal.WaitForText("now 08:40", "Please ask at a window")
	}
	require.NoError(t, getError(kiosk.App.Admin.CancelDeparture(ctx, dispatcher, cancelled.ID)))
	for _, terminal := range terminals {
		terminal.WaitForText("09:00 C Blue Coach CANCELLED")
	}
}

package window_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/sample"
)

func TestSell_SupervisorReclaimsStandbySeatsAtTheWindow(t *testing.T) {
	options := wickettest.Options{
		Backend:   wickettest.BackendMySQL,
		Timetable: sample.NewLineTimetable(wickettest.Stops, 4, 2, 45_00),
	}
	f := newFixtureWithOptions(t, options, "allot_percent", "100", "allot_hours", "48", "standby_percent", "100")
	ride := f.cluster.FindRide("A", "B", time.Hour)
	kiosk := f.cluster.AddNode("K1", station.TerminalKiosk)
	wickettest.WaitUntil(t, "the window to know the kiosk", func() bool {
		return f.node.App.Peers.IsReachable(kiosk.Terminal.ID)
	})
	require.NoError(t, f.node.App.Close())
	kiosk.WaitForSeats(ride, 2)
	require.NoError(t, kiosk.App.Close())
	f.node.Start(f.node.App.Dir)
	f.openWindow(i18n.English)

	f.Press("B", "enter", "enter", "enter").WaitForText("Supervisor's approval", "K1")
	f.Press("01", "enter", pin, "enter").WaitForText("held").Press("enter").WaitForText("✓ 00000001")
}

func TestSignIn_ShowsWhatCouldBeSoldOffline(t *testing.T) {
	f := newFixture(t, wickettest.BackendMySQL)
	wickettest.WaitUntil(t, "an allotment", func() bool { return f.node.Status().OfflineSeats > 0 })
	f.openWindow(i18n.English)

	f.Press("f9").WaitForText("Locked").Press(pin, "enter")

	f.WaitForText("Without servers: 5000 tickets;", "seats today, 0 tomorrow, 0 later.")
}

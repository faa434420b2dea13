package board_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
)

func TestSetup_ImplausibleValuesNeedConfirmation(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.Options{})
	terminal := startBoard(t, cluster, boardOptions{})
	terminal.Press("8", "right", "a", "A", "enter", "B", "enter", "4500", "enter").WaitForText("would cost 4500.00")
	require.Empty(t, cluster.AdminApp.Client.Catalog().FareOverrides)
	terminal.Press("esc", "backspace", "enter").WaitForText("would cost 450.00")
	terminal.Press("y").WaitForText("Done.", "A B 450.00")
	require.Equal(t, station.Money(450_00), cluster.FindRide("A", "B", time.Hour).Fare)

	terminal.Press("right").WaitForText("Share of the full fare")
	for _, setting := range new(station.Rules).Settings() {
		if setting.Name == "real_name_routes" {
			break
		}
		terminal.Press("down")
	}
	terminal.Press("enter", "Lnie", "enter").WaitForText(`No route or trip is named "Lnie"`)
	require.Empty(t, cluster.AdminApp.Client.Catalog().Rules.RealNameRoutes)
}

func TestDispatch_ImplausibleSeatCountNeedsConfirmation(t *testing.T) {
	t.Parallel()
	terminal := startBoard(t, newCluster(t, wickettest.Options{}), boardOptions{})
	terminal.Press("2").WaitForText("▸ 08:30", "0/45")
	terminal.Press("w", "450", "enter", "enter", "enter", "enter").WaitForText("would have 450 seats")
	terminal.Press("y").WaitForText("0/450")
}

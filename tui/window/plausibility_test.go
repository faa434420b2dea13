package window_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
)

func TestCashDrop_AboveExpectedCashAsksForSupervisor(t *testing.T) {
	d := openDesk(t)
	d.Press("f10", "f2", "5000", "enter").See("Record 5000.00")
	d.Press("enter").See("Supervisor's approval", "A cash drop of 5000.00 needs a supervisor")
	require.NotContains(t, d.Screen(), "200.00")
	require.Equal(t, station.ActionCashDropRefused, d.lastEntry(station.ActionCashDrop).Note.Action)
	d.Press("01", "enter", pin, "enter").See("5000.00 is recorded")
}

func TestOpenShift_ImplausibleFloatNeedsConfirmation(t *testing.T) {
	d := openDesk(t)
	d.Press("f10", "enter", "200", "enter").See("counted?").Press("enter").See("Balanced")
	d.Press("enter").See("Sign in").Press("07", "enter", pin, "enter").See("Open a shift")
	d.Press("20000", "enter").See("The float would be 20000.00")
	_, isOpen := d.till.Shift()
	require.False(t, isOpen)
	d.Press("esc", "ctrl+u", "250", "enter").See("with a float of 250.00")
}

package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/tui/printer/printertest"
)

func TestPrinter_SetTestAndStatus(t *testing.T) {
	t.Parallel()
	wicket := newSubprocessRunner(t, newWindowFixture(t, wickettest.BackendSQLite, newDemoTimetable()).dataDir)
	device := printertest.Start(t)

	wicket.requireFailure(t, "has no printer", "printer", "test")
	wicket.requireFailure(t, "not a kind of printer", "printer", "set", "laser", "x")
	wicket.requireSuccess(t, "Saved", "printer", "set", "tcp", device.Settings().Target, "--paper", "58")
	wicket.requireSuccess(t, "58 mm", "printer", "test")
	require.Contains(t, device.WaitForPrintouts(1)[0].Text, "\n12345678901234567890123456789012\n")

	device.SetPaperState(printertest.PaperOut)
	wicket.requireFailure(t, "out of paper", "printer", "status")
}

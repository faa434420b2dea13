package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
)

func TestDemo_DisplayShowsEachStatus(t *testing.T) {
	t.Parallel()
	terminal, _ := startInTerminal(t, "wicket", "demo", "--display")
	terminal.WaitForText("DEPARTURES East Station", "BOARDING", "Delayed", "CANCELLED", "Page 1 of 2")
	require.NoError(t, terminal.Press("ctrl+c").WaitForExit())
}

func TestDisplay_RejectsWrongFlags(t *testing.T) {
	t.Parallel()
	wicket := newInProcessRunner(t, newWindowFixture(t, wickettest.BackendSQLite, newDemoTimetable()).dataDir)
	wicket.requireFailure(t, `no stop "Atlantis"`, "display", "--station", "Atlantis")
	wicket.requireFailure(t, "use en or zh", "display", "--languages", "en,fr")
	wicket.requireFailure(t, "from 1 to 600", "display", "--seconds", "0")
}

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCommands_AcceptOtherSpellings(t *testing.T) {
	dir := t.TempDir()
	wicket := newInProcessRunner(t, filepath.Join(dir, "terminal"))
	path := filepath.Join(dir, "timetable.csv")
	require.NoError(t, os.WriteFile(path, []byte("trip,from,to,departs,fare,seats\nK1,Leeds,Łódź,8:00,5,9\n"), 0o600))
	wicket.requireSuccess(t, "", "init", "--timezone", "Europe/Berlin", "--currency", "EUR")
	wicket.requireSuccess(t, "", "import", path, "--yes")

	wicket.requireSuccess(t, "K1", "departures", "--from", "leeds", "--to", "lodz", "--date", "2100-01-01")
	wicket.requireSuccess(t, "", "report", "daily", "--by", "payment")
	wicket.requireSuccess(t, "", "report", "tickets", "--ended", "Voided")
	wicket.requireFailure(t, "did you mean import?", "imprt")
	wicket.requireFailure(t, "did you mean undo?", "source", "undi")
}

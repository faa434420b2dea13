package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSource_ImportListUndoAndRemove(t *testing.T) {
	dir := t.TempDir()
	wicket := newInProcessRunner(t, filepath.Join(dir, "terminal"))
	writeFile := func(name, content string) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	matrix := writeFile("matrix.csv", "stop,K1\nEast,08:00\nMill,08:30\nPort,09:00\n")
	triangle := writeFile("triangle.csv", "East\n20,Mill\n45,25,Port\n")
	mill := writeFile("mill.csv", "trip,from,to,departs,arrives,fare,seats\nK1,mill,Port,8:30,9:00,25,40\n")
	departuresArgs := []string{"departures", "--from", "East", "--to", "Port", "--date", "2100-01-01"}

	wicket.requireSuccess(t, "", "init", "--timezone", "Europe/Berlin", "--currency", "EUR")
	wicket.requireSuccess(t, "Layout: a fare triangle",
		"import", matrix, "--fares", triangle, "--source", "east", "--seats", "40", "--yes")
	wicket.requireSuccess(t, "K1 08:30 = K1 (east)", "import", mill, "--source", "mill", "--yes")
	wicket.requireFailure(t, "east, mill", "export", "timetable")

	dearer := writeFile("dearer.csv", "East\n20,Mill\n50,25,Port\n")
	wicket.requireFailure(t, "in the past", "import", dearer, "--source", "east", "--from", "2001-01-01")
	wicket.requireSuccess(t, "45.00 → 50.00", "import", dearer, "--source", "east", "--from", "2100-01-01", "--yes")
	wicket.requireSuccess(t, "upcoming", "source", "list")
	wicket.requireSuccess(t, "50.00", departuresArgs...)
	wicket.requireSuccess(t, "45.00", "export", "timetable", "--source", "east")

	wicket.requireFailure(t, "--yes", "source", "undo", "east")
	wicket.requireSuccess(t, "50.00 → 45.00", "source", "undo", "east", "--yes")
	wicket.requireSuccess(t, "45.00", departuresArgs...)
	wicket.requireSuccess(t, "Source: east, which is removed", "source", "remove", "east", "--yes")
	wicket.requireFailure(t, "no stop", departuresArgs...)
}

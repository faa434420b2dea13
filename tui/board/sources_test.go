package board_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
)

func TestSources_ImportAndUndo(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "red.csv")
	require.NoError(t, os.WriteFile(path, []byte("stop,R1\nA,8:00\nQuay,7:00\n"), 0o600))
	cluster := newCluster(t, wickettest.Options{Backend: wickettest.BackendSQLite})
	terminal := startBoard(t, cluster, boardOptions{})

	terminal.Press("8", "shift+tab").WaitForText("default", "in use").Press("a")
	terminal.WaitForText("› Source").Press("red", "enter")
	terminal.WaitForText("› Timetable file").Press(path, "enter")
	for _, prompt := range []string{"› Fares file", "› First day"} {
		terminal.WaitForText(prompt).Press("enter")
	}
	terminal.WaitForText("› Seats").Press("30", "enter")
	terminal.WaitForText("› Encoding").Press("enter")
	terminal.WaitForText("row 3, column B").Press("esc")

	require.NoError(t, os.WriteFile(path, []byte("stop,R1\nA,8:00\nQuay,9:00\n"), 0o600))
	terminal.WaitForText("› Encoding").Press("enter")
	terminal.WaitForText("stops down and trips across", "Sources that stay as they are: default").Press("y")
	terminal.WaitForText("The timetable is in use.", "red.csv").Press("down", "u")
	terminal.WaitForText("Source: red, which is removed").Press("y")
	terminal.WaitForText("The change is undone.")
	require.Len(t, cluster.AdminApp.Client.Catalog().Sources.ListActive(), 1)
}

package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/tui/printer"
	"wicket/tui/printer/printertest"
)

func TestSetup_NewStationResumesAfterCancel(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	dataDir := filepath.Join(t.TempDir(), "w1")
	workingDir := t.TempDir()
	device := printertest.Start(t)

	terminal, _ := startInTerminal(t, "wicket", "--dir", dataDir)
	terminal.WaitForText("Welcome").Press("down", "enter")
	terminal.WaitForText("› Time zone").Press("火星")
	terminal.WaitUntil("the cursor after wide text", func(screen string) bool {
		const inputWidth = 4
		x, y := terminal.CursorPosition()
		prefix, _, hasInput := strings.Cut(strings.Split(screen, "\n")[y], "火星")
		return hasInput && x == len([]rune(prefix))+inputWidth
	})
	terminal.Press("enter")
	terminal.WaitForText("› Currency").Press("CNY", "enter")
	terminal.WaitForText("is not a time zone", "› Time zone").Press("ctrl+u", "Asia/Shanghai", "enter")
	terminal.WaitForText("› Currency").Press("enter")
	terminal.WaitForText("› Timetable file").Press("ctrl+c")
	terminal.WaitForText("to go on with the set-up")
	require.NoError(t, terminal.WaitForExit())

	terminal, _ = startInTerminal(t, "sh", "-c", `cd "$1" && exec wicket --dir "$2"`, "sh", workingDir, dataDir)
	terminal.WaitForText("› Timetable file").Press("ctrl+n")
	for _, prompt := range []string{"examples,", "› Fares file", "› Source", "› Seats", "Trips: 3 (3 new"} {
		terminal.WaitForText(prompt).Press("enter")
	}
	require.FileExists(t, filepath.Join(workingDir, "timetable.xlsx"))
	terminal.WaitForText("tickets come out").Press("down", "enter")
	terminal.WaitForText("› Address").Press(device.Settings().Target, "enter")
	terminal.WaitForText("› Paper").Press("enter").WaitForText("› Columns").Press("42", "enter")
	terminal.WaitForText("› Character set gbk").Press("enter").WaitForText("› Cash drawer").Press("enter")
	require.Contains(t, device.WaitForPrintouts(1)[0].Text, "9012\n")
	for _, prompt := range []string{"keep this printer", "› Station", "› Window's name", "› Operator", "› Name"} {
		terminal.WaitForText(prompt).Press("enter")
	}
	terminal.WaitForText("› PIN").Press("4321", "enter")
	terminal.WaitForText("› PIN again").Press("4321", "enter")
	terminal.WaitForText("Sign in").Press("01", "enter", "4321", "enter")
	terminal.WaitForText("Open a shift", "standalone")
	settings, err := printer.LoadSettings(dataDir)
	require.NoError(t, err)
	require.Equal(t, 42, settings.ColumnCount())
}

func TestSetup_JoinsGroup(t *testing.T) {
	t.Parallel()
	fixture := newWindowFixture(t, wickettest.BackendMySQL, newDemoTimetable())
	terminal, _ := startInTerminal(t, "wicket", "--dir", filepath.Join(t.TempDir(), "w1"))
	terminal.WaitForText("Welcome").Press("down", "enter")
	terminal.WaitForText("› Time zone").Press("esc")
	terminal.WaitForText("Welcome").Press("down", "down", "enter")
	terminal.WaitForText("› MySQL").Press(fixture.DSN, "enter")
	terminal.WaitForText("› Redis").Press(fixture.Redis.URL(), "enter")
	terminal.WaitForText("tickets come out").Press("enter")
	terminal.WaitForText("› Station").Press("nbg", "enter")
	terminal.WaitForText("› Window's name").Press("enter")
	terminal.WaitForText("Ningbo Port 宁波港 · W1", "● online", "Sign in")
}

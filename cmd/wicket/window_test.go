package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/timetable"
	"wicket/tui/printer/printertest"
	"wicket/tui/tuitest"
)

func TestWindow_ShiftWithOutages(t *testing.T) {
	t.Parallel()
	schedule := newDemoTimetable()
	// Keep the trips that cost 68.00, and none whose sales close, or whose refund fee rises, during the test.
	schedule.Trips = slices.DeleteFunc(schedule.Trips, func(trip timetable.Trip) bool {
		return schedule.Routes[trip.Route].ID != "K100" || trip.Starts[0].Duration() < 12*time.Hour
	})
	fixture := newWindowFixture(t, wickettest.BackendMySQL, schedule)
	device := printertest.Start(t).SaveSettings(fixture.dataDir)
	terminal, _ := fixture.openShift(t, "wicket")
	terminal.WaitForText("● online")

	terminal.KeyPressCount = 0
	terminal.Press("hz", "enter", "enter", "enter", "enter").WaitForText("✓ 00000001", "last 00000001")
	require.LessOrEqual(t, terminal.KeyPressCount, 6, "key presses for a typical sale")
	terminal.KeyPressCount = 0
	terminal.Press("f3", "enter").WaitForText("✓ 00000002")
	require.Equal(t, 2, terminal.KeyPressCount, "key presses to repeat a sale")

	observer := fixture.OpenApp(fixture.dataDir)
	departureID := fixture.ListTickets()[0].Departure
	wickettest.WaitUntil(t, "an allotment on the departure", func() bool {
		reserved, err := observer.Journal.GetReservedResources(t.Context())
		return err == nil &&
			slices.ContainsFunc(reserved.Seats, func(seat station.Claim) bool { return seat.Departure == departureID })
	})

	fixture.node.RedisProxy.Disconnect()
	terminal.Press("f3", "100", "enter").WaitForText("no Redis", "Sold ✓", "Change 32.00")
	fixture.node.MySQLProxy.Stall()
	terminal.Press("f3", "200", "enter").WaitForText("○ offline", "unsynced", "Sold ✓", "Change 132.00")
	terminal.Press("f4", "1", "enter").WaitForText("needs the ledger").Press("esc")

	fixture.node.MySQLProxy.Restore()
	fixture.node.RedisProxy.Restore()
	terminal.WaitForText("● online").WaitForTextGone("unsynced")
	terminal.Press("f4", "1", "enter").WaitForText("Fee 6.80", "Pay back (cash) 61.20")
	terminal.Press("enter", "enter").WaitForText("✓ 00000001 refunded").Press("esc")

	terminal.Press("f5", "Passenger A", "enter").WaitForText("Nothing matches").Press("esc")

	terminal.Press("f10", "enter", "410.80", "enter").WaitForText("410.80 counted?")
	terminal.Press("enter").WaitForText("Issued × 4 272.00", "Refunded × 1 61.20", "Cash expected 410.80", "Balanced")
	terminal.Press("enter").WaitForText("Sign in").Press("ctrl+c")
	require.NoError(t, terminal.WaitForExit())

	logContent, err := os.ReadFile(filepath.Join(fixture.dataDir, "window.log"))
	require.NoError(t, err)
	require.Contains(t, string(logContent), "server unreachable")
	require.NotContains(t, string(logContent), "Passenger A")

	// An attempt that the stall interrupted may have committed, in which case sync has voided it.
	tickets := slices.DeleteFunc(fixture.ListTickets(), func(ticket station.Ticket) bool {
		return ticket.State == station.TicketVoid
	})
	require.Len(t, tickets, 4)
	printouts := device.WaitForPrintouts(6)
	require.Len(t, printouts, 6)
	require.Contains(t, printouts[4].Text, "REFUND SLIP")
	require.Contains(t, printouts[5].Text, "SHIFT SHEET")
}

func TestWindow_InterruptionReleasesHold(t *testing.T) {
	t.Parallel()
	for name, interrupt := range map[string]func(*testing.T, *tuitest.Terminal, *exec.Cmd){
		"ctrl+c": func(t *testing.T, terminal *tuitest.Terminal, _ *exec.Cmd) {
			require.NoError(t, terminal.Press("ctrl+c").WaitForExit())
		},
		"hang-up": func(t *testing.T, terminal *tuitest.Terminal, _ *exec.Cmd) {
			require.NoError(t, terminal.Disconnect().WaitForExit())
		},
		"terminate": func(t *testing.T, terminal *tuitest.Terminal, cmd *exec.Cmd) {
			require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
			require.NoError(t, terminal.WaitForExit())
		},
		"lock": func(_ *testing.T, terminal *tuitest.Terminal, _ *exec.Cmd) {
			terminal.Press("f9").WaitForText("Locked")
		},
		"too small": func(_ *testing.T, terminal *tuitest.Terminal, _ *exec.Cmd) {
			terminal.Resize(60, 20)
			terminal.WaitForText("too small").Resize(160, 48)
			terminal.WaitForText("› Tickets", "Last ticket")
		},
	} {
		t.Run(name, func(t *testing.T) {
			fixture := newWindowFixture(t, wickettest.BackendSQLite, newDemoTimetable())
			terminal, cmd := fixture.openShift(t, "wicket")
			terminal.Press("hz", "enter", "9", "enter", "2", "enter").WaitForText("held")
			require.Equal(t, 2, fixture.countHeldSeats(t))

			interrupt(t, terminal, cmd)
			wickettest.WaitUntil(t, "the seats to be released", func() bool { return fixture.countHeldSeats(t) == 0 })
			require.Empty(t, fixture.ListTickets())
		})
	}
}

func TestWindow_ShiftAndFailedSignInsSurviveCrash(t *testing.T) {
	t.Parallel()
	fixture := newWindowFixture(t, wickettest.BackendSQLite, newDemoTimetable())
	terminal, cmd := fixture.openShift(t, "wicket")
	killAndRestart := func() {
		require.NoError(t, cmd.Process.Kill())
		_ = terminal.WaitForExit() // It reports the signal.
		terminal, cmd = startInTerminal(t, "wicket", "--dir", fixture.dataDir)
		terminal.WaitForText("Clerk 07 has a shift open")
	}
	terminal.Press("nb", "enter", "9", "enter", "enter", "enter").WaitForText("✓ 00000001")

	killAndRestart()
	terminal.Press("1234", "enter").WaitForText("· Clerk 07").Press("f1")
	// The window prompts about the sale only if it was killed before the journal recorded the acknowledgement.
	terminal.WaitUntil("the help or a prompt", func(screen string) bool {
		return strings.Contains(screen, "Keys") || strings.Contains(screen, "Please check")
	})
	terminal.Press("esc", "esc", "f10").WaitForText("Float 200.00").Press("f9").WaitForText("Locked")
	for range 3 {
		terminal.Press("0000").WaitForTextGone("is wrong").Press("enter").WaitForText("is wrong")
	}

	killAndRestart()
	terminal.Press("1234", "enter").WaitForText("Too many wrong PINs")
}

func TestScreens_RequireTerminal(t *testing.T) {
	t.Parallel()
	wicket := newSubprocessRunner(t, newWindowFixture(t, wickettest.BackendSQLite, newDemoTimetable()).dataDir)
	wicket.requireFailure(t, "needs a terminal")
	wicket.requireFailure(t, "needs a terminal", "demo")
}

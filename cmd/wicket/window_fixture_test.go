package main

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/sample"
	"wicket/station/timetable"
	"wicket/tui/tuitest"
)

// windowFixture is a cluster with operator 07, and a window's data directory that no process has open.
type windowFixture struct {
	*wickettest.Cluster
	node    *wickettest.Node
	dataDir string
}

func newWindowFixture(t testing.TB, backend wickettest.Backend, schedule *timetable.Timetable) windowFixture {
	skipIfShort(t)
	schedule.TimeZone = getMorningZone()
	cluster := wickettest.NewCluster(t, wickettest.Options{
		Backend: backend, Timetable: schedule, StartTime: time.Now(),
	})
	clerk := station.Operator{ID: "07", Name: "Clerk 07", Role: station.RoleClerk}
	require.NoError(t, clerk.SetPIN("1234"))
	require.NoError(t, cluster.AdminApp.Admin.PutOperator(t.Context(), station.Actor{}, clerk))
	node := cluster.AddNode("W3", station.TerminalWindow)
	require.NoError(t, node.App.Close())
	return windowFixture{Cluster: cluster, node: node, dataDir: node.App.Dir}
}

func newDemoTimetable() *timetable.Timetable {
	return sample.NewDemoTimetable(station.NewDate(time.Now()))
}

// startInTerminal runs program in an emulated terminal of 80 by 24 cells.
func startInTerminal(t testing.TB, program string, args ...string) (*tuitest.Terminal, *exec.Cmd) {
	skipIfShort(t)
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), "WICKET_LANG=", "LC_ALL=C.UTF-8")
	return tuitest.StartCommand(t, cmd, 80, 24), cmd
}

// openShift starts program on f.dataDir, signs in, and opens a shift with a float of 200.
func (f windowFixture) openShift(t testing.TB, program string) (*tuitest.Terminal, *exec.Cmd) {
	terminal, cmd := startInTerminal(t, program, "--dir", f.dataDir)
	terminal.WaitForText("Sign in").Press("07", "enter", "1234", "enter").WaitForText("Open a shift")
	terminal.Press("200", "enter").WaitForText("The shift is open")
	return terminal, cmd
}

// countHeldSeats counts the held seats on today's departures to Hangzhou, as another terminal sees them.
func (f windowFixture) countHeldSeats(t testing.TB) int {
	today := station.NewDate(time.Now().In(f.AdminApp.Client.Catalog().Timetable.Zone("EAST")))
	rides, err := f.AdminApp.Queries.ListAvailability(t.Context(), "EAST", "HANGZHOU", today)
	require.NoError(t, err)
	heldCount := 0
	for _, ride := range rides {
		heldCount += ride.Counts.Held
	}
	return heldCount
}

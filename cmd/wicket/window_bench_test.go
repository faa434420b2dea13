package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/timetable"
	"wicket/tui/tuitest"
)

// newLargeTimetable returns 5,000 stops, all served by 2,000 daily departures.
// Every trip calls at Hub, so its list of departures is the longest possible.
func newLargeTimetable() *timetable.Timetable {
	const (
		stopCount      = 5000
		tripCount      = 2000
		fixedStopCount = 2 // East Station and Hub
		callsAfterHub  = 3
	)
	schedule := &timetable.Timetable{
		Stops:    []timetable.Stop{{ID: "EAST", Name: "East Station"}, {ID: "HUB", Code: "hub", Name: "Hub"}},
		Routes:   []timetable.Route{{ID: "line", Name: "Line", Carrier: "Blue Coach"}},
		Services: []timetable.Service{{Weekdays: timetable.EveryDay}},
		Fares:    []timetable.FareRule{{Price: 45_00}},
	}
	for i := fixedStopCount; i < stopCount; i++ {
		schedule.Stops = append(schedule.Stops, timetable.Stop{
			ID:   station.StopID(fmt.Sprint("S", i)),
			Code: fmt.Sprint(i),
			Name: string([]rune{'一' + rune(i), '水' + rune(i%700), '站'}),
		})
	}
	for tripIndex := range tripCount {
		visits := []timetable.Visit{{Stop: 0}, {Stop: 1, Arrives: 1800, Departs: 1800}}
		for callIndex := range callsAfterHub {
			offset := timetable.Seconds(3600 * (callIndex + 1))
			stopIndex := fixedStopCount + (tripIndex*callsAfterHub+callIndex)%(stopCount-fixedStopCount)
			visits = append(visits, timetable.Visit{Stop: int32(stopIndex), Arrives: offset, Departs: offset})
		}
		name := fmt.Sprint("K", tripIndex)
		start := timetable.Seconds(tripIndex) * timetable.SecondsPerDay / tripCount
		schedule.Trips = append(schedule.Trips, timetable.Trip{
			ID: name, Name: name, Gate: "1", Seats: 45, Starts: []timetable.Seconds{start}, Visits: visits,
		})
	}
	return schedule
}

// BenchmarkWindow measures the time from a byte written to the program's terminal until the emulator shows the
// result. The program is built as .ci/dist builds it, and is online on MySQL and Redis. Run it with -benchtime 300x.
func BenchmarkWindow(b *testing.B) {
	skipIfShort(b)
	program := filepath.Join(b.TempDir(), "wicket")
	build := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w", "-o", program, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	require.NoError(b, err, "%s", output)
	for _, size := range []struct{ width, height int }{{80, 24}, {160, 48}} {
		b.Run(fmt.Sprintf("%dx%d", size.width, size.height), func(b *testing.B) {
			benchmarkWindow(b, program, size.width, size.height)
		})
	}
}

func benchmarkWindow(parent *testing.B, program string, width, height int) {
	fixture := newWindowFixture(parent, wickettest.BackendMySQL, newLargeTimetable())
	terminal, cmd := fixture.openShift(parent, program)
	terminal.Resize(width, height)
	terminal.WaitForText("● online")

	measureLatency := func(name string, runIteration func(iteration int) time.Duration) {
		parent.Run(name, func(b *testing.B) {
			var latencies []time.Duration
			for b.Loop() {
				latencies = append(latencies, runIteration(len(latencies)))
			}
			reportPercentiles(b, latencies)
			// The peak includes the pages of the executable, which the kernel can share and evict.
			b.ReportMetric(readMemoryMB(b, cmd.Process.Pid, "VmHWM:"), "peak-MB")
			b.ReportMetric(readMemoryMB(b, cmd.Process.Pid, "RssFile:"), "program-MB")
		})
	}

	keys := []string{"s", "z", "backspace", "backspace", "h", "u", "b", "enter", "down", "down", "up", "esc", "esc"}
	measureLatency("key-to-frame", func(iteration int) time.Duration {
		sleepBetweenKeys()
		previousFrame := removeClockLine(terminal.Screen())
		start := time.Now()
		terminal.Press(keys[iteration%len(keys)])
		terminal.WaitUntil("a new frame", func(screen string) bool { return removeClockLine(screen) != previousFrame })
		return time.Since(start)
	})
	terminal.Press("esc", "esc")
	measureLatency("enter-to-ticket", func(int) time.Duration {
		terminal.Press("hub", "enter", "enter", "enter").WaitForText("› Cash")
		sleepBetweenKeys()
		start := time.Now()
		terminal.Press("enter").WaitForText("BUS TICKET", "Sold ✓")
		return time.Since(start)
	})
	measureLatency("start", func(int) time.Duration {
		// After a kill the journal still has its allotment, which makes the start slower than after a clean exit.
		require.NoError(parent, cmd.Process.Kill())
		_ = terminal.WaitForExit()
		start := time.Now()
		cmd = exec.Command(program, "--dir", fixture.dataDir, "--lang", "en")
		terminal = tuitest.StartCommand(parent, cmd, width, height).WaitForText("Locked")
		return time.Since(start)
	})
}

func removeClockLine(screen string) string {
	_, remainder, _ := strings.Cut(screen, "\n")
	return remainder
}

// sleepBetweenKeys simulates the typing speed of a fast clerk.
func sleepBetweenKeys() { time.Sleep(60*time.Millisecond + rand.N(20*time.Millisecond)) }

func reportPercentiles(b *testing.B, latencies []time.Duration) {
	slices.Sort(latencies)
	b.ReportMetric(0, "ns/op") // It would include the sleeps.
	b.ReportMetric(latencies[len(latencies)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(latencies[len(latencies)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric(latencies[len(latencies)-1].Seconds()*1000, "max-ms")
}

// readMemoryMB returns the value of field in /proc/PID/status.
func readMemoryMB(b *testing.B, pid int, field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	require.NoError(b, err)
	_, value, _ := strings.Cut(string(status), field)
	var kilobytes float64
	_, err = fmt.Sscan(value, &kilobytes)
	require.NoError(b, err)
	return kilobytes / 1024
}

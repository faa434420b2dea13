package bench

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"regexp"
	"time"
)

// soakIntervalCount is the number of equal intervals for which the soak scenario prints a result.
const soakIntervalCount = 6

func (e *environment) measureSoak(ctx context.Context) error {
	fixture, kiosk, err := e.createKioskFixture(ctx, e.sizeTimetable(defaultSeatCount, e.SoakDuration))
	if err != nil {
		return err
	}
	pool := newConnPool(e.maxClientCount(), kiosk.Client)
	defer func() { _ = pool.closeAll() }() // The measurement is complete by then.
	sell := pool.newSalesVariant("wicket", fixture.newFutureOrders()).request
	fmt.Fprintf(e.Output, "%8s %10s %9s %12s\n", "until", "a second", "p99 ms", "peak memory")
	start := time.Now()
	for range soakIntervalCount {
		result, err := runLoad(ctx, e.maxClientCount(), e.SoakDuration/soakIntervalCount, sell)
		if err != nil {
			return err
		}
		fmt.Fprintf(e.Output, "%8s %10.0f %9.2f %12s\n",
			time.Since(start).Round(time.Second), result.perSecond, toMillis(result.p99), readPeakMemory(kiosk.Pid()))
	}
	// The log records every outage, including those too short to show in a polled status.
	log, err := os.ReadFile(kiosk.LogPath)
	if err != nil {
		return fmt.Errorf("read the kiosk's log: %w", err)
	}
	outageCount := bytes.Count(log, []byte("server unreachable"))
	fmt.Fprintf(e.Output, "  at %d buyers the terminal lost a server %d times\n", e.maxClientCount(), outageCount)
	return nil
}

var peakMemoryPattern = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// readPeakMemory returns the formatted peak resident set size of the process, or "unknown" outside Linux.
func readPeakMemory(pid int) string {
	const unknown = "unknown"
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return unknown
	}
	var kilobytes int
	if _, err := fmt.Sscanf(string(peakMemoryPattern.Find(status)), "VmHWM: %d", &kilobytes); err != nil {
		return unknown
	}
	return fmt.Sprintf("%d MB", kilobytes/1000)
}

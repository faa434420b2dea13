package bench

import (
	"bufio"
	"context"
	"fmt"
	"os/exec"
	"time"
)

const (
	// exportSampleInterval is the number of exported tickets between two readings of the peak memory.
	exportSampleInterval = 10_000
	// exportIterationCount limits the measurement to this multiple of Config.IterationDuration.
	exportIterationCount = 4
)

// measureExport runs `wicket export` on dataDir, and prints its rate and its first and last peak memory.
func (e *environment) measureExport(ctx context.Context, dataDir string) error {
	ctx, stopExport := context.WithCancel(ctx)
	defer stopExport()
	cmd := exec.CommandContext(ctx, string(e.Binary), "--dir", dataDir, "export", "tickets", "--json")
	output, err := cmd.StdoutPipe()
	if err != nil {
		return fmt.Errorf("open the export's output: %w", err)
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start the export: %w", err)
	}

	var firstPeak, lastPeak string
	var sampledCount int // the ticket count at which lastPeak was read
	start := time.Now()
	hasTimeLeft := func() bool { return time.Since(start) < exportIterationCount*e.IterationDuration }
	lines := bufio.NewScanner(output)
	for lineCount := 1; (sampledCount == 0 || hasTimeLeft()) && lines.Scan(); lineCount++ {
		if lineCount%exportSampleInterval != 0 {
			continue
		}
		sampledCount = lineCount
		lastPeak = readPeakMemory(cmd.Process.Pid)
		if lineCount == exportSampleInterval {
			firstPeak = lastPeak
		}
	}
	fmt.Fprintf(e.Output, "  export: %.0f tickets a second; peak memory %s after %d tickets, %s after %d\n",
		float64(sampledCount)/time.Since(start).Seconds(), firstPeak, exportSampleInterval, lastPeak, sampledCount)

	stopExport()
	exitErr := cmd.Wait() // An error is normal if stopExport killed the process.
	if sampledCount == 0 {
		return fmt.Errorf("the export wrote fewer than %d tickets: %w", exportSampleInterval, exitErr)
	}
	return nil
}

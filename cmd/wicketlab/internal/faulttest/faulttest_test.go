package faulttest

import (
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wicketlab/internal/harness"
	"wicket/store/testserver"
)

// Even a short run injects at least one fault of each kind.
func TestRun_NoViolations(t *testing.T) {
	testserver.SkipIfShort(t)
	dir := t.TempDir()
	binary, err := harness.BuildBinary(t.Context(), dir)
	require.NoError(t, err)

	report, err := Run(t.Context(), Config{
		Binary:    binary,
		Dir:       dir,
		Engine:    testserver.EngineMySQL84,
		Topology:  TopologySingle,
		Seed:      1,
		MinFaults: 25,
		MinSales:  200,
		MaxRate:   100,
		Timeout:   5 * time.Minute,
		Progress:  io.Discard,
	})
	t.Log(report)
	require.NoError(t, err)
	require.True(t, report.OK(), "the logged report has violations")
	require.Positive(t, report.TransferCount)
}

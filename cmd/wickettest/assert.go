package wickettest

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
)

const (
	// waitTimeout is far longer than any background job should take, even on a loaded machine.
	waitTimeout  = time.Minute
	pollInterval = 10 * time.Millisecond
)

// RequireErrorCode fails the test unless err has the code expected. The code of nil is empty.
func RequireErrorCode(t testing.TB, err error, expected station.ErrorCode) {
	t.Helper()
	require.Equal(t, expected, station.GetErrorCode(err), "error: %v", err)
}

// WaitUntil polls condition every pollInterval, and fails the test after waitTimeout.
// It calls condition on the test's goroutine, so condition may use require.
func WaitUntil(t testing.TB, description string, condition func() bool) {
	t.Helper()
	deadline := time.Now().Add(waitTimeout)
	for !condition() {
		if time.Now().After(deadline) {
			require.FailNow(t, fmt.Sprintf("timed out after %v waiting for %s", waitTimeout, description))
		}
		time.Sleep(pollInterval)
	}
}

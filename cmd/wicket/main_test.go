package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"wicket/store/testserver"
)

// TestMain puts this test binary on the PATH as wicket.
func TestMain(m *testing.M) {
	testscript.Main(serverCleanupRunner{m}, map[string]func(){"wicket": main})
}

// serverCleanupRunner stops the shared servers after the tests, because testscript.Main does not return.
type serverCleanupRunner struct{ *testing.M }

func (r serverCleanupRunner) Run() int {
	defer testserver.StopSharedServers()
	return r.M.Run()
}

func skipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("runs the program in subprocesses")
	}
}

// getMorningZone returns a time zone in which it is now morning, because the program reads the real clock.
func getMorningZone() string {
	const localHour = 8
	offsetHours := (localHour-time.Now().UTC().Hour()+36)%24 - 12
	return fmt.Sprintf("Etc/GMT%+d", -offsetHours) // The sign of an Etc zone is inverted.
}

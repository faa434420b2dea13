package integration

import (
	"flag"
	"testing"

	"wicket/store/testserver"
)

// rapidDefaults make the property tests short and deterministic, since each step is a real commit.
// Flags on the command line override them.
var rapidDefaults = map[string]string{
	"rapid.checks": "10", "rapid.seed": "1", "rapid.shrinktime": "5s", "rapid.nofailfile": "true",
}

func TestMain(m *testing.M) {
	for name, value := range rapidDefaults {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	testserver.RunTests(m)
}

// skipSlowTest skips, under -short, a test that needs no server but takes about a second or more.
func skipSlowTest(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}

package main

import (
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestScripts_Orders(t *testing.T) { runScripts(t, "testdata/orders") }

func TestScripts_Supervisor(t *testing.T) { runScripts(t, "testdata/supervisor") }

func runScripts(t *testing.T, dir string) {
	skipIfShort(t)
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:   dir,
		Setup: setScriptVariables,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"capture":  captureOutput,
			"waitfile": waitForFile,
		},
	})
}

func setScriptVariables(env *testscript.Env) error {
	env.Setenv("WICKET_DIR", env.WorkDir+"/terminal")
	env.Setenv("ZONE", getMorningZone()) // In this zone the business day does not end during a script.
	env.Setenv("DATE", time.Now().AddDate(0, 0, 3).Format(time.DateOnly))
	departureTime := time.Now().UTC().Add(30 * time.Minute)
	env.Setenv("SOON_DATE", departureTime.Format(time.DateOnly))
	env.Setenv("SOON_TIMES", departureTime.Format("15:04")+","+departureTime.Add(time.Hour).Format("15:04"))
	return nil
}

// captureOutput implements `capture VARIABLE PATTERN`, which sets VARIABLE to the first group of PATTERN
// in the last command's standard output.
func captureOutput(script *testscript.TestScript, _ bool, args []string) {
	variable, pattern := args[0], args[1]
	match := regexp.MustCompile(pattern).FindStringSubmatch(script.ReadFile("stdout"))
	if match == nil {
		script.Fatalf("no match for %s", pattern)
	}
	script.Setenv(variable, match[1])
}

// waitForFile implements `waitfile PATH`, which waits until PATH exists and is not empty.
func waitForFile(script *testscript.TestScript, _ bool, args []string) {
	const timeout, pollInterval = time.Minute, 10 * time.Millisecond
	deadline := time.Now().Add(timeout)
	for time.Now().Before(deadline) {
		if info, err := os.Stat(script.MkAbs(args[0])); err == nil && info.Size() > 0 {
			return
		}
		time.Sleep(pollInterval)
	}
	script.Fatalf("%s is still empty after %v", args[0], timeout)
}

package main

import (
	"bytes"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// commandRunner runs one wicket command, and returns its combined output and its error.
type commandRunner func(args ...string) (output string, err error)

func (run commandRunner) requireSuccess(t *testing.T, expectedText string, args ...string) {
	t.Helper()
	output, err := run(args...)
	require.NoError(t, err, "wicket %v:\n%s", args, output)
	require.Contains(t, output, expectedText, "wicket %v", args)
}

func (run commandRunner) requireFailure(t *testing.T, expectedText string, args ...string) {
	t.Helper()
	output, err := run(args...)
	require.Error(t, err, "wicket %v:\n%s", args, output)
	require.Contains(t, output, expectedText, "wicket %v", args)
}

// newInProcessRunner runs commands on dataDir in the test's process. The output ends with the error's message.
func newInProcessRunner(t *testing.T, dataDir string) commandRunner {
	return func(args ...string) (string, error) {
		var output bytes.Buffer
		root := (&cli{}).newRootCommand()
		root.SetOut(&output)
		root.SetErr(&output)
		root.SetArgs(append([]string{"--dir", dataDir, "--lang", "en"}, args...))
		err := root.ExecuteContext(t.Context())
		if err != nil {
			output.WriteString(err.Error())
		}
		return output.String(), err
	}
}

// newSubprocessRunner runs commands on dataDir without a terminal, with env added to the environment.
// The umask is 0, so a file is private only if the program makes it so.
func newSubprocessRunner(t *testing.T, dataDir string, env ...string) commandRunner {
	return func(args ...string) (string, error) {
		shellArgs := []string{"-c", `umask 0; exec wicket "$@"`, "sh", "--lang", "en", "--dir", dataDir}
		command := exec.CommandContext(t.Context(), "sh", append(shellArgs, args...)...)
		command.Env = append(os.Environ(), env...)
		output, err := command.CombinedOutput()
		return string(output), err
	}
}

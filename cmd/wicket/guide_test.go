package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var codeBlockPattern = regexp.MustCompile("(?s)```(sh|json)\n(.*?)```")

// The guide's sh blocks run in one shell. The members of each json block must appear in its output, in order.
func TestKioskGuide_ExamplesRun(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	guide, err := os.ReadFile("../../docs/kiosk.md")
	require.NoError(t, err)
	script := "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n"
	var excerpts []string
	for _, match := range codeBlockPattern.FindAllStringSubmatch(string(guide), -1) {
		language, code := match[1], match[2]
		if language == "sh" {
			script += code
		} else {
			excerpts = append(excerpts, code[len("{"):len(code)-len("}\n")])
		}
	}
	require.NotEmpty(t, excerpts)

	shell := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", script)
	shell.Dir = t.TempDir()
	shell.Env = append(os.Environ(), "no_proxy=127.0.0.1")
	output, err := shell.CombinedOutput()
	require.NoError(t, err, "output:\n%s", output)

	remainingOutput := string(output)
	for _, excerpt := range excerpts {
		require.Contains(t, remainingOutput, excerpt, "whole output:\n%s", output)
		_, remainingOutput, _ = strings.Cut(remainingOutput, excerpt)
	}
}

//go:build !linux

package testserver

import "os/exec"

// setParentDeathSignal does nothing. Only Linux has that signal, so elsewhere a crashed test leaves
// its servers running.
func setParentDeathSignal(*exec.Cmd) {}

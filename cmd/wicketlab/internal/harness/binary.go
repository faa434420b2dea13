// Package harness sets up a group of real wicket processes, and drives them as their users do:
// through the command line and the HTTP API.
package harness

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
)

// Binary is the path of a wicket binary.
type Binary string

// BuildBinary compiles wicket into dir, from the module that contains the working directory.
// It enables the race detector if the calling program was built with it.
func BuildBinary(ctx context.Context, dir string) (Binary, error) {
	path := filepath.Join(dir, "wicket")
	args := []string{"build", "-buildvcs=false", "-o", path}
	if isRaceBuild() {
		args = append(args, "-race")
	}
	args = append(args, "wicket/cmd/wicket")
	if output, err := exec.CommandContext(ctx, "go", args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot build wicket; run this inside its source tree: %w\n%s", err, output)
	}
	return Binary(path), nil
}

func isRaceBuild() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

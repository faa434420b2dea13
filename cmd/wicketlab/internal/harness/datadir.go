package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// DataDir is one terminal's data directory, and the binary that runs commands on it.
type DataDir struct {
	Binary Binary
	Path   string
}

// Run runs a wicket command on the directory. It returns the standard output even if the command fails.
func (d DataDir) Run(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, string(d.Binary), d.buildArgs(args...)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return output, fmt.Errorf("wicket %s: %w: %s", strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return output, nil
}

// RunJSON runs a wicket command with --json, and decodes its standard output into result.
func (d DataDir) RunJSON(ctx context.Context, result any, args ...string) error {
	output, err := d.Run(ctx, slices.Concat(args, []string{"--json"})...)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(output, result); err != nil {
		return fmt.Errorf("decode the output of wicket %s: %w", strings.Join(args, " "), err)
	}
	return nil
}

// AddToken creates a seller and returns its API token.
func (d DataDir) AddToken(ctx context.Context, seller string) (string, error) {
	output, err := d.Run(ctx, "token", "add", seller)
	return strings.TrimSpace(string(output)), err
}

func (d DataDir) buildArgs(args ...string) []string {
	return append([]string{"--dir", d.Path}, args...)
}

package testserver

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
)

const (
	dirMode  = 0o700
	fileMode = 0o600
)

func pathExists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// runProgram runs program to its end with input on its standard input, and returns its standard output.
func runProgram(input []byte, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, newNotInstalledError(program)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", program, err, &stderr)
	}
	return output, nil
}

func newNotInstalledError(program string) error {
	return fmt.Errorf("%s is not installed: run `make test`, which installs it", program)
}

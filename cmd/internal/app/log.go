package app

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
)

const maxLogBytes = 1 << 20

// NewWindowLogger returns a logger that writes to window.log in dataDir, for a program whose terminal is occupied
// by its user interface. Only the owner can read the file. At 1 MiB it is renamed to window.log.old.
func NewWindowLogger(dataDir string) *slog.Logger {
	return slog.New(slog.NewTextHandler(rotatingFile{path: filepath.Join(dataDir, windowLogFile)}, nil))
}

// rotatingFile appends to the file at path, and rotates it at maxLogBytes. It opens the file for each write,
// because writes are rare.
type rotatingFile struct{ path string }

func (f rotatingFile) Write(line []byte) (int, error) {
	if info, err := os.Stat(f.path); err == nil && info.Size() >= maxLogBytes {
		if err := os.Rename(f.path, f.path+".old"); err != nil {
			return 0, fmt.Errorf("rotate the log: %w", err)
		}
	}
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, privateFileMode)
	if err != nil {
		return 0, fmt.Errorf("open the log: %w", err)
	}
	byteCount, err := file.Write(line)
	return byteCount, errors.Join(err, file.Close())
}

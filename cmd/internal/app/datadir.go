package app

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"wicket/station"
	"wicket/store/journal"
)

// The files of a data directory.
const (
	SettingsFile  = "settings.json"
	JournalFile   = "journal.db"
	LedgerFile    = "ledger.db" // only when standalone
	lockFile      = "seller.lock"
	windowLogFile = "window.log"
)

// A data directory has personal data and may have passwords, so only its owner can access it.
const (
	privateDirMode  = 0o700
	privateFileMode = 0o600
)

// LockDataDir takes the exclusive lock that a process needs to sell from dataDir. It does not wait. The operating
// system releases the lock if the process dies.
func LockDataDir(dataDir string) (unlock func() error, err error) {
	lock := flock.New(filepath.Join(dataDir, lockFile))
	isLocked, err := lock.TryLock()
	if err != nil {
		return lock.Unlock, fmt.Errorf("lock the data directory: %w", err)
	}
	if !isLocked {
		return lock.Unlock, station.Errorf(station.CodeBusy, "another Wicket is selling from %s; "+
			"stop it, use its API, or give this one its own data directory with --dir", dataDir)
	}
	return lock.Unlock, nil
}

// makePrivateDir creates dir if it does not exist, and sets its mode to privateDirMode. It rejects a directory
// with the sticky bit, such as /tmp, which other users depend on.
func makePrivateDir(dir string) error {
	if err := os.MkdirAll(dir, privateDirMode); err != nil {
		return fmt.Errorf("create the directory: %w", err)
	}
	if info, err := os.Stat(dir); err == nil && info.Mode()&os.ModeSticky != 0 {
		return station.Errorf(station.CodeInvalid,
			"%s is shared by every user, and cannot be made private; name a new directory inside it with --dir", dir)
	}
	return station.WrapError("make the directory private", os.Chmod(dir, privateDirMode))
}

// createPrivateFile creates a file with privateFileMode. It fails if path exists.
func createPrivateFile(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, privateFileMode)
}

// hasLedgerFile reports whether dataDir has a standalone ledger.
func hasLedgerFile(dataDir string) bool {
	_, err := os.Stat(filepath.Join(dataDir, LedgerFile))
	return err == nil
}

// renameDatabase renames the SQLite file NAME.db in dataDir to NAME+suffix+".db", together with its auxiliary
// files. It ignores the files that do not exist. Callers use it so that a database is never overwritten or deleted.
func renameDatabase(dataDir, fileName, suffix string) error {
	oldPath := filepath.Join(dataDir, fileName)
	newPath := strings.TrimSuffix(oldPath, ".db") + suffix + ".db"
	for _, fileSuffix := range []string{"", "-wal", "-shm", journal.WatermarkSuffix} {
		if err := os.Rename(oldPath+fileSuffix, newPath+fileSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("rename the old %s: %w", fileName, err)
		}
	}
	return nil
}

// syncDir makes a rename in dir durable. It is best effort: Windows cannot sync a directory, and journals its renames.
func syncDir(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return nil
	}
	_ = file.Sync()
	return station.WrapError("close the directory", file.Close())
}

package app

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"wicket/station"
)

// Backup writes the settings, the journal and any standalone ledger to a new zip file at path. It omits passwords.
// It works while the terminal sells.
func (a *App) Backup(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return station.Errorf(station.CodeInvalid, "%s exists already; choose a new name", path)
	}
	tempDir, err := os.MkdirTemp(filepath.Dir(path), ".wicket-backup-")
	if err != nil {
		return fmt.Errorf("create a temporary directory for the backup: %w", err)
	}
	defer os.RemoveAll(tempDir)
	snapshotDir := filepath.Join(tempDir, "files")
	if err := a.writeSnapshot(ctx, snapshotDir); err != nil {
		return err
	}
	tempPath := filepath.Join(tempDir, "archive")
	if err := zipDirectory(snapshotDir, tempPath); err != nil {
		return fmt.Errorf("write the backup: %w", err)
	}
	return station.WrapError("rename the backup", os.Rename(tempPath, path))
}

// writeSnapshot creates snapshotDir with the files of a backup.
func (a *App) writeSnapshot(ctx context.Context, snapshotDir string) error {
	if err := makePrivateDir(snapshotDir); err != nil {
		return err
	}
	// The ledger is copied first, so that the journal's copy has every entry that the ledger's copy has.
	if a.Client.IsStandalone() {
		if err := a.Ledger.Backup(ctx, filepath.Join(snapshotDir, LedgerFile)); err != nil {
			return err
		}
	}
	if err := a.Journal.Backup(ctx, filepath.Join(snapshotDir, JournalFile)); err != nil {
		return err
	}
	settings := a.Settings
	settings.Servers = settings.mapAddresses(removePassword)
	return settings.Write(snapshotDir)
}

func zipDirectory(sourceDir, path string) error {
	file, err := createPrivateFile(path)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(file)
	return errors.Join(archive.AddFS(os.DirFS(sourceDir)), archive.Close(), file.Sync(), file.Close())
}

// extractBackup extracts the backup at path into targetDir, and returns its settings. It reads only the known file
// names, so no other member of the archive is ever written.
func extractBackup(path, targetDir string) (Settings, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return Settings{}, err
	}
	defer archive.Close()
	err = errors.Join(extractFile(archive, SettingsFile, targetDir), extractFile(archive, JournalFile, targetDir))
	if err != nil {
		return Settings{}, err
	}
	settings, err := ReadSettings(targetDir)
	if err != nil {
		return Settings{}, err
	}
	if settings.IsStandalone() {
		return settings, extractFile(archive, LedgerFile, targetDir)
	}
	return settings, nil
}

func extractFile(archive fs.FS, name, targetDir string) error {
	source, err := archive.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := createPrivateFile(filepath.Join(targetDir, name))
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Sync(), target.Close())
}

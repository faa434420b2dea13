package app

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"

	"wicket/station"
)

// Settings is the configuration of one data directory. Everything that the group shares is in the ledger.
type Settings struct {
	Servers
	Group    string           `json:"group"`
	Terminal station.Terminal `json:"terminal,omitzero"` // zero until the data directory has joined
}

// IsInitialized reports whether dataDir has a settings file.
func IsInitialized(dataDir string) bool {
	_, err := os.Stat(filepath.Join(dataDir, SettingsFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// ReadSettings reads the settings file of dataDir.
func ReadSettings(dataDir string) (Settings, error) {
	path := filepath.Join(dataDir, SettingsFile)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Settings{}, station.Errorf(station.CodeNotFound, "%s is not set up; run `wicket` for guided set-up, "+
			"`wicket init` for a new group, or `wicket join --mysql ... --redis ...`", dataDir)
	}
	if err != nil {
		return Settings{}, newUnreadableSettingsError(path, err)
	}
	var settings Settings
	if err := json.Unmarshal(content, &settings); err != nil {
		return Settings{}, newUnreadableSettingsError(path, err)
	}
	return settings, nil
}

func newUnreadableSettingsError(path string, cause error) error {
	return station.Errorf(station.CodeInvalid, "%s cannot be read (%v); "+
		"run Wicket as the data directory's owner, or put the file back from a backup", path, cause.Error())
}

// Write replaces the settings file of dataDir atomically and durably.
func (s Settings) Write(dataDir string) error {
	content, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return fmt.Errorf("encode the settings: %w", err)
	}
	content = append(content, '\n')
	if err := atomicwriter.WriteFile(filepath.Join(dataDir, SettingsFile), content, privateFileMode); err != nil {
		return fmt.Errorf("write the settings: %w", err)
	}
	return syncDir(dataDir) // atomicwriter syncs only the file.
}

func (s Settings) hasJoined() bool { return s.Terminal.ID != 0 }

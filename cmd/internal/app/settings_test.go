package app_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
)

func TestSettingsWrite_ReplacesWithPrivateFile(t *testing.T) {
	dataDir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dataDir, app.SettingsFile), []byte("{}"), 0o644))
	expected := app.Settings{Group: "group"}
	require.NoError(t, expected.Write(dataDir))

	actual, err := app.ReadSettings(dataDir)
	require.NoError(t, err)
	require.Equal(t, expected, actual)
	files, err := os.ReadDir(dataDir)
	require.NoError(t, err)
	require.Len(t, files, 1, "no temporary file remains")
	info, err := files[0].Info()
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}

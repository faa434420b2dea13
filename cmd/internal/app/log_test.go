package app_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
)

func TestNewWindowLogger_RotatesPrivateFiles(t *testing.T) {
	dataDir := t.TempDir()
	log := app.NewWindowLogger(dataDir)
	for range 50 {
		log.Info(strings.Repeat("x", 100_000))
	}
	files, err := os.ReadDir(dataDir)
	require.NoError(t, err)
	require.Len(t, files, 2)
	for _, file := range files {
		info, err := file.Info()
		require.NoError(t, err)
		require.LessOrEqual(t, info.Size(), int64(1_200_000), file.Name())
		require.Equal(t, os.FileMode(0o600), info.Mode().Perm(), file.Name())
	}
}

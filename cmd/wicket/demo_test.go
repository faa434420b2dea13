package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
)

func TestDemo_SellsAndLeavesNoFiles(t *testing.T) {
	dataDir := filepath.Join(t.TempDir(), "real")
	tempDir := t.TempDir()
	t.Setenv("TMPDIR", tempDir)
	terminal, _ := startInTerminal(t, "wicket", "demo", "--dir", dataDir, "--lang", "zh")
	terminal.WaitForText("演示").Press("杭州", "enter", "enter", "enter", "１００", "enter")
	terminal.WaitForText("汽车客票 00000001", "座位 1", "找零 32.00")
	require.NoError(t, terminal.Press("ctrl+c").WaitForExit())

	remainingFiles, err := os.ReadDir(tempDir)
	require.NoError(t, err)
	require.Empty(t, remainingFiles)
	require.False(t, app.IsInitialized(dataDir))
}

func TestDemo_BoardShowsGeneratedSales(t *testing.T) {
	t.Parallel()
	terminal, _ := startInTerminal(t, "wicket", "demo", "--board")
	terminal.WaitForText("Supervisor 01", "alerts: 1", "East Station", "░█").Press("pgup").WaitForText("closed at")
	require.NoError(t, terminal.Press("ctrl+c").WaitForExit())
}

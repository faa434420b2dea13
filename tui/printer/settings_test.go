package printer_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/tui/printer"
)

func TestSave_InvalidSettingsKeepPrevious(t *testing.T) {
	dataDir := t.TempDir()
	valid := printer.Settings{Kind: printer.KindTCP, Target: "127.0.0.1", PaperWidthMM: 58, Charset: printer.CharsetGBK}
	require.NoError(t, valid.Save(dataDir))

	for field, invalidate := range map[string]func(*printer.Settings){
		"Kind":         func(s *printer.Settings) { s.Kind = "laser" },
		"Target":       func(s *printer.Settings) { s.Target = "" },
		"PaperWidthMM": func(s *printer.Settings) { s.PaperWidthMM = 76 },
		"Charset":      func(s *printer.Settings) { s.Charset = "utf-8" },
	} {
		invalid := valid
		invalidate(&invalid)
		require.Equal(t, station.CodeInvalid, station.GetErrorCode(invalid.Save(dataDir)), field)
	}

	actual, err := printer.LoadSettings(dataDir)
	require.NoError(t, err)
	require.Equal(t, valid, actual)
	require.Equal(t, "127.0.0.1:9100", actual.Target)
}

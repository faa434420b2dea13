package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// copyWithReplacements copies source to destination, and replaces each old string with its new one.
func copyWithReplacements(t *testing.T, source, destination string, oldNew ...string) {
	t.Helper()
	content, err := os.ReadFile(source)
	require.NoError(t, err)
	replaced := strings.NewReplacer(oldNew...).Replace(string(content))
	require.NoError(t, os.WriteFile(destination, []byte(replaced), 0o600))
}

func TestImport_TemplateToSecondEdition(t *testing.T) {
	dir := t.TempDir()
	wicket := newInProcessRunner(t, filepath.Join(dir, "terminal"))
	departuresArgs := []string{"departures", "--from", "East Station", "--to", "Hangzhou", "--date", "2027-02-01"}

	template := filepath.Join(dir, "first.xlsx")
	wicket.requireSuccess(t, "Wrote", "import", "--template", template)
	wicket.requireFailure(t, "exists already", "import", "--template", template)
	wicket.requireSuccess(t, "班次,始发站,到达站", "import", "--template", "--lang", "zh")
	wicket.requireSuccess(t, "", "init", "--timezone", "Asia/Shanghai", "--currency", "CNY")
	wicket.requireFailure(t, "--yes", "import", template)
	wicket.requireFailure(t, "no timetable", departuresArgs...)
	wicket.requireSuccess(t, "Trips: 3 (3 new", "import", template, "--yes")
	wicket.requireSuccess(t, "Nothing changed", "import", template)

	exported := filepath.Join(dir, "out.csv")
	wicket.requireSuccess(t, "Wrote", "export", "timetable", exported)

	invalid := filepath.Join(dir, "bad.csv")
	copyWithReplacements(t, exported, invalid, "68.00", "70.00", "23:30", "23:70")
	wicket.requireFailure(t, "bad.csv, row 6, column departs", "import", invalid, "--yes")
	wicket.requireFailure(t, "bad.csv，第 6 行", "import", invalid, "--yes", "--lang", "zh")
	wicket.requireSuccess(t, "68.00", departuresArgs...)

	second := filepath.Join(dir, "second.csv")
	copyWithReplacements(t, exported, second, "68.00", "70.00", "96.00", "", ",45,", ",,")
	wicket.requireFailure(t, "--seats", "import", second, "--yes")
	wicket.requireSuccess(t, "68.00 → 70.00", "import", second, "--yes", "--seats", "0")
	wicket.requireSuccess(t, "Nothing changed", "import", second)
	wicket.requireSuccess(t, "70.00", departuresArgs...)
	wicket.requireSuccess(t, "East Station,Ningbo", "export", "unpriced")

	future := filepath.Join(dir, "future.csv")
	copyWithReplacements(t, exported, future, "daily", "2999-01-01", "Mon-Fri", "2999-01-01", "Fri Sun", "2999-01-01")
	wicket.requireFailure(t, "begins on 2999-01-01", "import", future, "--yes")
	wicket.requireSuccess(t, "70.00", departuresArgs...)
	wicket.requireSuccess(t, "in use", "import", future, "--yes", "--early")
}

package report_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/rig"
	"wicket/station"
	"wicket/station/report"
	"wicket/store/sqldb"
)

func TestLogbook_AcceptsOnlyKnownActions(t *testing.T) {
	t.Parallel()
	for _, backend := range []rig.Backend{rig.SQLite, rig.MySQL} {
		group := rig.New(t, rig.Options{Backend: backend})
		addRow := func(_ *station.Catalog, change *station.Amendment) error {
			change.Log(station.Note{Action: "ledger_only"})
			return nil
		}
		require.NoError(t, group.Office.Amend(t.Context(), station.Actor{}, addRow))
		listRows := func(actions ...string) ([]report.Logged, error) {
			query := report.NoteQuery{Period: report.Day(group.Office.Today()), Actions: actions}
			return sqldb.Collect(reportsOf(group).Logbook(t.Context(), query, false))
		}

		actual, err := listRows("void", "Ledger_Only")
		require.NoError(t, err)
		require.Len(t, actual, 1)
		_, err = listRows("ledger_only", "viod")
		require.ErrorContains(t, err, `there is no action "viod"`)
		require.ErrorContains(t, err, "ledger_only")
	}
}

package ledger

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
)

// schemaNamePattern captures the name of a table, a column or an index.
var schemaNamePattern = regexp.MustCompile(
	`(?m)TABLE(?: IF NOT EXISTS)? (\w+)|^  ([a-z_]+) [A-Z]|(?:KEY|INDEX) ([a-z_]+)`)

// listSchemaNames returns "table.name" for each column and index in the migrations of engine, sorted.
func listSchemaNames(t *testing.T, engine string) []string {
	var migrations strings.Builder
	for _, fileName := range []string{"001_first.sql", "002_second.sql"} {
		migration, err := schema.ReadFile("schema/" + engine + "/" + fileName)
		require.NoError(t, err)
		migrations.Write(migration)
	}
	names := map[string]bool{}
	table := ""
	for _, match := range schemaNamePattern.FindAllStringSubmatch(migrations.String(), -1) {
		table = cmp.Or(match[1], table)
		if !strings.HasPrefix(table, "cold_") { // MySQL creates these with LIKE.
			names[table+"."+match[2]+match[3]] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func TestSchema_SameColumnsAndIndexesOnEachEngine(t *testing.T) {
	t.Parallel()
	mysqlNames := listSchemaNames(t, "mysql")
	require.Contains(t, mysqlNames, "tickets.tickets_by_day")
	require.Equal(t, mysqlNames, listSchemaNames(t, "sqlite"))
}

func (l *testLedger) listColumns(table string) []string {
	rows, err := l.reader.QueryContext(l.t.Context(), "SELECT * FROM "+table)
	require.NoError(l.t, err)
	defer rows.Close()
	columns, err := rows.Columns()
	require.NoError(l.t, err)
	require.NoError(l.t, rows.Err())
	return columns
}

// Rows are archived with SELECT *, so a different column order would silently swap values.
func TestSchema_ArchiveColumnsMatchLiveColumns(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		require.Equal(t, l.listColumns(liveTables.orders), l.listColumns(archiveTables.orders))
		require.Equal(t, l.listColumns(liveTables.tickets), l.listColumns(archiveTables.tickets))
		require.Equal(t, l.listColumns(liveTables.changes), l.listColumns(archiveTables.changes))
		require.Equal(t, l.listColumns(liveTables.payments), l.listColumns(archiveTables.payments))
		require.Equal(t, l.listColumns(liveTables.extras), l.listColumns(archiveTables.extras))
		require.Equal(t, l.listColumns(liveTables.extraChanges), l.listColumns(archiveTables.extraChanges))
	})
}

func TestLiterals_MatchModel(t *testing.T) {
	require.Equal(t, strconv.Itoa(int(station.NumberIssued)), numberIssued)
	require.Equal(t, strconv.Itoa(int(station.NumberReserved)), numberReserved)
	require.Equal(t, strconv.Itoa(int(station.NumberSkipped)), numberSkipped)
	require.Equal(t, strconv.Itoa(int(station.ClaimSold)), claimSold)
	require.Equal(t, strconv.Itoa(int(station.ClaimReserved)), claimReserved)
	for _, state := range []station.TicketState{
		station.TicketIssued, station.TicketBoarded,
		station.TicketRefunded, station.TicketExchanged, station.TicketVoid,
	} {
		require.Equal(t, state.IsValidForTravel(), strings.Contains(travelStates, "'"+string(state)+"'"), state)
	}
}

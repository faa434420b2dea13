package report_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/catalog"
	"wicket/station/report"
	"wicket/store/sqldb"
	"wicket/store/testserver"
)

var supervisor = station.Actor{Operator: "01"}

// A process time zone far from the station's exposes any use of time.Local.
func init() { time.Local = time.FixedZone("UTC-11", -11*60*60) }

func TestMain(m *testing.M) { testserver.RunTests(m) }

// newClerk returns the actor that sells at window.
func newClerk(window *wickettest.Node) station.Actor {
	return station.Actor{Operator: "clerk " + window.Terminal.Name}
}

func openShift(t *testing.T, node *wickettest.Node, actor station.Actor, float station.Money) {
	t.Helper()
	_, err := node.Shifts.Open(actor, float)
	require.NoError(t, err)
}

func buildDaily(t *testing.T, cluster *wickettest.Cluster, period report.Period) report.Daily {
	t.Helper()
	daily, err := cluster.AdminApp.Reports.BuildDaily(t.Context(), period)
	require.NoError(t, err)
	return daily
}

func refreshDaily(t *testing.T, cluster *wickettest.Cluster, previous report.Daily) report.Daily {
	t.Helper()
	daily, err := cluster.AdminApp.Reports.RefreshDaily(t.Context(), previous)
	require.NoError(t, err)
	return daily
}

func listShifts(t *testing.T, cluster *wickettest.Cluster, period report.Period) []*report.Shift {
	t.Helper()
	shifts, err := cluster.AdminApp.Reports.ListShifts(t.Context(), period)
	require.NoError(t, err)
	return shifts
}

func listTickets(t *testing.T, cluster *wickettest.Cluster, filter report.TicketFilter) []station.Ticket {
	t.Helper()
	tickets, err := sqldb.CollectRows(cluster.AdminApp.Reports.ScanTickets(t.Context(), filter))
	require.NoError(t, err)
	return tickets
}

func listAuditLog(t *testing.T, cluster *wickettest.Cluster, query report.AuditQuery) []report.AuditRecord {
	t.Helper()
	records, err := sqldb.CollectRows(cluster.AdminApp.Reports.ScanAuditLog(t.Context(), query, false))
	require.NoError(t, err)
	return records
}

// logEvent commits event to the audit log, without the catalog change that would normally accompany it.
func logEvent(t *testing.T, cluster *wickettest.Cluster, actor station.Actor, event station.AuditEvent) {
	t.Helper()
	err := cluster.AdminApp.Admin.UpdateCatalog(t.Context(), actor, func(_ *catalog.Catalog, tx *admin.Tx) error {
		tx.LogEvent(event)
		return nil
	})
	require.NoError(t, err)
}

var builtInFareTypes = [...]station.FareType{station.FareFull, station.FareHalf, station.FareFreeChild}

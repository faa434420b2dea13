package report_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/report"
	"wicket/station/ticketing"
	"wicket/store/sqldb"
	"wicket/tui/reportview"
)

func TestScanAuditLog_EndingsHaveActorTerminalAndTime(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend})
		today := report.NewDayPeriod(cluster.AdminApp.Client.Today())
		endingNode, receiptsByAction := endThreeOrders(t, cluster, backend)

		for action, receipt := range receiptsByAction {
			records := listAuditLog(t, cluster, report.AuditQuery{Period: today, Actions: []string{action}})
			require.Len(t, records, 2, action)
			for i, record := range records {
				require.Equal(t, receipt.Changed[i].Number.String(), record.Subject)
				require.Equal(t, receipt.Refunded/2, record.Amount)
				require.Equal(t, receipt.Actor, record.Actor)
				require.Equal(t, endingNode.Terminal.ID, record.Terminal)
				require.Equal(t, receipt.At.UnixMicro(), record.At.UnixMicro())
			}

			filter := report.TicketFilter{Period: today, EndState: receipt.Changed[0].State}
			tickets := cluster.AdminApp.Reports.ScanTickets(t.Context(), filter)
			table := reportview.BuildFilteredTicketTable(filter, cluster.AdminApp.Client.Catalog(), tickets)
			rows, err := sqldb.CollectRows(table.Rows)
			require.NoError(t, err)
			require.Len(t, rows, 2, action)
			requiredCells := map[string]any{}
			for i, column := range table.Columns {
				if !column.Optional {
					requiredCells[column.Key] = rows[0][i]
				}
			}
			require.Equal(t, receipt.Operator, requiredCells["ended_by"])
			require.Equal(t, endingNode.Terminal.Name, requiredCells["ended_terminal"])
			require.Equal(t, records[0].At, requiredCells["ended_at"])
		}
	})
}

// endThreeOrders sells three orders of two tickets. An hour later another clerk refunds one, exchanges one and
// voids one, on endingNode.
func endThreeOrders(
	t *testing.T, cluster *wickettest.Cluster, backend wickettest.Backend,
) (endingNode *wickettest.Node, receiptsByAction map[string]station.Receipt) {
	t.Helper()
	ctx := t.Context()
	sellingClerk := station.Actor{Operator: "07"}
	endingClerk := station.Actor{Operator: "08"}
	sellingNode := cluster.AddNode("K1", station.TerminalKiosk)
	openShift(t, sellingNode, sellingClerk, 0)
	endingNode = sellingNode // A standalone group has one terminal.
	if backend != wickettest.BackendSQLite {
		endingNode = cluster.AddNode("K2", station.TerminalKiosk)
	}
	var orderIDs [3]station.OrderID
	for i := range orderIDs {
		request := wickettest.NewSaleRequest(cluster.FindRide("A", "B", 24*time.Hour), 2)
		request.Actor = sellingClerk
		order, err := sellingNode.Sell(ctx, request)
		require.NoError(t, err)
		orderIDs[i] = order.ID
	}
	laterRide := cluster.FindRide("A", "B", 26*time.Hour)
	_, err := sellingNode.Shifts.Close(ctx, sellingClerk, 270_00)
	require.NoError(t, err)
	cluster.AdvanceClock(time.Hour)
	openShift(t, endingNode, endingClerk, 500_00)

	refund, err := endingNode.Refund(ctx, ticketing.RefundRequest{
		Actor: endingClerk, Key: station.NewIdempotencyKey(), Order: orderIDs[0],
	})
	require.NoError(t, err)
	exchange, err := endingNode.Exchange(ctx, ticketing.ExchangeRequest{
		Actor: endingClerk, Key: station.NewIdempotencyKey(), Order: orderIDs[1], Departure: laterRide.ID,
	})
	require.NoError(t, err)
	void, err := endingNode.Void(ctx, ticketing.VoidRequest{
		Actor: station.Actor{Operator: "08", Approver: "01"}, Key: station.NewIdempotencyKey(), Order: orderIDs[2],
	})
	require.NoError(t, err)
	return endingNode, map[string]station.Receipt{"refund": refund, "exchange": exchange, "void": void}
}

func TestScanAuditLog_RateChangeIsOneRecord(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{})
	cluster.SetRule("commission_percent", 10)

	today := report.NewDayPeriod(cluster.AdminApp.Client.Today())
	records := listAuditLog(t, cluster, report.AuditQuery{Period: today, Subject: "commission_percent"})
	require.Len(t, records, 1)
	expected := station.AuditEvent{Action: "rule_set", Subject: "commission_percent", Detail: "10"}
	require.Equal(t, expected, records[0].AuditEvent)
}

func TestOutage_LoggedOnceAcrossRestarts(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL})
	listOutageRecords := func() []report.AuditRecord {
		query := report.AuditQuery{Actions: []string{station.ActionOutage}}
		records, err := cluster.AdminApp.Ledger.ListAuditRecords(t.Context(), query)
		require.NoError(t, err)
		return records
	}
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "B", time.Hour)
	kiosk.WaitForSeats(ride, 3)
	kiosk.DisconnectLedger()
	kiosk.MustSell(ride, 2)
	cluster.AdvanceClock(10 * time.Minute)
	kiosk.Restart()
	kiosk.MustSell(ride, 1)
	kiosk.Reconnect()
	wickettest.WaitUntil(t, "the outage to be logged", func() bool { return len(listOutageRecords()) > 0 })
	kiosk.Restart()

	records := listOutageRecords()
	require.Len(t, records, 1)
	outage, err := station.ParseOutage(records[0].AuditEvent)
	require.NoError(t, err)
	require.Equal(t, station.TicketTotal{Tickets: 3, Amount: 135_00}, outage.Sold)
	require.GreaterOrEqual(t, outage.Until.Sub(outage.From), 10*time.Minute)
}

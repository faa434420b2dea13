package integration

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/report"
	"wicket/station/ticketing"
)

const defaultCarrier = "Blue Coach"

func issueStatement(ctx context.Context, reports report.Service, carrier string, period report.Period) error {
	draft, err := reports.DraftStatement(ctx, carrier, period)
	if err != nil {
		return err
	}
	return getError(reports.IssueStatement(ctx, dispatcher.Confirm(), draft))
}

func TestPayStatement_OnceAcrossRacesAndRestores(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cluster, nodes, ride := newClusterWithChannels(t, 1)
	channel := nodes[0]
	requireSale(t, channel, newCardSaleRequest(ride, 2))
	period := report.NewDayPeriod(ride.ID.Date())
	supervisors := []report.Service{cluster.AdminApp.Reports, channel.App.Reports}
	const callCount = 4
	expected := map[station.ErrorCode]int{"": 1, station.CodeWrongState: callCount - 1}
	restoreLedger := cluster.DumpLedger()

	require.Equal(t, expected, countErrorCodes(runConcurrently(callCount, func(i int) error {
		return issueStatement(ctx, supervisors[i%2], defaultCarrier, period)
	})))
	require.Equal(t, expected, countErrorCodes(runConcurrently(callCount, func(i int) error {
		return supervisors[i%2].PayStatement(ctx, dispatcher, "1", "")
	})))

	// The terminal has the first statement. Only the office's data directory has the second.
	requireSale(t, channel, newCardSaleRequest(ride, 1))
	channel.DisconnectLedger()
	office := supervisors[0]
	require.NoError(t, issueStatement(ctx, office, defaultCarrier, period))
	require.NoError(t, office.PayStatement(ctx, dispatcher, "2", "TX-2"))
	restoreLedger()
	wickettest.RequireErrorCode(t, office.PayStatement(ctx, dispatcher, "1", ""), station.CodeNeedsLedger)
	channel.MySQLProxy.Restore()
	waitForRecoveryEnd(t, channel)
	require.NoError(t, cluster.AdminApp.Client.RefreshCatalog(ctx))

	require.ErrorContains(t, supervisors[1].PayStatement(ctx, dispatcher, "1", ""), "do not pay it again")
	for _, reports := range supervisors {
		require.ErrorContains(t, reports.PayStatement(ctx, dispatcher, "2", ""), "do not pay it again")
		require.ErrorContains(t, issueStatement(ctx, reports, defaultCarrier, period), "has nothing through")
	}
	requireAuditPasses(t, cluster)

	executeSQL(t, cluster, "UPDATE records SET body = '[]' WHERE kind = 'statement_lines'")
	auditReport, err := newAuditor(cluster).Run(ctx)
	require.NoError(t, err)
	require.Len(t, auditReport.Violations, 2)
	require.Contains(t, auditReport.Violations[0].Detail, "statement 000001 differs from the sum of its lines")
}

func newCardSaleRequest(ride station.Ride, passengerCount int) ticketing.SaleRequest {
	request := wickettest.NewSaleRequest(ride, passengerCount)
	request.Payments[0].Method = station.MethodCard
	return request
}

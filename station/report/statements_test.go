package report_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/report"
	"wicket/station/ticketing"
)

func issueStatement(
	t *testing.T, cluster *wickettest.Cluster, carrier string, period report.Period,
) (report.ItemizedStatement, error) {
	t.Helper()
	draft, err := cluster.AdminApp.Reports.DraftStatement(t.Context(), carrier, period)
	if err != nil {
		return report.ItemizedStatement{}, err
	}
	return cluster.AdminApp.Reports.IssueStatement(t.Context(), supervisor.Confirm(), draft)
}

func TestIssueStatement_LaterChangesGoOnTheNext(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cluster := wickettest.NewCluster(t, wickettest.Options{})
	reports := cluster.AdminApp.Reports
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	cluster.SetRule("departure_charge", 2)
	firstOrder := kiosk.MustSell(cluster.FindRide("A", "B", time.Hour), 2)
	kiosk.MustSell(cluster.FindRide("A", "C", 25*time.Hour), 1)
	firstDay := report.NewDayPeriod(serviceDate)
	throughNextDay := report.Period{Through: serviceDate.Add(1)}

	_, err := issueStatement(t, cluster, "blue coach", report.Period{Through: serviceDate})
	require.ErrorContains(t, err, "give its first day")
	_, err = issueStatement(t, cluster, "Blue Couch", firstDay)
	wickettest.RequireErrorCode(t, err, station.CodeNotFound)
	draft, err := reports.DraftStatement(ctx, "blue coach", firstDay)
	require.NoError(t, err)
	_, err = reports.IssueStatement(ctx, supervisor, draft)
	wickettest.RequireErrorCode(t, err, station.CodeNeedsApproval)

	cluster.AdvanceClock(2 * time.Hour)
	first, err := reports.IssueStatement(ctx, supervisor, draft)
	require.NoError(t, err)
	require.Equal(t, "000001", first.Label)
	expectedFirst := station.CarrierShare{PassengerCount: 2, Gross: 90_00, Commission: 7_20, Charges: 2_00}
	require.Equal(t, expectedFirst, first.Total)
	_, err = reports.IssueStatement(ctx, supervisor, draft)
	require.ErrorContains(t, err, "have just changed")
	_, err = issueStatement(t, cluster, "Blue Coach", firstDay)
	require.ErrorContains(t, err, "has nothing through")
	_, err = issueStatement(t, cluster, "Blue Coach", report.NewDayPeriod(serviceDate.Add(2)))
	require.ErrorContains(t, err, "no gap")

	cluster.AdvanceClock(48 * time.Hour)
	_, err = kiosk.Refund(ctx, ticketing.RefundRequest{
		Actor:   station.Actor{Approver: supervisor.Operator},
		Key:     station.NewIdempotencyKey(),
		Tickets: []station.TicketNumber{firstOrder.Tickets[0].Number},
	})
	require.NoError(t, err)
	second, err := issueStatement(t, cluster, "Blue Coach", throughNextDay)
	require.NoError(t, err)
	require.Equal(t, serviceDate.Add(1), second.From)
	require.Equal(t, station.CarrierShare{PassengerCount: -1, Gross: -45_00, Commission: -3_60}, second.Adjustments)
	require.EqualValues(t, 90_00-7_20-2_00-41_40, second.Total.Payable())

	require.ErrorContains(t, reports.CancelStatement(ctx, supervisor, "1"), "only a carrier's latest")
	require.NoError(t, reports.CancelStatement(ctx, supervisor, "2"))
	require.ErrorContains(t, reports.PayStatement(ctx, supervisor, "2", ""), "was cancelled")
	third, err := issueStatement(t, cluster, "Blue Coach", throughNextDay)
	require.NoError(t, err)
	require.Equal(t, "000003", third.Label)
	require.Equal(t, second.Lines, third.Lines)

	require.NoError(t, reports.PayStatement(ctx, supervisor, "000001", "TX-1"))
	require.ErrorContains(t, reports.PayStatement(ctx, supervisor, "1", "TX-2"), "do not pay it again")
	require.ErrorContains(t, reports.CancelStatement(ctx, supervisor, "1"), "was marked paid")
	stored, err := reports.GetStatement(ctx, "1")
	require.NoError(t, err)
	require.Equal(t, expectedFirst, stored.Total)
	require.Equal(t, "TX-1", stored.GetClosing().Reference)
}

package report_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/report"
)

func TestBuildSettlement_KeepsPastRatesAndExcludesCancelledDeparture(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cluster := wickettest.NewCluster(t, wickettest.Options{})
	reports := cluster.AdminApp.Reports
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	firstDay := cluster.AdminApp.Client.Today()
	secondDay := firstDay.Add(1)
	rides := []station.Ride{
		cluster.FindRide("A", "B", time.Hour),
		cluster.FindRide("A", "B", 26*time.Hour),
		cluster.FindRide("A", "B", 27*time.Hour),
	}
	for _, ride := range rides {
		kiosk.MustSell(ride, 2)
	}
	cluster.AdvanceClock(24 * time.Hour)
	cluster.SetRule("commission_percent", 10)
	_, err := cluster.AdminApp.Admin.CancelDeparture(ctx, supervisor, rides[2].ID)
	require.NoError(t, err)

	settlement, err := reports.BuildSettlement(ctx, report.Period{From: firstDay, Through: secondDay}, "blue coach")
	require.NoError(t, err)
	_, actual := settlement.GroupByCarrier()
	expected := report.Earnings{
		DepartureCount: 2,
		PassengerCount: 4,
		Gross:          180_00,
		Commission:     7_20 + 9_00,
		RefundsOwed:    90_00,
	}
	require.Equal(t, expected, actual)

	_, err = reports.BuildSettlement(ctx, report.NewDayPeriod(firstDay), "Red Coach")
	wickettest.RequireErrorCode(t, err, station.CodeNotFound)

	records := listAuditLog(t, cluster, report.AuditQuery{Period: report.NewDayPeriod(secondDay)})
	index := slices.IndexFunc(records, func(record report.AuditRecord) bool {
		return record.Action == "departure_cancel"
	})
	require.NotEqual(t, -1, index, "no departure_cancel in %v", records)
	require.Equal(t, supervisor.Operator, records[index].Operator)
}

// requireCommissions checks the commissions of K1 and K2, in the settlement and in their manifests.
func requireCommissions(t *testing.T, cluster *wickettest.Cluster, expectedK1, expectedK2 station.Money) {
	t.Helper()
	history := readDayHistory(t, cluster)
	for _, departures := range [][]report.DepartureEarnings{history.Settlement, history.Manifests} {
		require.Equal(t, expectedK1, departures[0].Commission)
		require.Equal(t, expectedK2, departures[1].Commission)
	}
}

func TestBuildSettlement_RateChangeAfterDayClose(t *testing.T) {
	t.Parallel()
	cluster := newBlueCluster(t, wickettest.BackendSQLite)
	cluster.SetRule("commission_percent", 10)
	require.NoError(t, cluster.AdminApp.Reports.CloseDay(t.Context(), supervisor, serviceDate))
	cluster.SetRule("commission_percent", 50)

	requireCommissions(t, cluster, 1_00, 4_00)
}

func TestBuildSettlement_RateChangeAfterDeparture(t *testing.T) {
	t.Parallel()
	cluster := newBlueCluster(t, wickettest.BackendSQLite)
	cluster.AdvanceClock(80 * time.Minute) // K1 has started, and its passenger boards later.
	cluster.SetRule("commission_percent", 50)
	requireCommissions(t, cluster, 80, 20_00)

	cluster.AdvanceClock(21 * 24 * time.Hour)
	importEdition(t, cluster, unrelatedEdition)
	cluster.SetRule("commission_percent", 1)
	requireCommissions(t, cluster, 80, 20_00)
}

func TestBuildSettlement_Format1RateChangeCoversWholeDay(t *testing.T) {
	t.Parallel()
	cluster := newBlueCluster(t, wickettest.BackendSQLite)
	cluster.AdvanceClock(12 * time.Hour)
	require.NoError(t, cluster.AdminApp.Reports.CloseDay(t.Context(), supervisor, serviceDate))
	format1Event := station.AuditEvent{Action: "rule_set", Subject: "commission_percent", Detail: "10%"}
	logEvent(t, cluster, supervisor, format1Event)
	requireCommissions(t, cluster, 1_00, 4_00)

	cluster.SetRule("commission_percent", 50)
	requireCommissions(t, cluster, 1_00, 4_00)
}

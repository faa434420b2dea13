package report_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/report"
)

func setCarrierRule(t *testing.T, cluster *wickettest.Cluster, carrier, name, value string) {
	t.Helper()
	require.NoError(t, cluster.AdminApp.Admin.SetCarrierRule(t.Context(), supervisor.Confirm(), carrier, name, value))
}

// requirePayables checks what is payable for each departure of serviceDate, in the settlement and on its sheet.
func requirePayables(t *testing.T, cluster *wickettest.Cluster, expected map[string]station.Money) {
	t.Helper()
	actual := map[string]station.Money{}
	for _, departure := range readDayHistory(t, cluster).Settlement {
		actual[departure.Trip] = departure.Payable()
		require.Equal(t, departure.Earnings, findManifest(t, cluster, departure.Trip).Earnings)
	}
	require.Equal(t, expected, actual)
}

func TestBuildSettlement_CarrierTermsApplyToLaterDepartures(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cluster := newBlueCluster(t, wickettest.BackendSQLite) // K1 has 10.00 at 09:00, and K2 has 40.00 at 14:00.
	service := cluster.AdminApp.Admin
	cluster.SetRule("departure_charge", "1.50")
	setCarrierRule(t, cluster, "BLUE", "commission_percent", "7.25")
	setCarrierRule(t, cluster, "Red", "commission_percent", "30")
	requirePayables(t, cluster, map[string]station.Money{"K1": 10_00 - 73 - 1_50, "K2": 40_00 - 2_90 - 1_50})

	cluster.AdvanceClock(time.Hour)
	cluster.SetRule("commission_percent", "12.5")
	setCarrierRule(t, cluster, "Blue", "departure_charge", "0")
	requirePayables(t, cluster, map[string]station.Money{"K1": 7_77, "K2": 40_00 - 2_90})
	require.NoError(t, service.ClearCarrierRule(ctx, supervisor, "blue", "commission_percent"))
	require.NoError(t, service.ClearCarrierRule(ctx, supervisor, "blue", "departure_charge"))
	requirePayables(t, cluster, map[string]station.Money{"K1": 7_77, "K2": 40_00 - 5_00 - 1_50})

	// K3 has no passengers, so it is charged only once it is checked out. That it left early fixes its terms.
	emptyBus := cluster.FindRide("A", "C", 7*time.Hour)
	cluster.AdvanceClock(emptyBus.Departs().Sub(cluster.Now()) - 10*time.Minute)
	_, err := service.RecordStage(ctx, supervisor, emptyBus.ID, admin.StageChange{Stage: station.StageDeparted})
	require.NoError(t, err)
	cluster.AdvanceClock(time.Minute)
	cluster.SetRule("departure_charge", "0")
	require.Empty(t, service.Catalog().Rules.DepartureCharge)
	expected := map[string]station.Money{"K1": 7_77, "K2": 33_50, "K3": -1_50}
	requirePayables(t, cluster, expected)

	cluster.AdvanceClock(21 * 24 * time.Hour)
	setCarrierRule(t, cluster, "Blue", "commission_percent", "1")
	importEdition(t, cluster, redEdition)
	requirePayables(t, cluster, expected)
}

func TestBuildSettlement_PaysCarrierThatAnImportGaveTheBus(t *testing.T) {
	t.Parallel()
	cluster := newBlueCluster(t, wickettest.BackendSQLite)
	cluster.AdvanceClock(4 * time.Hour) // K1 has arrived, and K2 has not left.
	importEdition(t, cluster, redEdition)

	settlement, err := cluster.AdminApp.Reports.BuildSettlement(t.Context(), report.NewDayPeriod(serviceDate), "Red")
	require.NoError(t, err)
	_, total := settlement.GroupByCarrier()
	require.Equal(t, report.Earnings{DepartureCount: 1, PassengerCount: 2, Gross: 40_00, Commission: 3_20}, total)
}

package integration

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/sample"
)

func TestSetFare_ImplausibleAmountNeedsConfirmation(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendSQLite)
	setFare := func(actor station.Actor, amount station.Money) error {
		override := station.FareOverride{From: "A", To: "B", Fare: amount}
		return cluster.AdminApp.Admin.SetFare(t.Context(), actor, override)
	}
	for _, amount := range []station.Money{4500_00, 450_00, 4_50, 45, 0} {
		err := setFare(dispatcher, amount)
		wickettest.RequireErrorCode(t, err, station.CodeNeedsApproval)
		require.ErrorContains(t, err, "the fare between these stops is 45.00")
	}
	require.Empty(t, cluster.AdminApp.Client.Catalog().FareOverrides)

	require.NoError(t, setFare(dispatcher.Confirm(), 4500_00))
	require.Equal(t, station.Money(4500_00), cluster.FindRide("A", "B", time.Hour).Fare)
	for _, amount := range []station.Money{45_00, 135_00, 15_00} {
		require.NoError(t, setFare(dispatcher, amount))
	}
}

func TestSetFare_UnpricedJourneyIsComparedWithOtherFares(t *testing.T) {
	t.Parallel()
	timetable := sample.NewLineTimetable(wickettest.Stops, 4, 45, 0)
	timetable.Fares = nil
	cluster := wickettest.NewCluster(t, wickettest.Options{Timetable: timetable})
	setFare := func(from, to station.StopID, amount station.Money) error {
		override := station.FareOverride{From: from, To: to, Fare: amount}
		return cluster.AdminApp.Admin.SetFare(t.Context(), dispatcher, override)
	}
	require.NoError(t, setFare("A", "B", 14_00))
	require.ErrorContains(t, setFare("B", "A", 1_40), "the fare between these stops is 14.00")
	require.ErrorContains(t, setFare("B", "C", 140_00), "the highest other fare is 14.00")
	require.NoError(t, setFare("A", "C", 90_00), "the ride takes twice as long")
	require.NoError(t, setFare("B", "C", 2_00))
}

func TestSetRule_ImplausibleValueNeedsConfirmation(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendSQLite)
	setRule := func(actor station.Actor, name, value string) error {
		return cluster.AdminApp.Admin.SetRule(t.Context(), actor, name, value)
	}
	require.ErrorContains(t, setRule(dispatcher, "real_name_routes", "L1, Lnie"), `no route or trip is named "Lnie"`)
	require.ErrorContains(t, setRule(dispatcher, "commission_percent", "80"), "would keep 80%")
	require.Equal(t, station.DefaultRules(), cluster.AdminApp.Client.Catalog().Rules)

	require.NoError(t, setRule(dispatcher, "real_name_routes", "line，l2,"))
	require.NoError(t, setRule(dispatcher.Confirm(), "real_name_routes", "Future"))
	require.NoError(t, setRule(dispatcher.Confirm(), "commission_percent", "80"))
	require.NoError(t, setRule(dispatcher, "real_name_routes", "L3, Future"), "a confirmed value is not checked again")
}

func TestAddToken_ResolvesCarrier(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendSQLite)
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	for _, carrier := range []string{"Blue Caoch", " "} {
		_, err := cluster.AdminApp.Admin.AddToken(t.Context(), dispatcher, kiosk.Terminal, "blue", carrier)
		require.ErrorContains(t, err, "use one of: Blue Coach")
	}
	require.Empty(t, cluster.AdminApp.Client.Catalog().Tokens)

	order := kiosk.MustSell(cluster.FindRide("A", "B", time.Hour), 1)
	secret, err := cluster.AdminApp.Admin.AddToken(t.Context(), dispatcher, kiosk.Terminal, "blue", " blue  COACH")
	require.NoError(t, err)
	token, err := kiosk.Authenticate(t.Context(), secret)
	require.NoError(t, err)
	require.Len(t, order.FilterForCarrier(token.Carrier).Tickets, 1)
}

func TestDropCash_AboveExpectedCashNeedsApproval(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendSQLite)
	window := cluster.AddNode("W1", station.TerminalWindow)
	clerk := station.Actor{Operator: "07"}
	shift, err := window.Shifts.Open(clerk, 13_50)
	require.NoError(t, err)
	sale := wickettest.NewSaleRequest(cluster.FindRide("A", "B", time.Hour), 1)
	sale.Actor = clerk
	_, err = window.Sell(t.Context(), sale)
	require.NoError(t, err)

	require.NoError(t, window.Shifts.DropCash(t.Context(), clerk, 45_00))
	wickettest.RequireErrorCode(t, window.Shifts.DropCash(t.Context(), clerk, 5000_00), station.CodeNeedsApproval)
	require.NoError(t, window.Shifts.DropCash(t.Context(), station.Actor{Operator: "07", Approver: "01"}, 5_00))
	require.NoError(t, window.Shifts.DropCash(t.Context(), clerk, 1_00), "an approved drop ends the lock")
	sheet, err := window.Shifts.BuildSheet(t.Context(), shift.ID)
	require.NoError(t, err)
	require.Equal(t, station.Money(51_00), sheet.Dropped)
}

func TestDropCash_DoesNotDiscloseExpectedCash(t *testing.T) {
	t.Parallel()
	window := newCluster(t, wickettest.BackendSQLite).AddNode("W1", station.TerminalWindow)
	clerk := station.Actor{Operator: "07"}
	var results []string
	for _, float := range []station.Money{210_00, 219_99} {
		_, err := window.Shifts.Open(clerk, float)
		require.NoError(t, err)
		err = window.Shifts.DropCash(t.Context(), station.Actor{Operator: "08"}, 1_00)
		wickettest.RequireErrorCode(t, err, station.CodeNeedsApproval)
		require.NoError(t, window.Shifts.DropCash(t.Context(), clerk, 200_00))
		require.NoError(t, window.Shifts.DropCash(t.Context(), clerk, 10_00))
		results = append(results, fmt.Sprint(window.Shifts.DropCash(t.Context(), clerk, 1)))
		_, err = window.Shifts.Close(t.Context(), clerk, 0)
		require.NoError(t, err)
	}
	require.Contains(t, results[0], "needs a supervisor")
	require.Equal(t, results[0], results[1])

	_, err := window.Shifts.Open(clerk, 200_00)
	require.NoError(t, err)
	wickettest.RequireErrorCode(t, window.Shifts.DropCash(t.Context(), clerk, 300_00), station.CodeNeedsApproval)
	window.Restart()
	wickettest.RequireErrorCode(t, window.Shifts.DropCash(t.Context(), clerk, 100_00), station.CodeNeedsApproval)
}

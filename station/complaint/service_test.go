package complaint_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/complaint"
)

func TestService_OpenSearchAndResolve(t *testing.T) {
	ctx := t.Context()
	cluster := wickettest.NewCluster(t, wickettest.Options{})
	service := cluster.AdminApp.Complaints
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "B", time.Hour)
	request := wickettest.NewSaleRequest(ride, 1)
	request.Buyer = station.Buyer{Name: "Passenger A", Phone: "13800000001"}
	order, err := kiosk.Sell(ctx, request)
	require.NoError(t, err)
	otherOrder := kiosk.MustSell(ride, 1)
	recordAction := func(orderID station.OrderID, action complaint.Action, text string) error {
		return service.RecordAction(ctx, station.Actor{Operator: "01"}, orderID, action, text)
	}

	wickettest.RequireErrorCode(t, recordAction(order.ID, complaint.ActionNote, "too early"), station.CodeWrongState)
	wickettest.RequireErrorCode(t, recordAction(order.ID+9, complaint.ActionOpen, "no order"), station.CodeNotFound)
	longText := strings.Repeat("长", complaint.MaxTextLength+1)
	wickettest.RequireErrorCode(t, recordAction(order.ID, complaint.ActionOpen, longText), station.CodeInvalid)
	require.NoError(t, recordAction(order.ID, complaint.ActionOpen, "The bus was late"))
	wickettest.RequireErrorCode(t, recordAction(order.ID, complaint.ActionOpen, "again"), station.CodeWrongState)
	require.NoError(t, recordAction(order.ID, complaint.ActionNote, "Asked the carrier"))
	require.NoError(t, recordAction(otherOrder.ID, complaint.ActionOpen, "Lost a bag"))
	require.NoError(t, recordAction(otherOrder.ID, complaint.ActionResolve, "Found"))

	// requireMatches also checks that the first match, if any, is the open complaint.
	requireMatches := func(searchText string, expectedCount int) {
		t.Helper()
		actual, err := service.List(ctx, searchText)
		require.NoError(t, err)
		require.Len(t, actual, expectedCount, "search for %q", searchText)
		if expectedCount > 0 {
			require.Equal(t, order.ID, actual[0].Order, "search for %q", searchText)
			require.Len(t, actual[0].History, 2, "search for %q", searchText)
		}
	}
	orderIDText := order.ID.String()
	requireMatches("", 2)
	requireMatches(orderIDText[len(orderIDText)-4:], 1)
	requireMatches("passenger  a", 1)
	requireMatches("138 0000 0001", 1)
	requireMatches("00000001", 1)
	requireMatches("Passenger B", 0)

	cluster.AdvanceClock(200 * 24 * time.Hour)
	requireMatches("", 1)
}

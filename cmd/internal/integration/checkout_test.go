package integration

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/i18n"
	"wicket/station/storage"
	"wicket/sync/upload"
	"wicket/tui/printer"
)

var checkOutAtOrigin = admin.StageChange{Stage: station.StageDeparted}

// renderManifest returns the text of the manifest that application builds for the departure id, with single spaces.
func renderManifest(t *testing.T, application *app.App, id station.DepartureID, stop station.StopID) string {
	t.Helper()
	manifest, err := application.Reports.BuildDriverManifest(t.Context(), id, stop)
	require.NoError(t, err)
	document := printer.BuildManifestDocument(application.Client.Catalog(), i18n.English, manifest)
	return strings.Join(strings.Fields(document.RenderText(42)), " ")
}

func TestRecordStage_CheckOutClosesOneStop(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cluster := newCluster(t, wickettest.BackendSQLite)
	service := cluster.AdminApp.Admin
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", 40*time.Minute) // 09:00, and it is 08:10
	secondLeg := findRideOnDeparture(t, cluster, ride, "B", "C")
	tickets := kiosk.MustSell(ride, 2).Tickets
	recordStage := func(change admin.StageChange) error {
		return getError(service.RecordStage(ctx, dispatcher, ride.ID, change))
	}

	reportIn := admin.StageChange{Stage: station.StageReportedIn, Vehicle: "B-12", Driver: "Driver 5", Time: "09:30"}
	require.ErrorContains(t, recordStage(reportIn), "has not come yet")
	reportIn.Time = "8:05"
	require.NoError(t, recordStage(reportIn))
	require.ErrorContains(t, recordStage(reportIn), "recorded already")
	wickettest.RequireErrorCode(t, recordStage(checkOutAtOrigin), station.CodeNeedsApproval)
	require.ErrorContains(t, recordStage(admin.StageChange{Stage: station.StageDeparted, Stop: "C"}), "nobody boards")
	require.NoError(t, scanTicket(t, kiosk, tickets[0]))

	cluster.AdvanceClock(40 * time.Minute)
	require.NoError(t, recordStage(admin.StageChange{Stage: station.StageDeparted, Time: "08:49"}))
	require.ErrorContains(t, recordStage(checkOutAtOrigin), "has left A already")
	approvedSale := wickettest.NewSaleRequest(ride, 1)
	approvedSale.Actor = dispatcher.Confirm()
	requireSaleError(t, kiosk, approvedSale, station.CodeSalesClosed)
	require.ErrorContains(t, scanTicket(t, kiosk, tickets[1]), "has left")
	other := kiosk.MustSell(cluster.FindRide("A", "C", time.Hour), 1).Tickets[0]
	require.ErrorContains(
		t,
		getError(service.MovePassengers(ctx, dispatcher, other.Departure, ride.ID, nil)),
		"has left",
	)
	kiosk.MustSell(secondLeg, 1)
	for soldAt, expectedCount := range map[time.Time]int{tickets[0].Sold.At: 0, cluster.Now(): 1} {
		offlineSale := &storage.Attempt{Entry: station.NewEntry(station.KindSale, station.Metadata{At: soldAt})}
		offlineSale.Tickets = tickets[:1]
		upload.CheckAgainstCatalog(offlineSale, service.Catalog())
		require.Len(t, offlineSale.Conflicts, expectedCount)
	}

	actual := renderManifest(t, cluster.AdminApp, ride.ID, "A")
	for _, expected := range []string{
		"Departed 2027-03-01 08:49", "Vehicle B-12 Driver Driver 5", "1 00000001 * C 2 00000002 C -",
		"Tickets from this stop 2 * Boarded 1 Their fares 180.00 Passengers 2", "Dispatcher ____",
	} {
		require.Contains(t, actual, expected)
	}
	require.NotContains(t, actual, "MISSING")
	require.NotContains(t, actual, "ommission")
	require.Contains(t, renderManifest(t, cluster.AdminApp, ride.ID, "B"),
		"To C 3 < From earlier stops 2 Tickets from this stop 1 * Boarded 0 Their fares 45.00")

	result, err := service.UndoStage(ctx, dispatcher, ride.ID, "")
	require.NoError(t, err)
	require.Equal(t, station.StageReportedIn, result.GetStage(0))
	kiosk.MustSell(ride, 1)
}

func TestRecordStage_CheckOutOffline(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cluster := newCluster(t, wickettest.BackendMariaDB)
	kiosks := addNodes(cluster, 2, station.TerminalKiosk)
	gate, other := kiosks[0], kiosks[1]
	ride := cluster.FindRide("A", "C", 40*time.Minute)
	earlierSale := requireSale(t, cluster.AddNode("C1", station.TerminalChannel), newCardSaleRequest(ride, 1))
	for _, kiosk := range kiosks {
		kiosk.WaitForSeats(ride, 2)
	}
	for _, kiosk := range kiosks {
		kiosk.DisconnectLedger()
	}
	// The kiosks do not learn of this swap, so their tickets name the first carrier.
	_, err := cluster.AdminApp.Admin.SwapBus(ctx, dispatcher.Confirm(), ride.ID, admin.Bus{Carrier: "Red Lines"})
	require.NoError(t, err)
	tickets := other.MustSell(ride, 2).Tickets
	_, err = other.Void(ctx, newVoidRequest(tickets[1]))
	require.NoError(t, err)
	gate.MustSell(ride, 1)
	require.NoError(t, scanTicket(t, gate, tickets[0]))
	require.NoError(t, scanTicket(t, gate, earlierSale.Tickets[0]))

	result, err := gate.App.Admin.RecordStage(ctx, dispatcher.Confirm(), ride.ID, checkOutAtOrigin)
	require.NoError(t, err)
	require.True(t, result.IsOffline)
	wickettest.WaitUntil(t, "the check-out to spread", func() bool {
		departure, err := other.Catalog().FindDeparture(ride.ID)
		return err == nil && departure.HasLeft(0)
	})
	requireSaleError(t, other, wickettest.NewSaleRequest(ride, 1), station.CodeSalesClosed)
	var offlineManifest string
	wickettest.WaitUntil(t, "the other kiosk to answer", func() bool {
		offlineManifest = renderManifest(t, gate.App, ride.ID, "A")
		return strings.Contains(offlineManifest, tickets[0].Number.String()+" * C")
	})
	require.Contains(t, offlineManifest, "SALES MAY BE MISSING")
	require.Contains(t, offlineManifest, "Tickets from this stop 3 * Boarded 2")

	other.Reconnect() // The gate's boarding waits for this sale.
	gate.Reconnect()
	wickettest.WaitUntil(t, "the complete manifest", func() bool {
		manifest := renderManifest(t, cluster.AdminApp, ride.ID, "A")
		return !strings.Contains(manifest, "MISSING") && !strings.Contains(manifest, "not checked out")
	})
	require.Contains(t, renderManifest(t, cluster.AdminApp, ride.ID, "A"), "* Boarded 2 Their fares 270.00")
	for _, ticket := range cluster.ListTickets() {
		require.Equal(t, "Red Lines", ticket.Carrier)
	}
	requireNetWithoutConflicts(t, cluster, 270_00)
}

package integration

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/feed"
	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/station/timetable"
	"wicket/tui/display"
	"wicket/tui/tuitest"
)

func importCSV(t *testing.T, cluster *wickettest.Cluster, content string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "timetable.csv")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	service := cluster.AdminApp.Admin
	options := feed.Options{Currency: service.Catalog().Group.Currency, CurrentTimetable: service.Catalog().Timetable}
	result, err := feed.Read(t.Context(), path, options)
	require.NoError(t, err)
	edition, err := service.PrepareEdition(t.Context(), result.Timetable)
	require.NoError(t, err)
	require.NoError(t, service.ApplyEdition(t.Context(), dispatcher, edition, "timetable.csv"))
}

func TestDeparture_FromImportToSettlement(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cluster := wickettest.NewCluster(t, wickettest.Options{
		Backend: wickettest.BackendMySQL, Timetable: &timetable.Timetable{},
	})
	service := cluster.AdminApp.Admin
	importCSV(t, cluster, "trip,from,to,departs,arrives,fare,seats,carrier,gate\n"+
		"K102,East,Port,08:55,11:10,45.50,20,Blue Coach,4\n")
	require.NoError(t, service.SetCarrierRule(ctx, dispatcher, defaultCarrier, "commission_percent", "7.5"))
	require.NoError(t, service.SetCarrierRule(ctx, dispatcher, defaultCarrier, "departure_charge", "5"))
	require.NoError(t, service.SetCarrierRule(ctx, dispatcher, defaultCarrier, "refund_delay_minutes", "30"))
	east := service.Catalog().ResolveStop("East")
	ride := cluster.FindRide(east, service.Catalog().ResolveStop("Port"), 0)
	kiosk := cluster.AddNodeAt("K1", station.TerminalKiosk, east)
	channel := cluster.AddNodeAt("C1", station.TerminalChannel, east)
	require.NoError(t, getError(service.AddToken(ctx, dispatcher, channel.Terminal, "blue", defaultCarrier)))
	receiver := cluster.AddReceiver("blue")
	eventCount := 0
	requireEvent := func(expectedType string) gjson.Result {
		t.Helper()
		eventCount++
		event := receiver.WaitForEvents(eventCount)[eventCount-1]
		require.Equal(t, expectedType, event.Get("type").String(), "event: %s", event)
		return event
	}
	recordStage := func(change admin.StageChange) {
		t.Helper()
		require.NoError(t, getError(service.RecordStage(ctx, dispatcher, ride.ID, change)))
	}
	screen := tuitest.StartModel(t, display.New(ctx, display.Config{
		Queries:       cluster.OpenApp(kiosk.App.Dir).Queries,
		Station:       east,
		Languages:     []i18n.Language{i18n.English},
		FrameInterval: time.Hour,
	}), 80, 24)
	screen.WaitForText("08:55 Port Blue Coach 4 20 On time")

	// Sales
	party := kiosk.MustSell(ride, 3)
	require.Equal(t, party.ID.String(), requireEvent("sale").Get("order.id").String())
	online := requireSale(t, channel, newCardSaleRequest(ride, 1))
	require.Equal(t, online.ID.String(), requireEvent("sale").Get("order.id").String())
	screen.WaitForText("08:55 Port Blue Coach 4 16 On time")

	// A delay, after which the online passenger is refunded without a fee.
	require.NoError(t, getError(service.SetDelay(ctx, dispatcher, ride.ID, 35*time.Minute)))
	for range 2 {
		ticket := requireEvent("departure_changed").Get("order.tickets.0")
		require.Equal(t, "2027-03-01T09:30:00+08:00", ticket.Get("departs").String())
	}
	screen.WaitForText("08:55 Port Blue Coach 4 16 Delayed", "now 09:30")
	require.Zero(t, requireRefund(t, channel, online.Tickets...).Fee)
	require.Equal(t, "45.50", requireEvent("refund").Get("order.tickets.0.refunded").String())
	screen.WaitForText("Blue Coach 4 17 Delayed")

	// Boarding
	setClock(cluster, ride.Departs().Add(20*time.Minute))
	recordStage(admin.StageChange{Stage: station.StageReportedIn, Vehicle: "B-12", Driver: "Driver 5"})
	recordStage(admin.StageChange{Stage: station.StageBoarding})
	screen.WaitForText("BOARDING")
	for _, ticket := range party.Tickets[:2] {
		require.NoError(t, scanTicket(t, kiosk, ticket))
		require.Equal(t, ticket.Number.String(), requireEvent("board").Get("tickets.0").String())
	}

	// Check-out, after which the passenger who missed the bus is refunded.
	recordStage(checkOutAtOrigin)
	screen.WaitForText("Departed")
	requireSaleError(t, kiosk, wickettest.NewSaleRequest(ride, 1), station.CodeSalesClosed)
	require.Contains(t, renderManifest(t, kiosk.App, ride.ID, east), "* Boarded 2 Their fares 136.50 Passengers 3")
	requireRefund(t, kiosk, party.Tickets[2])
	require.Equal(t, party.Tickets[2].Number.String(), requireEvent("refund").Get("tickets.0").String())

	// Settlement
	reports := cluster.AdminApp.Reports
	draft, err := reports.DraftStatement(ctx, defaultCarrier, report.NewDayPeriod(ride.ID.Date()))
	require.NoError(t, err)
	statement, err := reports.IssueStatement(ctx, dispatcher, draft)
	require.NoError(t, err)
	expected := station.CarrierShare{PassengerCount: 2, Gross: 91_00, Commission: 6_83, Charges: 5_00}
	require.Equal(t, expected, statement.Total)
	require.NoError(t, reports.PayStatement(ctx, dispatcher, statement.Label, "TX-1"))
	require.Equal(t, expected.Gross, requireAuditPasses(t, cluster).Net)
	screen.WaitForText("Departed")
	require.Len(t, receiver.WaitForEvents(eventCount), eventCount)
}

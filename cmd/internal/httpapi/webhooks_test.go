package httpapi_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/query"
)

// waitForWebhook waits until the webhook of seller has expectedHealth, and returns its status.
func waitForWebhook(
	t *testing.T, cluster *wickettest.Cluster, seller string, expectedHealth query.WebhookHealth,
) query.WebhookStatus {
	t.Helper()
	var actual query.WebhookStatus
	wickettest.WaitUntil(t, "the webhook to be "+string(expectedHealth), func() bool {
		require.NoError(t, cluster.AdminApp.Queries.RefreshCatalog(t.Context()))
		statuses, err := cluster.AdminApp.Queries.ListWebhooks(t.Context())
		require.NoError(t, err)
		for _, status := range statuses {
			if status.Seller == seller {
				actual = status
			}
		}
		return actual.Health == expectedHealth
	})
	return actual
}

func listEventIDs(events []gjson.Result) (ids []string) {
	for _, event := range events {
		ids = append(ids, event.Get("id").String())
	}
	return ids
}

func TestWebhooks_InOrderAcrossFailuresAndNodes(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.ServerBackends, func(t *testing.T, backend wickettest.Backend) {
		cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend})
		first := startChannel(t, cluster, "C1")
		second := startChannel(t, cluster, "C2")
		receiver := cluster.AddReceiver("seller")
		ride := cluster.FindRide("A", "C", tomorrow)
		for _, client := range []*apiClient{first, second, first} {
			client.mustSell(ride, cardSaleFields)
		}
		first.withNewToken("other", "").mustSell(ride, cardSaleFields)
		receiver.WaitForEvents(3)

		// One commit has the three notices. The receiver fails after the first, and sales go on.
		acceptedCount := 0
		receiver.SetResponder(func(w http.ResponseWriter, _ gjson.Result) bool {
			acceptedCount++
			if acceptedCount > 1 {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			return acceptedCount == 1
		})
		_, err := cluster.AdminApp.Admin.SetDelay(t.Context(), station.Actor{}, ride.ID, time.Hour)
		require.NoError(t, err)
		require.Equal(t, "HTTP 503", waitForWebhook(t, cluster, "seller", query.WebhookFailing).LastError)
		second.mustSell(ride, cardSaleFields)
		expected := second.get("/v1/events").requireOK("events.#=7").getField("events").Array()

		require.NoError(t, first.node.App.Close())
		require.NoError(t, second.node.App.Close())
		waitForWebhook(t, cluster, "seller", query.WebhookNoTerminal)
		receiver.SetResponder(nil)
		second.node.Start(second.node.App.Dir)
		actual := receiver.WaitForEvents(7)
		require.Equal(t, listEventIDs(expected), listEventIDs(actual))
		require.JSONEq(t, expected[5].Raw, actual[5].Raw)
		require.NotZero(t, waitForWebhook(t, cluster, "seller", query.WebhookOK).DeliveredAt)
	})
}

func TestWebhooks_Administration(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	kiosk := startKioskCluster(t, wickettest.Options{})
	cluster := kiosk.cluster
	admin := cluster.AdminApp.Admin
	ride := cluster.FindRide("A", "C", tomorrow)
	kiosk.mustSell(ride, cardSaleFields) // No webhook gets an event that is older than itself.
	kiosk.withNewToken("coach", "Blue Coach")
	carrier := cluster.AddReceiver("coach")
	redirecting := cluster.AddReceiver("seller")
	_, err := admin.AddWebhook(ctx, station.Actor{}, "nobody", carrier.URL)
	wickettest.RequireErrorCode(t, err, station.CodeNotFound)

	var wasRedirectFollowed atomic.Bool
	redirectTarget := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		wasRedirectFollowed.Store(true)
	}))
	defer redirectTarget.Close()
	redirecting.SetResponder(func(w http.ResponseWriter, _ gjson.Result) bool {
		w.Header().Set("Location", redirectTarget.URL)
		w.WriteHeader(http.StatusTemporaryRedirect)
		return false
	})
	order := kiosk.mustSell(ride, pickupSaleFields)
	require.Contains(t, waitForWebhook(t, cluster, "seller", query.WebhookFailing).LastError, "HTTP 307")
	require.False(t, wasRedirectFollowed.Load())
	carrierEvent := carrier.WaitForEvents(1)[0]
	require.Equal(t, order.getString("id"), carrierEvent.Get("order.id").String())
	for _, private := range []string{"Buyer B", order.getString("pickup_code"), order.getString("tickets.0.pass")} {
		require.NotContains(t, carrierEvent.Raw, private)
	}

	// A new URL continues from the old one's position.
	replacement := cluster.AddReceiver("seller")
	require.Equal(t, order.getString("id"), replacement.WaitForEvents(1)[0].Get("order.id").String())
	records, _, err := kiosk.node.App.Journal.ListRecords(ctx)
	require.NoError(t, err)
	for _, record := range records {
		require.NotContains(t, string(record.Body), "whsec_")
		require.NotContains(t, string(record.Body), "private-path")
	}

	require.NoError(t, admin.RevokeTokens(ctx, station.Actor{}, "coach"))
	waitForWebhook(t, cluster, "coach", query.WebhookPaused)
	kiosk.mustSell(ride, cardSaleFields)
	replacement.WaitForEvents(2)
	require.Len(t, carrier.WaitForEvents(1), 1)

	for _, seller := range []string{"coach", "seller"} {
		require.NoError(t, admin.RemoveWebhook(ctx, station.Actor{}, seller))
	}
	states, err := cluster.AdminApp.Ledger.ListWebhookStates(ctx)
	require.NoError(t, err)
	require.Empty(t, states)
}

func TestWebhooks_AfterRestore(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMariaDB})
	channel := startChannel(t, cluster, "C1")
	channel.withNewToken("late", "")
	channel.withNewToken("removed", "Blue Coach")
	receiver := cluster.AddReceiver("seller")
	removed := cluster.AddReceiver("removed")
	ride := cluster.FindRide("A", "C", tomorrow)
	restoreLedger := cluster.DumpLedger()

	require.NoError(t, cluster.AdminApp.Admin.RemoveWebhook(t.Context(), station.Actor{}, "removed"))
	cluster.AddReceiver("late")
	channel.mustSell(ride, cardSaleFields)
	_, err := cluster.AdminApp.Admin.CancelDeparture(t.Context(), station.Actor{}, ride.ID)
	require.NoError(t, err)
	require.NoError(t, channel.node.App.Client.RefreshCatalog(t.Context()))
	expected := listEventIDs(receiver.WaitForEvents(2))
	channel.node.DisconnectLedger()
	restoreLedger()
	channel.node.Reconnect()

	require.ElementsMatch(t, expected, listEventIDs(receiver.WaitForEvents(4)[2:]))
	waitForWebhook(t, cluster, "late", query.WebhookLost)
	require.Empty(t, removed.WaitForEvents(0))
}

package httpapi_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/ticketing"
)

func TestEvents_PaymentsAndSettler(t *testing.T) {
	backends := []wickettest.Backend{wickettest.BackendSQLite, wickettest.BackendMySQL}
	wickettest.RunOnEachBackend(t, backends, func(t *testing.T, backend wickettest.Backend) {
		client := startKioskCluster(t, wickettest.Options{Backend: backend})
		ride := client.cluster.FindRide("A", "C", tomorrow)
		carrier := client.withNewToken("carrier", ride.Carrier)

		// A changeFunc changes the order that was sold under key.
		type changeFunc func(orderID, key string)
		postChange := func(action, body string) changeFunc {
			return func(orderID, _ string) { client.post("/v1/orders/"+orderID+action, body).requireOK() }
		}
		refundAtWindow := func(orderID, _ string) {
			id, err := station.ParseOrderID(orderID)
			require.NoError(t, err)
			request := ticketing.RefundRequest{Key: "window", Order: id, Method: station.MethodCash}
			_, err = client.node.Refund(t.Context(), request)
			require.NoError(t, err)
		}
		cancelKey := func(_, key string) { client.sendWithKey(key, "DELETE /v1/orders/by-key", "").requireOK() }
		shortenRide := postChange("/exchange", fmt.Sprintf(`{"departure":%q,"to":"B"}`, ride.ID))

		for _, testCase := range []struct {
			change                                          changeFunc
			expectedType, expectedSettler, expectedPayments string
		}{
			{refundAtWindow, "refund", "station", `[{"method":"cash","amount":"-81.00"}]`},
			{postChange("/refund", ""), "refund", "seller", `[{"method":"card","amount":"-81.00"}]`},
			{postChange("/void", ""), "void", "seller", `[{"method":"card","amount":"-90.00"}]`},
			{shortenRide, "exchange", "seller", `[{"method":"card","amount":"-45.00"}]`},
			{cancelKey, "cancel", "seller", `[{"method":"card","amount":"-90.00"}]`},
		} {
			key := newKey()
			order := client.sendWithKey(key, "POST /v1/orders", newRideBody(ride, cardSaleFields)).requireCreated()
			eventsPath := "/v1/events?cursor=" + client.get("/v1/events?cursor=now").getString("cursor")
			testCase.change(order.getString("id"), key)

			page := client.get(eventsPath).requireOK("events.#=1")
			require.Equal(t, testCase.expectedType, page.getString("events.0.type"))
			require.Equal(t, testCase.expectedSettler, page.getString("events.0.settled_by"))
			require.JSONEq(t, testCase.expectedPayments, page.getJSON("events.0.payments"))
			carrier.get(eventsPath).requireOK("events.0.payments=[]").requireAbsent("events.0.settled_by")
		}
		client.get("/v1/events").requireOK(`events.0.payments.0.amount="90.00"`, `events.0.settled_by="seller"`)
	})
}

func TestChannel_RejectsCash(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL})
	channel := startChannel(t, cluster, "C1")
	kiosk := startKiosk(t, cluster)
	ride := cluster.FindRide("A", "B", tomorrow)
	cardOrderPath := "/v1/orders/" + channel.mustSell(ride, cardSaleFields).getString("id")
	cashOrderPath := "/v1/orders/" + kiosk.mustSell(ride, cashSaleFields).getString("id")
	cashExchangeBody := fmt.Sprintf(`{"departure":%q,"to":"C","payment":{"method":"cash"}}`, ride.ID)
	for path, body := range map[string]string{
		"/v1/orders":                      newRideBody(ride, cashSaleFields),
		cardOrderPath + "/refund":         `{"method":"cash"}`,
		cardOrderPath + "/refund/quote":   `{"method":"cash"}`,
		cardOrderPath + "/exchange":       cashExchangeBody,
		cardOrderPath + "/exchange/quote": cashExchangeBody,
		cashOrderPath + "/refund":         "",
		cashOrderPath + "/void":           "",
	} {
		channel.post(path, body).requireProblem(422, "invalid", "cash", "card or wallet")
	}
	require.Len(t, cluster.ListTickets(), 2)
	channel.post(cashOrderPath+"/refund", `{"method":"wallet"}`).requireOK(`payments.0.method="wallet"`)
	channel.post(cardOrderPath+"/refund", "").requireOK(`payments.0.method="card"`)
}

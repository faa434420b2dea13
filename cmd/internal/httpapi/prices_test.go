package httpapi_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
)

func TestOrders_FareTypesExtrasAndTax(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{})
	client := startKiosk(t, cluster)
	ride := cluster.FindRide("A", "B", tomorrow)
	client.mustSell(ride, cardSaleFields).requireNotContains("extras", "tax", "rounding")
	cluster.DefinePrices()
	require.NoError(t, client.node.App.Client.RefreshCatalog(t.Context()))

	client.get("/v1/prices").requireOK(`fare_types.3.name_zh="学生票"`, `extras.0.revenue="carrier"`,
		`payment_methods.3.needs_reference=true`, `smallest_coin="0.10"`)
	client.get("/v1/departures?from=A&to=B").requireOK(`departures.0.fares.student="33.75"`)
	const items = `"passengers":[{"fare_type":"student"}],"extras":[{"id":"luggage","count":2},{"id":"insurance"}]`
	client.post("/v1/orders/quote", newRideBody(ride, items)).
		requireOK(`total="57.82"`, `cash_total="57.80"`, `extras.2.id="station_fee"`)
	order := client.mustSell(ride, items+`,"payment":{"method":"cash"}`).requireCreated(
		`total="57.82"`, `tickets.0.tax="2.79"`, `extras.0.ticket="00000002"`, `extras.1.tax_percent="6"`,
		`payments.0.amount="57.80"`, `payments.0.rounding="-0.02"`)
	path := "/v1/orders/" + order.getString("id")
	carrier := client.withNewToken("carrier", ride.Carrier)
	carrier.get(path).requireOK().requireNotContains("insurance")

	client.post(path+"/refund", `{"extras":[]}`).requireProblem(422, "invalid", "extras is empty")
	client.post(path+"/refund", `{"extras":[4]}`).requireProblem(422, "invalid", "by its line")
	refund := client.post(
		path+"/refund",
		`{"extras":[1],"print_slip":true}`,
	).requireOK(
		`refunded="20.06"`,
		"tickets=[]",
	)
	require.Contains(t, refund.getString("slip_error"), "no printer")
	client.post(path+"/refund", "").requireOK(`refunded="31.38"`, `fee="3.38"`, "extras.#=1")
	require.Regexp(t, `合计 +6.38`, client.get(path+"/receipt?lang=zh").requireOK().getString("text"))

	const payment = `,"payment":{"method":"alipay","reference":"T1"}}`
	eventsPath := "/v1/events?cursor=" + client.get("/v1/events?cursor=now").getString("cursor")
	client.sendWithKey("alone", "POST /v1/orders", `{"extras":[{"id":"insurance"}]`+payment).
		requireCreated(`total="3.00"`, `state="paid"`, "tickets=[]")
	client.sendWithKey("alone", "DELETE /v1/orders/by-key", "").requireOK(`refunded="3.00"`)
	client.get(eventsPath).requireOK("events.#=2", `events.1.type="cancel"`, `events.1.payments.0.amount="-3.00"`)
	for extras, expectedDetail := range map[string]string{
		`{"id":"pet"}`:                          "luggage, insurance",
		`{"id":"luggage"}`:                      "choose the departure",
		`{"id":"station_fee"}`:                  "by itself",
		`{"id":"insurance","count":0}`:          "from 1 to 999",
		`{"id":"insurance"},{"id":"Insurance"}`: "listed twice",
		`{"count":1}`:                           "extras.id is missing",
	} {
		client.post("/v1/orders", `{"extras":[`+extras+`]`+payment).requireProblem(422, "invalid", expectedDetail)
	}
}

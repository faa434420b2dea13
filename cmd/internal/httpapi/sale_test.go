package httpapi_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/sample"
	"wicket/station/storage"
	"wicket/tui/printer/printertest"
)

func TestAPI_SearchHoldSellRefund(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{SeatCount: 3})
	client.get("/v1/status").requireOK(`mode="standalone"`, "unsynced=0", "offline_numbers=0", "offline_seats=0")
	client.get("/v1/departures?from=A&to=C&date=2027-03-02").requireOK(
		"departures.#=48",
		`departures.1.departs="2027-03-02T00:30:00+08:00"`,
		`departures.1.arrives="2027-03-02T01:30:00+08:00"`,
		"departures.1.seats_left=3",
		`departures.1.fare="90.00"`,
		`departures.1.currency="CNY"`)
	client.get("/v1/departures?from=C&to=A&date=2027-03-02").requireOK("departures=[]")

	ride := client.cluster.FindRide("A", "C", tomorrow)
	seatMapPath := fmt.Sprintf("/v1/departures/%s/seats?from=A&to=C", ride.ID)
	hold := client.postHold(ride, 2).requireCreated(`seats=["1","2"]`)
	expiresAt, err := time.Parse(time.RFC3339, hold.getString("expires"))
	require.NoError(t, err)
	require.Equal(t, 15*time.Minute, expiresAt.Sub(client.cluster.Now()).Round(time.Minute))
	client.get(seatMapPath).requireOK("seats_left=1", "counts.held=2", `seats.1={"seat":"2","state":"held"}`)
	client.postHold(ride, 2).requireProblem(409, "sold_out")
	secondHold := client.post("/v1/holds", newRideBody(ride, `"count":1,"seats":["3"],"ttl_seconds":60`))
	secondHold.requireCreated()
	client.mustReleaseHold(secondHold)
	client.mustReleaseHold(secondHold)

	saleBody := newRideBody(ride, `"hold":`+hold.getJSON("id")+`,
		"passengers":[{"name":"Passenger A"},{"fare_type":"half"}],
		"payments":[{"method":"cash","amount":"35"},{"method":"wallet","reference":"w-1"}]`)
	order := client.sendWithKey("sale", "POST /v1/orders", saleBody).requireCreated(
		`state="paid"`, `total="135.00"`, `payments.1.amount="100.00"`,
		`tickets.0.number="00000001"`, `tickets.0.seat="1"`, `tickets.0.state="issued"`,
		`tickets.1.name=""`, `tickets.1.fare="45.00"`)
	order.requireAbsent("pickup_code")
	require.Equal(t, order.body, client.sendWithKey("sale", "POST /v1/orders", saleBody).requireCreated().body)
	require.Equal(t, order.body, client.get("/v1/orders/"+order.getString("id")).requireOK().body)
	client.sendWithKey("sale", "POST /v1/orders", newRideBody(ride, cardSaleFields)).requireProblem(422, "key_reused")

	const refundPath = "/v1/tickets/00000001/refund"
	client.post(refundPath+"/quote", "").requireOK(`refunded="81.00"`, `fee="9.00"`)
	client.post(refundPath, `{"max_fee":"8.99"}`).requireProblem(409, "wrong_state", "9.00")
	client.sendWithKey("refund", "POST "+refundPath, "{}").requireOK(
		`refunded="81.00"`, `fee="9.00"`, `payments.0.amount="-21.00"`, `payments.1.amount="-60.00"`)
	client.sendWithKey("refund", "POST "+refundPath, "").requireOK(`refunded="81.00"`)
	client.post(refundPath, "").requireProblem(409, "already_refunded", "2027-03-01 08:1", "K1")
	client.get(seatMapPath).requireOK("seats_left=2", "counts.sold=1")
}

func TestSell_UnpricedAndUnreservedRides(t *testing.T) {
	t.Parallel()
	schedule := sample.NewLineTimetable(wickettest.Stops, 48, 0, 4500)
	schedule.Fares = schedule.Fares[:1]
	client := startKioskCluster(t, wickettest.Options{Timetable: schedule})
	client.get("/v1/departures?from=A&to=C").requireOK(
		"departures.40.fare=null", "departures.40.on_sale=false", "departures.40.seats_left=null")
	client.postOrder(client.cluster.FindRide("A", "C", tomorrow), cardSaleFields).requireProblem(409, "no_fare")

	ride := client.cluster.FindRide("A", "B", tomorrow)
	hold := client.postHold(ride, 2).requireCreated("seats=[]")
	client.postOrder(ride, cardSaleFields+`,"hold":`+hold.getJSON("id")).requireCreated(`tickets.0.seat=""`)
	client.mustReleaseHold(hold)
}

func TestIdempotencyKey_ExactMatchAndCancellation(t *testing.T) {
	t.Parallel()
	const findByKey = "GET /v1/orders/by-key"
	const cancelKey = "DELETE /v1/orders/by-key"
	client := startKioskCluster(t, wickettest.Options{})
	saleBody := newRideBody(client.cluster.FindRide("A", "B", tomorrow), cardSaleFields)
	for i, key := range []string{"ab", "AB", "a b", "a  b", "a/b?c#%41", `'"; --,`, "钥匙", strings.Repeat("~", 128)} {
		client.sendWithKey(key, findByKey, "").requireProblem(404, "not_found")
		order := client.sendWithKey(key, "POST /v1/orders", saleBody)
		order.requireCreated(fmt.Sprintf(`tickets.0.number="%08d"`, i+1))
		client.sendWithKey(key, findByKey, "").requireOK("id=" + order.getJSON("id"))
	}
	for range 2 {
		client.sendWithKey("ab", cancelKey, "").requireOK(`refunded="45.00"`, `fee="0.00"`, `tickets.0.state="void"`)
		client.sendWithKey("unused", cancelKey, "").
			requireOK(`refunded="0.00"`, "tickets=[]", "payments=[]").requireAbsent("order")
	}
	client.sendWithKey("ab", findByKey, "").requireOK(`state="void"`)
	client.sendWithKey("unused", findByKey, "").requireProblem(409, "key_cancelled")
	client.sendWithKey("ab", "POST /v1/orders", saleBody).requireProblem(409, "key_cancelled")
	client.sendWithKey("unused", "POST /v1/orders", saleBody).requireProblem(409, "key_cancelled")
}

func TestAfterSale_PartialOrder(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{})
	ride := client.cluster.FindRide("A", "B", time.Hour+time.Minute)
	laterRide := client.cluster.FindRide("A", "C", tomorrow)
	order := client.mustSell(ride, `"passengers":[{},{},{},{},{}],"payment":{"method":"cash"}`)
	refundPath := "/v1/orders/" + order.getString("id") + "/refund"
	client.post(refundPath, `{"tickets":[]}`).requireProblem(422, "invalid")
	client.post(refundPath, `{"tickets":["1","99"]}`).requireProblem(422, "invalid")
	client.post("/v1/tickets/1/refund", `{"tickets":["2"]}`).requireProblem(422, "invalid")
	client.post("/v1/tickets/00000001/void", "").requireOK(`refunded="45.00"`, `fee="0.00"`)

	exchangeBody := fmt.Sprintf(`{"departure":%q,"to":"C","seats":["9"],"payment":{"method":"card"}}`, laterRide.ID)
	client.post("/v1/tickets/00000002/exchange/quote", exchangeBody).requireOK(`due="45.00"`)
	for range 2 {
		client.sendWithKey("exchange", "POST /v1/tickets/00000002/exchange", exchangeBody).requireOK(
			"id="+order.getJSON("id"),
			`tickets.1.state="exchanged"`,
			`tickets.5.number="00000006"`, `tickets.5.seat="9"`, `tickets.5.replaces="00000002"`,
			`difference.payments=[{"amount":"45.00","method":"card"}]`)
	}

	client.post("/v1/boardings", `{"code":`+order.getJSON("tickets.2.pass")+`}`).
		requireOK(`number="00000003"`, `state="boarded"`, `seat="3"`)
	client.post("/v1/boardings", `{"code":"00000003"}`).requireProblem(409, "already_boarded")
	client.post("/v1/boardings", fmt.Sprintf(`{"code":"4","departure":%q}`, laterRide.ID)).
		requireProblem(409, "wrong_state", "another bus")

	client.post(refundPath, `{"tickets":["00000004"]}`).requireOK(`refunded="36.00"`, "tickets.#=1")
	for range 2 {
		client.sendWithKey("refund", "POST "+refundPath, "").
			requireOK(`refunded="117.00"`, `fee="18.00"`, "tickets.#=2")
	}
	client.post(refundPath, "").requireProblem(409, "already_refunded")
}

func TestSell_RealNameMasksID(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{})
	client.cluster.SetRule("real_name_routes", "*")
	ride := client.cluster.FindRide("A", "B", tomorrow)
	const fields = `"passengers":[{"name":"Passenger A","id":"X00000000012345"}],"payment":{"method":"card"}`
	client.postOrder(ride, cardSaleFields).requireProblem(422, "invalid", "real-name")
	client.postOrder(ride, fields).requireCreated(`tickets.0.masked_id="****2345"`).requireNotContains("X0000")
	client.postOrder(ride, fields).requireProblem(409, "duplicate_passenger").requireNotContains("X0000")
}

func TestPrint_ChannelOrderAtKiosk(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL})
	channel := startChannel(t, cluster, "C1").withNewToken("web", "")
	kiosk := startKiosk(t, cluster)
	order := channel.mustSell(cluster.FindRide("A", "B", tomorrow), pickupSaleFields)
	orderPath := "/v1/orders/" + order.getString("id")
	printPath := orderPath + "/print"
	kiosk.post(printPath, "").requireProblem(503, "not_printed", "no printer")
	fakePrinter := printertest.Start(t).SaveSettings(kiosk.node.App.Dir)
	kiosk.post(printPath, "").requireProblem(404, "not_found")

	postPickup := func(phoneLast4 string) response {
		body := fmt.Sprintf(`{"code":%s,"phone_last4":%q}`, order.getJSON("pickup_code"), phoneLast4)
		return kiosk.sendWithKey("", "POST /v1/pickups", body)
	}
	postPickup("4321").requireProblem(404, "not_found")
	postPickup("").requireProblem(404, "not_found")
	postPickup("1234").requireOK(`state="collected"`, "id="+order.getJSON("id"))
	postPickup("1234").requireProblem(409, "already_collected", "K1")

	kiosk.post(printPath, "").requireOK(`papers=[{"copy":false,"number":"00000001"}]`)
	kiosk.post(printPath, "").requireOK("papers.0.copy=true")
	printouts := fakePrinter.WaitForPrintouts(2)
	require.NotContains(t, fmt.Sprint(printouts[0]), "COPY")
	require.Contains(t, fmt.Sprint(printouts[1]), "COPY")
	reprintCount := 0
	for record, err := range kiosk.node.App.Client.Journal.ScanReverse(t.Context(), storage.JournalFilter{}) {
		require.NoError(t, err)
		if record.AuditEvent.Action == station.ActionReprint {
			reprintCount++
		}
	}
	require.Equal(t, 1, reprintCount)

	channel.post(orderPath+"/refund", "").requireOK()
	kiosk.post(printPath, "").requireProblem(409, "already_refunded")
}

func TestAPI_LedgerOutage(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL})
	kiosk := startKiosk(t, cluster)
	channel := startChannel(t, cluster, "C1")
	ride := cluster.FindRide("A", "C", time.Hour)
	kiosk.node.WaitForSeats(ride, allottedSeatCount)
	kiosk.mustSell(ride, cardSaleFields)
	channel.get("/healthz").requireOK("ok=true")
	kiosk.node.DisconnectLedger()
	channel.node.DisconnectLedger()

	order := kiosk.mustSell(ride, cardSaleFields)
	orderPath := "/v1/orders/" + order.getString("id")
	kiosk.get("/v1/status").requireOK(`mode="offline"`, "unsynced=1", "offline_numbers=4999")
	kiosk.get("/healthz").requireOK()
	kiosk.get(orderPath).requireOK("tickets=" + order.getJSON("tickets"))
	printertest.Start(t).SaveSettings(kiosk.node.App.Dir)
	kiosk.post(orderPath+"/print", "").requireOK("papers.0.copy=false")
	kiosk.postOrder(cluster.FindRide("A", "C", tomorrow), cardSaleFields).requireProblem(409, "seats_unreachable")
	for _, endpoint := range []string{
		"POST /v1/tickets/00000001/refund",
		"POST /v1/tickets/00000001/refund/quote",
		"GET /v1/events",
		"GET /v1/events?cursor=now",
		"GET /v1/orders?name=a",
	} {
		kiosk.send(endpoint, "").requireProblem(503, "needs_ledger").requireNotContains("127.0.0.1")
	}
	channel.postOrder(ride, cardSaleFields).requireProblem(503, "needs_ledger")
	channel.get("/healthz").requireProblem(503, "needs_ledger")
}

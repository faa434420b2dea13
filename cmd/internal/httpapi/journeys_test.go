package httpapi_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/sample"
)

const buyerFields = `"buyer":{"name":"Buyer B","phone":"100 0000 1234"}`

// newJourneysBody returns a JSON object with a journey for each of rides, followed by fields.
func newJourneysBody(fields string, rides ...station.Ride) string {
	journeys := make([]string, len(rides))
	for i, ride := range rides {
		journeys[i] = fmt.Sprintf(`{"departure":%q,"from":%q,"to":%q}`, ride.ID, ride.From(), ride.To())
	}
	return `{"journeys":[` + strings.Join(journeys, ",") + `],` + fields + `}`
}

func formatPassengers(count int) string {
	return `"passengers":[{}` + strings.Repeat(",{}", count-1) + `]`
}

func TestSell_Journeys(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{Timetable: sample.NewDemoTimetable(20270301)})
	client.cluster.SetRule("order_tickets", station.MaxOrderTickets)
	outbound := client.cluster.FindRide("EAST", "HANGZHOU", tomorrow)
	inbound := client.cluster.FindRide("HANGZHOU", "EAST", 2*tomorrow)
	postParty := func(count int, rides ...station.Ride) response {
		return client.post(
			"/v1/orders",
			newJourneysBody(formatPassengers(count)+`,"payment":{"method":"card"}`, rides...),
		)
	}

	postParty(1, inbound, outbound).requireProblem(http.StatusUnprocessableEntity, "invalid", "leaves before")
	postParty(1, outbound, outbound).requireProblem(http.StatusUnprocessableEntity, "invalid", "one journey on each")
	postParty(
		1,
		slices.Repeat([]station.Ride{outbound}, 7)...).requireProblem(
		http.StatusUnprocessableEntity,
		"invalid",
		"at most 6",
	)
	client.post("/v1/orders", newJourneysBody(`"to":"PORT",`+cardSaleFields, outbound)).
		requireProblem(http.StatusUnprocessableEntity, "invalid", "put them in each journey")

	order := postParty(2, outbound, inbound).requireCreated(
		`tickets.#.number=["00000001","00000002","00000003","00000004"]`,
		`tickets.#.to=["HANGZHOU","HANGZHOU","EAST","EAST"]`, `tickets.#.seat=["1","2","1","2"]`, `payments.#=1`)
	later := client.cluster.FindRide("HANGZHOU", "EAST", 3*tomorrow)
	exchangeBody := fmt.Sprintf(`{"departure":%q}`, later.ID)
	client.post("/v1/orders/"+order.getString("id")+"/exchange", exchangeBody).
		requireProblem(http.StatusUnprocessableEntity, "invalid", "one journey at a time")
	client.post("/v1/tickets/00000003/refund", "").requireOK()
	client.post("/v1/tickets/00000004/exchange", exchangeBody).
		requireOK(`tickets.#.state=["issued","issued","refunded","exchanged","issued"]`)

	// A party fills the inbound bus. The next order is then refused whole, and takes no seat and no number.
	postParty(inbound.Seats, inbound).requireCreated(fmt.Sprint("tickets.#=", inbound.Seats))
	postParty(1, outbound, inbound).requireProblem(http.StatusConflict, "sold_out", inbound.Trip)
	postParty(1, outbound).requireCreated(`tickets.0.seat="3"`, fmt.Sprintf(`tickets.0.number="%08d"`, 6+inbound.Seats))
}

func TestListConnections_TransferTimeAndFullBus(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{Timetable: sample.NewConnectingTimetable(2, 45_00)})
	const path = "/v1/connections?from=A&to=C&date=2027-03-02"

	// A bus reaches B on the half hour, and one leaves there ten minutes later.
	first := client.get(path).requireOK(`connections.#=24`, `connections.0.via="B"`, `connections.0.fare="90.00"`,
		`connections.0.transfer_minutes=70`, `connections.0.departures.0.departs="2027-03-02T00:00:00+08:00"`)
	client.cluster.SetRule("transfer_minutes", 10)
	require.NoError(t, client.node.App.Client.RefreshCatalog(t.Context()))
	second := client.get(path).requireOK(`connections.0.transfer_minutes=10`)

	// The first bus is paired with a later one once its onward bus is full, and the next first bus then replaces it.
	client.post("/v1/orders", fmt.Sprintf(`{"departure":%q,"from":"B","to":"C",%s,"payment":{"method":"card"}}`,
		second.getString("connections.0.departures.1.id"), formatPassengers(2))).requireCreated()
	client.get(path).requireOK(`connections.#=23`, `connections.0.departures.0.departs="2027-03-02T01:00:00+08:00"`,
		"connections.0.departures.1.id="+first.getJSON("connections.0.departures.1.id"))
	client.get("/v1/connections?from=A&to=B").requireOK(`connections=[]`)
}

func TestReservation_Lifecycle(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{})
	other := client.withNewToken("other", "")
	client.cluster.SetRule("seller_hold_seats", 5)
	ride, nextRide := client.cluster.FindRide("A", "C", tomorrow), client.cluster.FindRide("A", "C", 2*tomorrow)
	const payment = `{"payment":{"method":"card"}}`
	onePassenger := `"passengers":[{}],` + buyerFields

	for fields, expected := range map[string]string{
		`"passengers":[{}]`:                                "name or phone",
		buyerFields:                                        "passengers",
		cardSaleFields + "," + buyerFields:                 "has no payment",
		onePassenger + `,"expires":"soon"`:                 "is not a time",
		onePassenger + `,"expires":"2027-03-01T00:00:00Z"`: "between now and 2027-03-02 08:00",
		onePassenger + `,"expires":"2027-03-02T00:01:00Z"`: "between now and 2027-03-02 08:00",
	} {
		client.post(
			"/v1/reservations",
			newRideBody(ride, fields),
		).requireProblem(
			http.StatusUnprocessableEntity,
			"invalid",
			expected,
		)
	}

	body := newJourneysBody(`"passengers":[{},{}],`+buyerFields, ride, nextRide)
	created := client.sendWithKey("first", "POST /v1/reservations", body).requireCreated(
		`seats=["1","2","1","2"]`, `total="360.00"`, `expires="2027-03-02T08:00:00.000+08:00"`)
	require.JSONEq(t, created.body, client.sendWithKey("first", "POST /v1/reservations", body).requireCreated().body)
	path := "/v1/reservations/" + created.getString("id")
	for _, query := range []string{"", "?name=buyer+b", "?phone=10000001234"} {
		client.get("/v1/reservations" + query).requireOK(`reservations.#.id=[` + created.getJSON("id") + `]`)
		other.get("/v1/reservations" + query).requireOK(`reservations=[]`)
	}

	// Holds and reservations share the seller's limit, and a reservation that takes over a hold counts once.
	client.postHold(ride, 2).requireProblem(http.StatusTooManyRequests, "rate_limited")
	hold := client.postHold(ride, 1).requireCreated()
	other.send("DELETE /v1/holds/"+hold.getString("id"), "").requireProblem(http.StatusNotFound, "not_found")
	client.post("/v1/reservations", newRideBody(ride, onePassenger)).
		requireProblem(http.StatusTooManyRequests, "rate_limited")
	expiring := client.post("/v1/reservations", newRideBody(ride,
		onePassenger+`,"expires":"2027-03-01T09:00:00+08:00","hold":`+hold.getJSON("id"))).requireCreated(`seats=["3"]`)

	other.get(path).requireProblem(http.StatusNotFound, "not_found")
	other.post(path+"/pay", payment).requireProblem(http.StatusNotFound, "not_found")
	other.send("DELETE "+path, "").requireProblem(http.StatusNotFound, "not_found")
	client.post(path+"/pay", `{"payment":{"method":"card","amount":"1.00"}}`).
		requireProblem(http.StatusUnprocessableEntity, "invalid", "360.00 is due")
	order := client.sendWithKey("pay", "POST "+path+"/pay", payment).
		requireCreated(`tickets.0.number="00000001"`, `tickets.#.seat=["1","2","1","2"]`, `buyer.name="Buyer B"`)
	require.JSONEq(t, order.body, client.sendWithKey("pay", "POST "+path+"/pay", payment).requireCreated().body)
	client.get(path).requireOK(`state="paid"`, "order="+order.getJSON("id"))
	client.post(path+"/pay", payment).requireProblem(http.StatusConflict, "wrong_state", order.getString("id"))
	client.send("DELETE "+path, "").requireProblem(http.StatusConflict, "wrong_state")

	client.cluster.AdvanceClock(time.Hour)
	expiredPath := "/v1/reservations/" + expiring.getString("id")
	client.get(expiredPath).requireOK(`state="expired"`)
	client.post(expiredPath+"/pay", payment).requireProblem(http.StatusConflict, "too_late")
	client.mustSell(ride, cardSaleFields).requireCreated(`tickets.0.seat="3"`)
	for range 2 {
		client.send("DELETE "+expiredPath, "").requireStatus(http.StatusNoContent)
	}
	client.send("DELETE /v1/reservations/R1", "").requireProblem(http.StatusNotFound, "not_found")
}

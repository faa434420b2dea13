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
	"wicket/station/admin"
	"wicket/station/catalog"
	"wicket/station/sample"
	"wicket/station/timetable"
)

func TestAuthentication_InvalidTokens(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{})
	revoked := client.withNewToken("revoked", "")
	revoked.get("/v1/status").requireOK()
	require.NoError(t, client.cluster.AdminApp.Admin.RevokeTokens(t.Context(), station.Actor{}, "revoked"))
	revoked.waitForStatus("/v1/status", http.StatusUnauthorized)

	endpoints := []string{"GET /v1/status", "POST /v1/orders", "PUT /v1/orders", "GET /v1/nothing", "GET /v1"}
	for _, token := range []string{"", "wk_wrong", revoked.token, strings.ToLower(client.token)} {
		for _, endpoint := range endpoints {
			actual := client.withToken(token).send(endpoint, "{").requireProblem(401, "unauthorized")
			require.Equal(t, "Bearer", actual.header.Get("WWW-Authenticate"))
		}
	}
}

func TestAuthentication_PublicEndpoints(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{})
	client.mustSell(client.cluster.FindRide("A", "B", tomorrow), pickupSaleFields)
	client.post("/v1/orders", "{}").requireStatus(422)
	client.post("/v1/orders", "{").requireStatus(422)

	anonymous := client.withToken("")
	anonymous.get("/openapi.json").requireOK(
		`paths./v1/tickets/{number}/refund.post.parameters.0.name="number"`,
		`components.schemas.Journey.required=["departure","from","to"]`,
		`components.schemas.Departure.properties.fare.type=["string","null"]`)
	metrics := anonymous.get("/metrics").requireOK().requireNotContains("seller", "Buyer")
	require.Contains(t, metrics.body, `wicket_request_seconds_count{call="POST /v1/orders"} 3`)
	require.Contains(t, metrics.body, `wicket_problems_total{code="invalid"} 2`)
	require.Contains(t, metrics.body, `wicket_mode{mode="standalone"} 1`)
}

func TestAuthorization_SellerIsolation(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{})
	other := client.withNewToken("other", "")
	ride := client.cluster.FindRide("A", "B", time.Hour)
	saleBody := newRideBody(ride, pickupSaleFields)
	orderID := client.sendWithKey("k", "POST /v1/orders", saleBody).requireCreated().getString("id")

	for _, endpoint := range []string{
		"GET /v1/orders/" + orderID,
		"GET /v1/tickets/1",
		"POST /v1/tickets/1/refund",
		"POST /v1/tickets/1/refund/quote",
		"POST /v1/tickets/1/void",
		"POST /v1/orders/" + orderID + "/refund",
		"GET /v1/orders/by-key",
	} {
		other.sendWithKey("k", endpoint, "").requireProblem(404, "not_found")
	}
	other.post("/v1/tickets/1/exchange", fmt.Sprintf(`{"departure":%q}`, ride.ID)).requireProblem(404, "not_found")
	other.post("/v1/boardings", `{"code":"1"}`).requireProblem(404, "not_found")
	other.get("/v1/orders?phone=8610000001234").requireOK("orders=[]")
	other.get("/v1/events").requireOK("events=[]", "more=false")
	other.sendWithKey("k", "POST /v1/orders", saleBody).requireCreated(`tickets.0.number="00000002"`)
}

func TestListOrders_Pagination(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{})
	ride := client.cluster.FindRide("A", "B", tomorrow)
	var orderIDs []string
	for range 5 {
		orderIDs = append(orderIDs, client.mustSell(ride, pickupSaleFields).getString("id"))
		client.mustSell(ride, cardSaleFields)
	}
	slices.Reverse(orderIDs)

	var page response
	before := ""
	for expectedIDs := range slices.Chunk(orderIDs, 2) {
		page = client.get("/v1/orders?limit=2&phone=%2B86-100-0000-1234&before=" + before)
		page.requireOK(`orders.#.id=["` + strings.Join(expectedIDs, `","`) + `"]`)
		before = page.getField("next").String()
	}
	page.requireAbsent("next")
	client.get("/v1/orders?name=buyer+b").requireOK("orders.#=5").requireAbsent("next")
	client.get("/v1/orders").requireProblem(422, "invalid")
	client.get("/v1/orders?name=a&limit=201").requireProblem(422, "invalid", "limit")
}

// newTwoCarrierTimetable assigns the trips on the hour to Blue Coach, and those on the half hour to River Lines.
func newTwoCarrierTimetable() *timetable.Timetable {
	schedule := sample.NewLineTimetable(wickettest.Stops, 48, 45, 4500)
	schedule.Routes = append(schedule.Routes, timetable.Route{ID: "river", Name: "River", Carrier: "River Lines"})
	for i := range schedule.Trips {
		schedule.Trips[i].Route = i % 2
	}
	return schedule
}

func TestAuthorization_CarrierToken(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend, Timetable: newTwoCarrierTimetable()})
		seller := startKiosk(t, cluster)
		river := seller.withNewToken("river", "River Lines")
		blue := seller.withNewToken("blue", "Blue Coach")
		riverRide := cluster.FindRide("A", "B", tomorrow)
		blueRide := cluster.FindRide("A", "B", tomorrow+30*time.Minute)
		order := seller.mustSell(riverRide, `"passengers":[{"name":"Passenger A","id":"X00000009876"},{}],
			"payment":{"method":"card","reference":"ref-1"},
			"pickup":true,"buyer":{"name":"Buyer B","phone":"10000004321"}`)
		orderPath := "/v1/orders/" + order.getString("id")
		secrets := []string{
			"Passenger A", "****", "Buyer B", "10000004321", "ref-1", order.getString("pickup_code"), `"pass"`,
		}
		blue.get(orderPath).requireProblem(404, "not_found")
		seller.post("/v1/tickets/2/exchange", fmt.Sprintf(`{"departure":%q}`, blueRide.ID)).requireOK()
		seller.post("/v1/tickets/3/refund", "").requireOK()

		river.get("/v1/orders").requireOK("orders.0.tickets.#=2", `orders.0.total="90.00"`).
			requireNotContains(secrets...).requireNotContains("Blue Coach")
		blue.get(orderPath).requireOK("tickets.#=1", `total="45.00"`, "payments=[]").
			requireNotContains(secrets...).requireNotContains("River")
		river.get("/v1/events").requireOK("events.#=2", `events.1.type="exchange"`, `events.1.tickets=["00000002"]`).
			requireNotContains(secrets...)
		cursor := river.get("/v1/events?cursor=now").requireOK("events=[]").getString("cursor")

		adminService := cluster.AdminApp.Admin
		moveFirstTicket := func(current *catalog.Catalog, tx *admin.Tx) error {
			entry := tx.NewEntry(station.KindMove)
			return adminService.ReseatTicket(t.Context(), current, entry, cluster.ListTickets()[0], blueRide.ID)
		}
		require.NoError(t, adminService.UpdateCatalog(t.Context(), station.Actor{}, moveFirstTicket))
		river.get("/v1/events?cursor="+cursor).requireOK(
			"events.#=1", `events.0.type="move"`, `events.0.tickets=["00000001"]`, "events.0.order.tickets.#=1")
		blue.get("/v1/events").requireOK("events.#=4", `events.2.type="refund"`, `events.3.type="move"`).
			requireNotContains(secrets...)

		for _, endpoint := range []string{
			"POST /v1/tickets/1/refund", "GET /v1/tickets/1", "DELETE /v1/orders/by-key", "GET /v1/orders?name=buyer+b",
		} {
			blue.send(endpoint, "").requireProblem(403, "forbidden")
		}
		blue.postOrder(blueRide, cardSaleFields).requireProblem(403, "forbidden")
	})
}

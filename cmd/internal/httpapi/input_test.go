package httpapi_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/httpapi"
	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/report"
)

func TestSell_InvalidInput(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{})
	ride := client.cluster.FindRide("A", "C", tomorrow)
	validBody := newRideBody(ride, cardSaleFields)
	replace := func(old, replacement string) string { return strings.Replace(validBody, old, replacement, 1) }
	addField := func(field string) string { return newRideBody(ride, cardSaleFields+","+field) }
	for _, testCase := range []struct{ body, expectedDetail string }{
		{"", "body"},
		{"{", "JSON"},
		{"[]", "object"},
		{"null", "departure"},
		{"{}", "departure"},
		{validBody + "{}", "one object"},
		{strings.Repeat("[", 100_000), "object"},
		{replace(`"from":"A"`, `"from":1`), "from must be a string"},
		{replace(`"from":"A",`, ``), "from is missing"},
		{replace(`"to":"C"`, `"to":"A"`), "same stop"},
		{replace(`"full"`, `"senior"`), "fare type"},
		{replace(`"full"`, `"free"`), "adult"},
		{replace(`{"fare_type":"full"}`, ``), "passengers"},
		{replace(`[{`, `[`+strings.Repeat("{},", 10)+`{`), "1 to 10"},
		{replace(`"card"`, `"cheque"`), "payment method"},
		{replace(`,"payment":{"method":"card"}`, ``), "payment"},
		{replace(`"card"`, `"card","amount":"89.99"`), "90.00 is due"},
		{replace(`"card"`, `"card","amount":"0"`), "zero"},
		{replace(`"card"`, `"card","amount":90`), "amount must be a string"},
		{replace(`"card"`, `"card","amount":"-90"`), "amount"},
		{replace(`"full"`, `"full","name":"`+strings.Repeat("名", 101)+`"`), "too long"},
		{addField(`"seat":"3"`), "unknown field"},
		{addField(`"seats":["46"]`), "1 to 45"},
		{addField(`"seats":["1","2"]`), "one for each"},
		{addField(`"pickup":true`), "phone"},
		{addField(`"payments":[{"method":"cash"}]`), "not both"},
	} {
		client.post("/v1/orders", testCase.body).requireProblem(422, "invalid", testCase.expectedDetail)
	}
	for _, key := range []string{"", strings.Repeat("k", 129), "a\tb"} {
		client.sendWithKey(key, "POST /v1/orders", validBody).requireProblem(422, "invalid")
	}
	for _, fields := range []string{
		`"count":0`,
		`"count":11`,
		`"count":1.5`,
		`"count":1,"ttl_seconds":0`,
		`"count":1,"ttl_seconds":9223372036854775807`,
	} {
		client.post("/v1/holds", newRideBody(ride, fields)).requireProblem(422, "invalid")
	}
	client.post("/v1/orders", replace(`"C"`, `"Z"`)).requireProblem(404, "not_found", "stop")
	client.post("/v1/orders", replace(ride.ID.String(), "x")).requireProblem(404, "not_found", "departure")
	client.postOrder(client.cluster.FindRide("A", "C", -time.Hour), cardSaleFields).requireProblem(409, "sales_closed")
	client.post("/v1/orders", validBody+strings.Repeat(" ", 600<<10)).requireProblem(413, "too_large")

	// None of the rejected requests has used a ticket number.
	client.post("/v1/orders", addField(`"hold":null,"buyer":null,"seats":[],"pickup":false`)).
		requireCreated(`tickets.0.number="00000001"`)
}

func TestRouting_InvalidURLs(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{})
	for _, endpoint := range []string{
		"GET /v1/orders/x",
		"GET /v1/orders/0",
		"GET /v1/tickets/7",
		"POST /v1/tickets/x/refund",
		"POST /v1/orders/0/void",
		"POST /v1/orders/7/refund",
		"DELETE /v1/holds/x",
		"GET /v1/departures/x/seats?from=A&to=C",
		"GET /v1/nothing",
		"GET /",
	} {
		client.send(endpoint, "").requireProblem(404, "not_found")
	}
	client.get("/v1/departures?from=A&to=C&date=tomorrow").requireProblem(422, "invalid", "date")
	client.send("DELETE /v1/status", "").requireProblem(405, "method_not_allowed", "GET")
	client.mustSell(client.cluster.FindRide("A", "C", tomorrow), cardSaleFields).
		requireCreated(`tickets.0.number="00000001"`)
}

func TestDates_OutOfRange(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{})
	for _, date := range []string{"0000-01-01", "1899-12-31", "9999-12-31"} {
		client.get("/v1/departures?from=A&to=C&date="+date).requireProblem(422, "invalid", "1900 to 2199")
		_, err := report.ParsePeriod(date, date, client.node.Today())
		require.ErrorContains(t, err, "out of range")
		require.NoError(t, new(station.Date).UnmarshalText([]byte(date)), "a stored date must stay readable")
	}
	client.get("/v1/departures/00000101-1/seats?from=A&to=C").requireProblem(404, "not_found", "take its ID")
}

func TestErrors_TruncateValues(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{})
	ride := client.cluster.FindRide("A", "C", tomorrow)
	longValue := strings.Repeat("长", 130_000)
	validBody := newRideBody(ride, cardSaleFields)
	for _, value := range []string{ride.ID.String(), "A", "full", "card", "passengers"} {
		actual := client.post("/v1/orders", strings.Replace(validBody, `"`+value+`"`, `"`+longValue+`"`, 1))
		require.Less(t, len(actual.body), 1500, value)
		require.Contains(t, actual.getString("detail"), "长…", value)
	}
}

func TestDecodeBody_ErrorNamesField(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{})
	ride := client.cluster.FindRide("A", "C", tomorrow)
	for _, testCase := range []struct{ fields, expectedDetail string }{
		{`"seats":[17]`, "seats[0] must be a string"},
		{`"seats":"17"`, "seats must be a list"},
		{`"passengers":[{},{"name":7}]`, "passengers[1].name must be a string"},
		{`"passengers":[{"surname":"Li"}]`, "passengers[0].surname"},
		{`"payment":[]`, "payment must be an object"},
		{`"pickup":"yes"`, "pickup must be true or false"},
		{`"passengers":[` + strings.Repeat("{},", 100_000) + `{}]`, "passengers has more than 200 items"},
	} {
		client.postOrder(ride, testCase.fields).requireProblem(422, "invalid", testCase.expectedDetail)
	}
	client.post("/v1/holds", newRideBody(ride, `"ttl_seconds":1.5`)).
		requireProblem(422, "invalid", "ttl_seconds must be a whole number")

	// As in encoding/json v1, names match in any case, and the last of two duplicates applies.
	client.mustSell(ride, `"Passengers":[{"Fare_Type":"half"}],"payment":{"method":"card"},`+
		`"pickup":true,"pickup":false`)
}

// statusStalled stands for the status of a request that is blocked in a stalledReader.
const statusStalled = 0

// stalledReader sends statusStalled to statuses when it is read, and then blocks until resume is closed.
type stalledReader struct {
	statuses chan<- int
	resume   <-chan struct{}
}

func (r stalledReader) Read([]byte) (int, error) {
	r.statuses <- statusStalled
	<-r.resume
	return 0, io.ErrUnexpectedEOF
}

func TestLimitedBody_StalledRequests(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{})
	handler := httpapi.NewHandler(httpapi.Options{Sales: client.node.Service})
	postOrder := func(sender *apiClient, body io.Reader) int {
		request := httptest.NewRequest(http.MethodPost, "/v1/orders", body)
		request.Header = sender.newHeader(newKey())
		recorder := httptest.NewRecorder()
		handler.ServeHTTP(recorder, request)
		return recorder.Code
	}
	const requestCount = 100
	padding := strings.Repeat(" ", 500_000)
	statuses := make(chan int, 2*requestCount)
	resume := make(chan struct{})
	var requests sync.WaitGroup
	for range requestCount {
		requests.Go(func() {
			statuses <- postOrder(client, io.MultiReader(strings.NewReader(padding), stalledReader{statuses, resume}))
		})
	}
	countByStatus := map[int]int{}
	for range requestCount {
		countByStatus[<-statuses]++
	}
	saleBody := newRideBody(client.cluster.FindRide("A", "C", tomorrow), cardSaleFields)
	smallBodyStatus := postOrder(client, strings.NewReader(saleBody))
	otherSellerStatus := postOrder(client.withNewToken("other", ""), strings.NewReader(saleBody+padding))
	close(resume)
	requests.Wait()

	require.Equal(t, map[int]int{statusStalled: 24, http.StatusServiceUnavailable: 76}, countByStatus)
	require.Equal(t, http.StatusCreated, smallBodyStatus)
	require.Equal(t, http.StatusCreated, otherSellerStatus)
	require.Equal(t, http.StatusCreated, postOrder(client, strings.NewReader(saleBody+padding)))
}

package httpapi_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"wicket/cmd/internal/httpapi"
	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/i18n"
	"wicket/store/testserver"
	"wicket/tui/printer"
)

func TestMain(m *testing.M) { testserver.RunTests(m) }

// tomorrow is the lead time of a ride for which no terminal has an allotment yet.
const tomorrow = 24 * time.Hour

// allottedSeatCount is the allotment of a cluster's only kiosk on a 45-seat departure that leaves soon.
const allottedSeatCount = 22

// Fields of an order's request body, each for one passenger.
const (
	cardSaleFields   = `"passengers":[{"fare_type":"full"}],"payment":{"method":"card"}`
	cashSaleFields   = `"passengers":[{}],"payment":{"method":"cash"}`
	pickupSaleFields = cardSaleFields + `,"pickup":true,"buyer":{"name":"Buyer B","phone":"+86 100 0000 1234"}`
)

// apiClient sends requests to one terminal's API with one token.
type apiClient struct {
	t       testing.TB
	cluster *wickettest.Cluster
	node    *wickettest.Node
	baseURL string
	token   string
}

// startKioskCluster starts a cluster with one kiosk, and returns a client of that kiosk.
func startKioskCluster(t testing.TB, options wickettest.Options) *apiClient {
	return startKiosk(t, wickettest.NewCluster(t, options))
}

func startKiosk(t testing.TB, cluster *wickettest.Cluster) *apiClient {
	return startAPI(t, cluster, "K1", station.TerminalKiosk)
}

func startChannel(t testing.TB, cluster *wickettest.Cluster, name string) *apiClient {
	return startAPI(t, cluster, name, station.TerminalChannel)
}

// startAPI adds a terminal to cluster and serves its API. The client's token belongs to the seller "seller".
func startAPI(t testing.TB, cluster *wickettest.Cluster, name string, kind station.TerminalKind) *apiClient {
	node := cluster.AddNode(name, kind)
	spooler := printer.NewSpooler(node.App.Dir, i18n.English)
	t.Cleanup(spooler.Close)
	server := httptest.NewServer(httpapi.NewHandler(httpapi.Options{Sales: node.Service, Printer: spooler}))
	t.Cleanup(server.Close)
	client := &apiClient{t: t, cluster: cluster, node: node, baseURL: server.URL}
	return client.withNewToken("seller", "")
}

// withNewToken returns a copy of c with a new token for seller. If carrier is not empty, it is a carrier's token.
func (c *apiClient) withNewToken(seller, carrier string) *apiClient {
	token, err := c.cluster.AdminApp.Admin.AddToken(c.t.Context(), station.Actor{}, c.node.Terminal, seller, carrier)
	require.NoError(c.t, err)
	// The node must have the token before the test starts an outage.
	require.NoError(c.t, c.node.App.Client.RefreshCatalog(c.t.Context()))
	return c.withToken(token)
}

func (c *apiClient) withToken(token string) *apiClient {
	clone := *c
	clone.token = token
	return &clone
}

func (c *apiClient) get(path string) response {
	c.t.Helper()
	return c.send("GET "+path, "")
}

func (c *apiClient) post(path, body string) response {
	c.t.Helper()
	return c.send("POST "+path, body)
}

// send sends a request with a new idempotency key. endpoint has the form "METHOD /path".
func (c *apiClient) send(endpoint, body string) response {
	c.t.Helper()
	return c.sendWithKey(newKey(), endpoint, body)
}

func (c *apiClient) sendWithKey(key, endpoint, body string) response {
	c.t.Helper()
	actual, err := c.trySend(key, endpoint, body)
	require.NoError(c.t, err)
	return actual
}

// trySend makes no assertion, so any goroutine may call it.
func (c *apiClient) trySend(key, endpoint, body string) (response, error) {
	method, path, _ := strings.Cut(endpoint, " ")
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.baseURL+path, strings.NewReader(body))
	if err != nil {
		return response{}, err
	}
	request.Header = c.newHeader(key)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded") // as curl -d sends
	httpResponse, err := http.DefaultClient.Do(request)
	if err != nil {
		return response{}, err
	}
	defer httpResponse.Body.Close()
	content, err := io.ReadAll(httpResponse.Body)
	return response{t: c.t, status: httpResponse.StatusCode, header: httpResponse.Header, body: string(content)}, err
}

func (c *apiClient) newHeader(key string) http.Header {
	return http.Header{"Authorization": {"Bearer " + c.token}, "Idempotency-Key": {key}}
}

func (c *apiClient) postOrder(ride station.Ride, fields string) response {
	c.t.Helper()
	return c.post("/v1/orders", newRideBody(ride, fields))
}

func (c *apiClient) mustSell(ride station.Ride, fields string) response {
	c.t.Helper()
	return c.postOrder(ride, fields).requireCreated()
}

func (c *apiClient) postHold(ride station.Ride, seatCount int) response {
	c.t.Helper()
	return c.post("/v1/holds", newRideBody(ride, fmt.Sprintf(`"count":%d`, seatCount)))
}

func (c *apiClient) mustReleaseHold(hold response) {
	c.t.Helper()
	c.send("DELETE /v1/holds/"+hold.getString("id"), "").requireStatus(http.StatusNoContent)
}

// waitForStatus polls path until it responds with expectedStatus, and returns that response.
func (c *apiClient) waitForStatus(path string, expectedStatus int) response {
	c.t.Helper()
	var actual response
	wickettest.WaitUntil(c.t, fmt.Sprintf("status %d from %s", expectedStatus, path), func() bool {
		actual = c.get(path)
		return actual.status == expectedStatus
	})
	return actual
}

func newKey() string { return string(station.NewIdempotencyKey()) }

// newRideBody returns a JSON object with the departure and the stops of ride, followed by fields.
func newRideBody(ride station.Ride, fields string) string {
	return fmt.Sprintf(`{"departure":%q,"from":%q,"to":%q,%s}`, ride.ID, ride.From(), ride.To(), fields)
}

// response is a complete HTTP response. Its require methods return it, so that they can be chained.
type response struct {
	t      testing.TB
	status int
	header http.Header
	body   string
}

// getField returns the value at a gjson path, such as tickets.0.seat or, for a length, tickets.#.
func (r response) getField(path string) gjson.Result {
	r.t.Helper()
	require.True(r.t, gjson.Valid(r.body), "invalid JSON: %s", r.body)
	return gjson.Get(r.body, path)
}

// getJSON returns the JSON text at path, which must exist.
func (r response) getJSON(path string) string {
	r.t.Helper()
	field := r.getField(path)
	require.True(r.t, field.Exists(), "%s is absent from %s", path, r.body)
	return field.Raw
}

// getString returns the string at path, which must exist.
func (r response) getString(path string) string {
	r.t.Helper()
	return gjson.Parse(r.getJSON(path)).String()
}

// requireStatus checks the status and each of expectedFields, which have the form path=JSON.
func (r response) requireStatus(expectedStatus int, expectedFields ...string) response {
	r.t.Helper()
	require.Equal(r.t, expectedStatus, r.status, r.body)
	for _, field := range expectedFields {
		path, expected, _ := strings.Cut(field, "=")
		require.JSONEq(r.t, expected, r.getJSON(path), "%s in %s", path, r.body)
	}
	return r
}

func (r response) requireOK(expectedFields ...string) response {
	r.t.Helper()
	return r.requireStatus(http.StatusOK, expectedFields...)
}

func (r response) requireCreated(expectedFields ...string) response {
	r.t.Helper()
	return r.requireStatus(http.StatusCreated, expectedFields...)
}

// requireProblem checks that the response is a problem document whose detail contains each of detailSubstrings.
func (r response) requireProblem(expectedStatus int, expectedCode string, detailSubstrings ...string) response {
	r.t.Helper()
	r.requireStatus(expectedStatus,
		fmt.Sprintf("code=%q", expectedCode),
		fmt.Sprintf("status=%d", expectedStatus),
		fmt.Sprintf("title=%q", http.StatusText(expectedStatus)))
	require.Equal(r.t, "application/problem+json", r.header.Get("Content-Type"))
	for _, substring := range detailSubstrings {
		require.Contains(r.t, r.getString("detail"), substring)
	}
	return r
}

func (r response) requireAbsent(path string) response {
	r.t.Helper()
	require.False(r.t, r.getField(path).Exists(), "%s is present in %s", path, r.body)
	return r
}

func (r response) requireNotContains(substrings ...string) response {
	r.t.Helper()
	for _, substring := range substrings {
		require.NotContains(r.t, r.body, substring)
	}
	return r
}

package wickettest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"wicket/station"
)

// Receiver is a webhook's endpoint on loopback. It fails the test on a wrong signature, and on two requests at once.
type Receiver struct {
	// URL has a path that stands for a credential.
	URL    string
	Secret string

	cluster *Cluster
	busy    sync.Mutex // held during a request

	mu      sync.Mutex
	respond func(w http.ResponseWriter, event gjson.Result) (isAccepted bool)
	events  []gjson.Result
}

// AddReceiver starts a receiver, and makes it the webhook of seller, who must have a token.
// Running channels deliver to it, and so do the terminals at which the seller has a token.
func (c *Cluster) AddReceiver(seller string) *Receiver {
	c.t.Helper()
	receiver := &Receiver{cluster: c}
	server := httptest.NewServer(receiver)
	c.t.Cleanup(server.Close)
	receiver.mu.Lock()
	defer receiver.mu.Unlock()
	receiver.URL = server.URL + "/private-path"
	var err error
	receiver.Secret, err = c.AdminApp.Admin.AddWebhook(c.t.Context(), station.Actor{}, seller, receiver.URL)
	require.NoError(c.t, err)
	return receiver
}

// SetResponder makes respond decide each request. With nil, the receiver accepts every event.
func (r *Receiver) SetResponder(respond func(w http.ResponseWriter, event gjson.Result) (isAccepted bool)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.respond = respond
}

func (r *Receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	t := r.cluster.t
	if !assert.True(t, r.busy.TryLock(), "the receiver got two requests at once") {
		return
	}
	defer r.busy.Unlock()
	body, err := io.ReadAll(request.Body)
	if err != nil { // The terminal is shutting down.
		return
	}
	r.mu.Lock()
	verifier, err := standardwebhooks.NewWebhook(r.Secret)
	respond := r.respond
	r.mu.Unlock()
	if !assert.NoError(t, err) || !assert.NoError(t, verifier.Verify(body, request.Header)) {
		return
	}
	event := gjson.ParseBytes(body)
	assert.Equal(t, event.Get("id").String(), request.Header.Get(standardwebhooks.HeaderWebhookID))
	if respond != nil && !respond(w, event) {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, event)
}

// WaitForEvents waits until the receiver has accepted at least count events, and returns all of them in order.
func (r *Receiver) WaitForEvents(count int) []gjson.Result {
	r.cluster.t.Helper()
	var events []gjson.Result
	WaitUntil(r.cluster.t, "the webhook's events", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		events = slices.Clone(r.events)
		return len(events) >= count
	})
	return events
}

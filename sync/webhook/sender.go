package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"syscall"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"wicket/station"
	"wicket/station/storage"
	"wicket/station/webhookurl"
)

const (
	// maxResponseBytes limits a response's header, and the part of its body that is read to reuse the connection.
	maxResponseBytes = 64 << 10
	// maxFailureLength is the most characters of a failure that the ledger stores.
	maxFailureLength = 200
)

// sender makes signed requests. It is safe for concurrent use.
type sender struct{ clientsByScheme map[string]*http.Client }

func newSender() *sender {
	loopbackDialer := &net.Dialer{Control: requireLoopback}
	return &sender{clientsByScheme: map[string]*http.Client{
		"https": newHTTPClient(&http.Transport{Proxy: http.ProxyFromEnvironment}),
		"http":  newHTTPClient(&http.Transport{DialContext: loopbackDialer.DialContext}),
	}}
}

func newHTTPClient(transport *http.Transport) *http.Client {
	transport.MaxResponseHeaderBytes = maxResponseBytes
	transport.IdleConnTimeout = time.Minute
	transport.TLSHandshakeTimeout = requestTimeout
	return &http.Client{
		Transport:     transport,
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// requireLoopback prevents a plain connection to another machine, as when a resolver gives one for localhost.
func requireLoopback(_, address string, _ syscall.RawConn) error {
	host, _, err := net.SplitHostPort(address)
	if err == nil && !webhookurl.IsLoopback(host) {
		return fmt.Errorf("%s is not a loopback address", host)
	}
	return err
}

func (s *sender) closeConnections() {
	for _, httpClient := range s.clientsByScheme {
		httpClient.CloseIdleConnections()
	}
}

// send posts body to target, and returns nil for a 2xx status. Its errors omit the URL, which may have a credential.
func (s *sender) send(ctx context.Context, target storage.WebhookTarget, eventID string, body []byte) error {
	request, err := newSignedRequest(ctx, target, eventID, body)
	if err != nil {
		return err
	}
	response, err := s.clientsByScheme[request.URL.Scheme].Do(request)
	if urlError, ok := errors.AsType[*url.Error](err); ok {
		if urlError.Timeout() {
			return fmt.Errorf("no response within %v", requestTimeout)
		}
		return urlError.Err
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxResponseBytes) // Only the status counts.
	switch response.StatusCode / 100 {
	case 2:
		return nil
	case 3:
		return fmt.Errorf("HTTP %d: redirects are not followed", response.StatusCode)
	}
	return fmt.Errorf("HTTP %d", response.StatusCode)
}

func newSignedRequest(
	ctx context.Context, target storage.WebhookTarget, eventID string, body []byte,
) (*http.Request, error) {
	parsed, err := webhookurl.Parse(target.URL)
	if err != nil {
		return nil, err
	}
	signer, err := standardwebhooks.NewWebhook(target.Secret)
	if err != nil {
		return nil, fmt.Errorf("decode the secret: %w", err)
	}
	now := time.Now()
	signature, err := signer.Sign(eventID, now, body)
	if err != nil {
		return nil, fmt.Errorf("sign the event: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, parsed.String(), bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("build the request: %w", err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Wicket")
	request.Header.Set(standardwebhooks.HeaderWebhookID, eventID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return request, nil
}

// formatFailure returns the text of cause that the ledger stores. A receiver controls parts of it.
func formatFailure(cause error) string {
	runes := []rune(station.ReplaceControls(cause.Error()))
	return string(runes[:min(len(runes), maxFailureLength)])
}

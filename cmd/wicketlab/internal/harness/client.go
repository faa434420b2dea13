package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

const (
	maxIdleConnections = 256
	// codeUnreadable is the APIError.Code of a response whose body is not the expected JSON.
	codeUnreadable = "unreadable"
)

// Client calls one terminal's API as one seller.
type Client struct {
	Addr       string // host:port
	Token      string
	httpClient http.Client
}

// NewClient returns a client for the terminal at addr (host:port).
func NewClient(addr, token string) *Client {
	transport := &http.Transport{MaxIdleConnsPerHost: maxIdleConnections}
	return &Client{Addr: addr, Token: token, httpClient: http.Client{Transport: transport}}
}

// APIError is an error response. Any other error from a Client means that no response arrived.
type APIError struct {
	Status int    `json:"-"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

// Error returns the HTTP status, the code and the detail.
func (e *APIError) Error() string { return fmt.Sprintf("%d %s: %s", e.Status, e.Code, e.Detail) }

// ParseAPIError parses the problem document in the body of a response with the HTTP status.
func ParseAPIError(status int, body []byte) *APIError {
	apiError := &APIError{Status: status}
	if err := json.Unmarshal(body, apiError); err != nil || apiError.Code == "" {
		return &APIError{Status: status, Code: codeUnreadable, Detail: string(body)}
	}
	return apiError
}

// GetErrorCode returns the code of the APIError in err, or "" if there is none.
func GetErrorCode(err error) string {
	if apiError, ok := errors.AsType[*APIError](err); ok {
		return apiError.Code
	}
	return ""
}

// GetStatus returns the terminal's status.
func (c *Client) GetStatus(ctx context.Context) (Status, error) {
	return c.sendRequest[Status](ctx, http.MethodGet, "/v1/status", "", nil)
}

// HoldSeats creates a hold, and returns its ID.
func (c *Client) HoldSeats(ctx context.Context, request HoldRequest) (string, error) {
	hold, err := c.sendRequest[struct{ ID string }](ctx, http.MethodPost, "/v1/holds", "", request)
	return hold.ID, err
}

// ReleaseHold ends the hold with holdID.
func (c *Client) ReleaseHold(ctx context.Context, holdID string) error {
	_, err := c.sendRequest[struct{}](ctx, http.MethodDelete, "/v1/holds/"+url.PathEscape(holdID), "", nil)
	return err
}

// CreateOrder buys tickets under the idempotency key.
func (c *Client) CreateOrder(ctx context.Context, key string, request OrderRequest) (Order, error) {
	return c.sendRequest[Order](ctx, http.MethodPost, "/v1/orders", key, request)
}

// RefundTicket refunds the ticket with number.
func (c *Client) RefundTicket(ctx context.Context, key, number string) (Refund, error) {
	return c.sendRequest[Refund](ctx, http.MethodPost, "/v1/tickets/"+number+"/refund", key, struct{}{})
}

// RefundOrder refunds all of the order with id.
func (c *Client) RefundOrder(ctx context.Context, key, id string) (Refund, error) {
	return c.sendRequest[Refund](ctx, http.MethodPost, "/v1/orders/"+id+"/refund", key, struct{}{})
}

// ExchangeTicket exchanges the ticket with number for one on departure, and returns its order with all tickets.
func (c *Client) ExchangeTicket(ctx context.Context, key, number, departure string) (Order, error) {
	body := map[string]any{"departure": departure, "payment": Payment{Method: "card"}}
	return c.sendRequest[Order](ctx, http.MethodPost, "/v1/tickets/"+number+"/exchange", key, body)
}

// CollectOrder picks up the order with the pickup code.
func (c *Client) CollectOrder(ctx context.Context, code, phoneLast4 string) (Order, error) {
	body := map[string]string{"code": code, "phone_last4": phoneLast4}
	return c.sendRequest[Order](ctx, http.MethodPost, "/v1/pickups", "", body)
}

// ReadEvents reads the first page of the event feed, and discards it.
func (c *Client) ReadEvents(ctx context.Context) error {
	_, err := c.sendRequest[struct{}](ctx, http.MethodGet, "/v1/events", "", nil)
	return err
}

// sendRequest makes one attempt at a request, and decodes its response. key and body are optional.
func (c *Client) sendRequest[Result any](ctx context.Context, method, path, key string, body any) (Result, error) {
	var result Result
	request, err := c.newRequest(ctx, method, path, key, body)
	if err != nil {
		return result, err
	}
	response, err := c.httpClient.Do(request)
	if err != nil {
		return result, err // A *url.Error names the method and the URL.
	}
	defer response.Body.Close()
	responseBody, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return result, fmt.Errorf("read the response to %s %s: %w", method, path, err)
	case response.StatusCode == http.StatusNoContent:
		return result, nil
	case response.StatusCode >= http.StatusMultipleChoices:
		return result, ParseAPIError(response.StatusCode, responseBody)
	}
	if err := json.Unmarshal(responseBody, &result); err != nil {
		return result, &APIError{Status: response.StatusCode, Code: codeUnreadable, Detail: err.Error()}
	}
	return result, nil
}

func (c *Client) newRequest(ctx context.Context, method, path, key string, body any) (*http.Request, error) {
	var encodedBody bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encodedBody).Encode(body); err != nil {
			return nil, fmt.Errorf("encode the body of %s %s: %w", method, path, err)
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://"+c.Addr+path, &encodedBody)
	if err != nil {
		return nil, fmt.Errorf("build the request %s %s: %w", method, path, err)
	}
	// With GetBody set, net/http retries a request that has an Idempotency-Key, which would hide a lost response.
	request.GetBody = nil
	request.Header.Set("Authorization", "Bearer "+c.Token)
	request.Header.Set("Content-Type", "application/json")
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	return request, nil
}

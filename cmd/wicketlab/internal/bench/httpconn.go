package bench

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"wicket/cmd/wicketlab/internal/harness"
)

const responseTimeout = 30 * time.Second

// httpConn is one client's connection to an HTTP server. The load shares its CPU cores with the servers,
// so it avoids net/http's client, which runs two goroutines for each connection.
type httpConn struct {
	addr  string
	token string

	conn   net.Conn // nil until the first request, and after connPool.closeAll
	reader *bufio.Reader

	requestBuffer  []byte
	responseBuffer bytes.Buffer
}

// sendRequest returns the response body, which is valid until the next call.
func (c *httpConn) sendRequest(method, path, key, body string) ([]byte, error) {
	if c.conn == nil {
		conn, err := net.Dial("tcp", c.addr)
		if err != nil {
			return nil, fmt.Errorf("connect: %w", err)
		}
		c.conn = conn
		c.reader = bufio.NewReader(conn)
	}
	c.requestBuffer = fmt.Appendf(c.requestBuffer[:0], "%s %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n"+
		"Idempotency-Key: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		method, path, c.addr, c.token, cmp.Or(key, "none"), len(body), body)
	if err := c.conn.SetDeadline(time.Now().Add(responseTimeout)); err != nil {
		return nil, fmt.Errorf("set the deadline: %w", err)
	}
	if _, err := c.conn.Write(c.requestBuffer); err != nil {
		return nil, fmt.Errorf("send %s %s: %w", method, path, err)
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return nil, fmt.Errorf("read the response to %s %s: %w", method, path, err)
	}
	defer response.Body.Close()
	c.responseBuffer.Reset()
	if _, err := c.responseBuffer.ReadFrom(response.Body); err != nil {
		return nil, fmt.Errorf("read the response body of %s %s: %w", method, path, err)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, harness.ParseAPIError(response.StatusCode, c.responseBuffer.Bytes())
	}
	return c.responseBuffer.Bytes(), nil
}

// createOrder buys one ticket for ride. It confirms the hold with holdID, unless that is empty.
func (c *httpConn) createOrder(key string, ride harness.Ride, holdID string) ([]byte, error) {
	var holdField string
	if holdID != "" {
		holdField = `,"hold":"` + holdID + `"`
	}
	return c.sendRequest(http.MethodPost, "/v1/orders", key, fmt.Sprintf(
		`{"departure":"%s","from":"%s","to":"%s","passengers":[{"fare_type":"full"}],"payment":{"method":"card"}%s}`,
		ride.Departure, ride.From, ride.To, holdField))
}

func (c *httpConn) createNextOrder(orders *orderGenerator) ([]byte, error) {
	key, ride, err := orders.nextOrder()
	if err != nil {
		return nil, err
	}
	return c.createOrder(key, ride, "")
}

// holdSeat holds one seat on ride, and returns the hold's ID.
func (c *httpConn) holdSeat(ride harness.Ride) (string, error) {
	body := fmt.Sprintf(`{"departure":"%s","from":"%s","to":"%s","count":1}`, ride.Departure, ride.From, ride.To)
	response, err := c.sendRequest(http.MethodPost, "/v1/holds", "", body)
	if err != nil {
		return "", err
	}
	var hold struct{ ID string }
	if err := json.Unmarshal(response, &hold); err != nil {
		return "", fmt.Errorf("decode the hold: %w", err)
	}
	return hold.ID, nil
}

// connPool has a connection for each client index.
type connPool []*httpConn

// newConnPool assigns clientCount clients to targets round-robin. It does not connect yet.
func newConnPool(clientCount int, targets ...*harness.Client) connPool {
	pool := make(connPool, clientCount)
	for i := range pool {
		target := targets[i%len(targets)]
		pool[i] = &httpConn{addr: target.Addr, token: target.Token}
	}
	return pool
}

// closeAll closes the connections, so that none times out between iterations. The next request reconnects.
func (p connPool) closeAll() error {
	var closeErrors []error
	for _, client := range p {
		if client.conn != nil {
			closeErrors = append(closeErrors, client.conn.Close())
			client.conn = nil
		}
	}
	return errors.Join(closeErrors...)
}

// newVariant returns a variant in which each client calls request with its own connection.
func (p connPool) newVariant(name string, request func(*httpConn) error) variant {
	return variant{
		name:     name,
		request:  func(clientIndex int) error { return request(p[clientIndex]) },
		tearDown: p.closeAll,
	}
}

// newSalesVariant returns a variant in which each request buys the next of orders.
func (p connPool) newSalesVariant(name string, orders *orderGenerator) variant {
	return p.newVariant(name, func(conn *httpConn) error {
		_, err := conn.createNextOrder(orders)
		return err
	})
}

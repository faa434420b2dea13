package peer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"wicket/station"
)

var (
	// ErrUnreachable means that a call got no response. The peer may have served it.
	ErrUnreachable = errors.New("the terminal is unreachable")
	// ErrRejected means that the peer's handler returned an error.
	ErrRejected = errors.New("the terminal rejected the call")
)

// Call sends request to terminal, which may be this one. Unless ctx has a deadline, it waits for CallTimeout.
func (n *Network) Call[Request, Response any](
	ctx context.Context, terminal station.TerminalID, route Route[Request, Response], request Request,
) (Response, error) {
	var response Response
	body, err := json.Marshal(request)
	if err != nil {
		return response, fmt.Errorf("encode the request to %s: %w", route, err)
	}
	body, err = n.post(ctx, terminal, string(route), body)
	if err != nil {
		return response, fmt.Errorf("call %s of %s: %w", route, n.config.Catalog().Terminal(terminal).Name, err)
	}
	if err := json.Unmarshal(body, &response); err != nil {
		return response, fmt.Errorf("decode the response of %s: %w", route, err)
	}
	return response, nil
}

// CallAll calls terminals concurrently, and returns the responses of those whose call succeeded.
func (n *Network) CallAll[Request, Response any](
	ctx context.Context, terminals []station.TerminalID, route Route[Request, Response], request Request,
) map[station.TerminalID]Response {
	responses := map[station.TerminalID]Response{}
	var mu sync.Mutex
	var calls sync.WaitGroup
	for _, terminal := range terminals {
		calls.Go(func() {
			response, err := n.Call(ctx, terminal, route, request)
			if err != nil {
				return
			}
			mu.Lock()
			defer mu.Unlock()
			responses[terminal] = response
		})
	}
	calls.Wait()
	return responses
}

// post returns the body of the response. It marks terminal as unreachable if there is none, unless ctx was cancelled.
func (n *Network) post(ctx context.Context, terminal station.TerminalID, route string, body []byte) ([]byte, error) {
	if _, isActive := n.config.Catalog().FindPeer(terminal); !isActive {
		return nil, errors.Join(ErrUnreachable, errUnknownKey)
	}
	if _, hasDeadline := ctx.Deadline(); !hasDeadline {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, CallTimeout)
		defer cancel()
	}
	body, err := n.roundTrip(ctx, "https://"+terminal.RecordID()+"/"+route, body)
	if err == nil || errors.Is(err, ErrRejected) {
		return body, err
	}
	if !errors.Is(ctx.Err(), context.Canceled) {
		n.updateState(terminal, func(state *peerState) { state.isUnreachable = true })
	}
	return nil, errors.Join(ErrUnreachable, err)
}

func (n *Network) roundTrip(ctx context.Context, url string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("build the request: %w", err)
	}
	response, err := n.httpClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("send the request: %w", err)
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxMessageBytes))
	switch {
	case err != nil:
		return nil, fmt.Errorf("read the response: %w", err)
	case response.StatusCode == http.StatusForbidden:
		return nil, errUnknownKey
	case response.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("%w: %.200q", ErrRejected, body)
	}
	return body, nil
}

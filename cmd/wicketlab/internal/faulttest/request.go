package faulttest

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"wicket/cmd/wicketlab/internal/harness"
)

const (
	responseTimeout = 20 * time.Second
	retryInterval   = 100 * time.Millisecond
	// In earlyDisconnectPercent of requests, the first attempt disconnects within maxEarlyDisconnectDelay.
	earlyDisconnectPercent  = 2
	maxEarlyDisconnectDelay = 10 * time.Millisecond
)

// allowedErrorCodes are the codes that a valid request may receive.
var allowedErrorCodes = []string{
	"sold_out", "seats_unreachable", "no_numbers", "needs_ledger", "in_doubt", "busy", "rate_limited",
	"already_refunded", "already_collected", "wrong_state", "not_found",
}

// retryingRequest is the retry policy of one request. Its attempts go to terminals round-robin.
type retryingRequest struct {
	operation          string // the name under which the report counts the response
	key                string // identifies the request in a violation
	terminals          []*terminal
	firstTerminalIndex int
	firstTimeout       time.Duration // of the first attempt; later ones have responseTimeout
	history            *clientHistory
}

func (c *simulatedClient) newRequest(operation, key string) retryingRequest {
	request := retryingRequest{
		operation:          operation,
		key:                key,
		terminals:          c.peers,
		firstTerminalIndex: c.rng.IntN(len(c.peers)),
		firstTimeout:       responseTimeout,
		history:            c.history,
	}
	if c.samplePercent(earlyDisconnectPercent) {
		request.firstTimeout = time.Duration(c.rng.Int64N(int64(maxEarlyDisconnectDelay)))
	}
	return request
}

// retryUntilDefinite follows the API's contract for callers: once a response is lost or in doubt, it calls send
// again until it gets a success or a definite rejection. It reports unexpected codes, and a stall if ctx ends.
func (r retryingRequest) retryUntilDefinite[Result any](
	ctx context.Context, send func(context.Context, *harness.Client) (Result, error),
) (Result, error) {
	report := r.history.report
	timeout := r.firstTimeout
	for attempt := 0; ; attempt++ {
		terminal := r.terminals[(r.firstTerminalIndex+attempt)%len(r.terminals)]
		attemptCtx, cancel := context.WithTimeout(ctx, timeout)
		result, err := send(attemptCtx, terminal.Client)
		cancel()
		timeout = responseTimeout
		if err == nil {
			terminal.signalSuccess()
			r.countResponse("ok")
			return result, nil
		}

		code := harness.GetErrorCode(err)
		isAllowed := slices.Contains(allowedErrorCodes, code)
		if code != "" && !isAllowed {
			report.addViolation(ViolationIncorrectResponse, "%s answered %s %s with %v",
				terminal.name, r.operation, r.key, err)
		}
		// A temporary rejection is final only on the first attempt, when no earlier one can have committed.
		isFirstAttempt := attempt == 0
		if isDefiniteRejection(err) || (isFirstAttempt && isAllowed && code != "in_doubt") {
			r.countResponse(code)
			if !isFirstAttempt {
				r.history.recordRejectedRetry(r.key, terminal.name, err)
			}
			return result, err
		}
		if isFirstAttempt {
			r.countResponse("sent again")
		}
		if !sleepContext(ctx, retryInterval) {
			report.addViolation(ViolationStall, "%s %s never got a final answer; the last was %v",
				r.operation, r.key, err)
			return result, ctx.Err()
		}
	}
}

func (r retryingRequest) countResponse(outcome string) {
	r.history.responseCounts.increment(r.operation + " " + outcome)
}

// isDefiniteRejection reports whether err rejects the request itself. A temporary
// rejection (status 429 or 5xx) says nothing about the outcome of an earlier attempt.
func isDefiniteRejection(err error) bool {
	apiError, ok := errors.AsType[*harness.APIError](err)
	return ok && apiError.Status < http.StatusInternalServerError && apiError.Status != http.StatusTooManyRequests
}

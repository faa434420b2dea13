// Package breaker bounds the time that a dead or frozen server can cost a request.
package breaker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"wicket/station"
	"wicket/station/storage"
)

// Each of these durations grows with the link's round trip.
const (
	// slowCallThreshold is how long a call may run before the server is probed. A frozen server
	// therefore delays one call by slowCallThreshold plus the probe timeout.
	slowCallThreshold = 100 * time.Millisecond
	// defaultProbeTimeout exceeds the longest supported round trip, 600 ms, which may not have been measured yet.
	defaultProbeTimeout = 700 * time.Millisecond
	// callTimeout limits one call while the server still passes health probes.
	callTimeout = 8 * time.Second
)

const (
	// maxRoundTripsPerCall covers a handshake and a transaction that is sent one statement at a time.
	maxRoundTripsPerCall = 50
	// longCallProbeInterval is the time between probes during a call that has no timeout.
	longCallProbeInterval = time.Second
)

var errNoResponse = errors.New("no response")

// Config describes the server behind a CircuitBreaker.
type Config struct {
	// Name identifies the server in the log.
	Name string
	// Ping is the health probe. It is nil for a local file, whose breaker never trips.
	Ping func(context.Context) error
	// IsConnectionError reports whether an error means only that one connection failed. It may be nil.
	IsConnectionError func(error) bool
	// IsOutageError reports whether an error means that the server responds but cannot serve. It may be nil.
	IsOutageError func(error) bool
	// GetLinkActivity may be nil.
	GetLinkActivity func() storage.LinkActivity
	// ProbeTimeout limits the silence of the server during one Ping. Zero means defaultProbeTimeout.
	ProbeTimeout time.Duration
	Log          *slog.Logger
}

// CircuitBreaker guards the calls to one server. A slow or failed call does not trip it; only a failed probe,
// an outage error or Trip does. Tripping cancels the calls in flight, and later calls fail without I/O until it resets.
type CircuitBreaker struct {
	config Config
	ctx    context.Context // ends the background probes
	probes singleflight.Group
	paired *CircuitBreaker // see Pair; may be nil

	roundTrips    roundTripEstimator
	lastGoodProbe atomic.Pointer[time.Time] // when it ended

	// mu guards the fields below, and is never held during I/O.
	mu sync.Mutex
	// upCtx is live while the server is up. Trip cancels it with the cause, and reset replaces it.
	upCtx    context.Context
	cancelUp context.CancelCauseFunc
	// generation counts the resets. It is at least 1.
	generation   int
	resetTime    time.Time
	nextHoldTime time.Duration // see minHoldTime
}

// New returns a breaker that considers its server up. Its background probes end with ctx.
func New(ctx context.Context, config Config) *CircuitBreaker {
	config.ProbeTimeout = cmp.Or(config.ProbeTimeout, defaultProbeTimeout)
	if config.GetLinkActivity == nil {
		config.GetLinkActivity = func() storage.LinkActivity { return storage.LinkActivity{} }
	}
	b := &CircuitBreaker{config: config, ctx: ctx}
	b.reset()
	return b
}

// Pair makes a slow call on either breaker probe both servers. They often share a machine,
// and a sale should not wait for two probe timeouts in sequence. Call it before the first call.
func Pair(a, b *CircuitBreaker) {
	a.paired = b
	b.paired = a
}

// Generation is zero while the server is down, and a new positive number for each period that it is up.
func (b *CircuitBreaker) Generation() int {
	upCtx, generation := b.loadState()
	if upCtx.Err() != nil {
		return 0
	}
	return generation
}

// IsUp reports whether calls are let through. It does no I/O.
func (b *CircuitBreaker) IsUp() bool { return b.Generation() != 0 }

// RoundTrip returns the estimated round trip of the link to the server, or zero before the first response.
func (b *CircuitBreaker) RoundTrip() time.Duration { return b.roundTrips.getEstimate() }

// IsLinkSlow reports whether the round trip is longer than that of a local network.
func (b *CircuitBreaker) IsLinkSlow() bool { return b.RoundTrip() > localRoundTrip }

// Trip marks the server as down and cancels every call in flight.
func (b *CircuitBreaker) Trip(cause error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.config.Ping == nil || b.upCtx.Err() != nil {
		return
	}
	b.cancelUp(cause)
	b.config.Log.Warn("server unreachable", "server", b.config.Name, "cause", cause)
	go b.resetWhenHealthy(b.isOutageError(cause))
}

// Do runs call once, within callTimeout. The error wraps station.ErrUnreachable if the server is or goes
// down, and also storage.ErrUnsent if call was never started.
func (b *CircuitBreaker) Do(ctx context.Context, call func(context.Context) error) error {
	if b.config.Ping == nil {
		return call(ctx)
	}
	roundTrip := b.RoundTrip()
	ctx, cancel := context.WithTimeout(ctx, callTimeout+maxRoundTripsPerCall*roundTrip)
	defer cancel()
	return b.run(ctx, cancel, slowCallThreshold+2*roundTrip, call)
}

// DoWithoutTimeout is Do for a call that may take as long as it needs while the server passes probes.
func (b *CircuitBreaker) DoWithoutTimeout(ctx context.Context, call func(context.Context) error) error {
	if b.config.Ping == nil {
		return call(ctx)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return b.run(ctx, cancel, longCallProbeInterval, call)
}

// Retry is Do for an idempotent call, which it repeats once after a failure that did not trip the breaker.
// A second broken connection to a server that passes probes gives station.CodeBusy.
func (b *CircuitBreaker) Retry(ctx context.Context, call func(context.Context) error) error {
	return b.retry(ctx, func() error { return b.Do(ctx, call) })
}

// RetryWithoutTimeout is Retry for a call that DoWithoutTimeout would run.
func (b *CircuitBreaker) RetryWithoutTimeout(ctx context.Context, call func(context.Context) error) error {
	return b.retry(ctx, func() error { return b.DoWithoutTimeout(ctx, call) })
}

func (b *CircuitBreaker) retry(ctx context.Context, attempt func() error) error {
	err := attempt()
	if IsResponse(err) || errors.Is(err, station.ErrUnreachable) || ctx.Err() != nil {
		return err
	}
	err = attempt()
	isConnectionError := b.config.IsConnectionError != nil && b.config.IsConnectionError(err)
	if !isConnectionError || errors.Is(err, station.ErrUnreachable) {
		return err
	}
	b.config.Log.Warn("connections keep breaking", "server", b.config.Name, "cause", err)
	return station.Errorf(station.CodeBusy, "the connection to the ledger keeps breaking; try again in a moment")
}

// Query is Retry for a call with a result.
func (b *CircuitBreaker) Query[T any](ctx context.Context, call func(context.Context) (T, error)) (T, error) {
	var result T
	err := b.Retry(ctx, func(ctx context.Context) (err error) {
		result, err = call(ctx)
		return err
	})
	return result, err
}

// IsResponse reports whether err, which may be nil or a rejection, proves that the server responded.
func IsResponse(err error) bool {
	_, isRejection := errors.AsType[storage.Rejection](err)
	_, isBatchError := errors.AsType[storage.BatchError](err)
	return isRejection || isBatchError || station.GetErrorCode(err) != station.CodeInternal
}

// run calls call with ctx, and probes the server every probeInterval until it returns. cancel must cancel ctx.
func (b *CircuitBreaker) run(
	ctx context.Context, cancel context.CancelFunc, probeInterval time.Duration, call func(context.Context) error,
) error {
	upCtx, _ := b.loadState()
	if upCtx.Err() != nil {
		return fmt.Errorf("%w: %s (%w)", station.ErrUnreachable, context.Cause(upCtx).Error(), storage.ErrUnsent)
	}
	stopCancelling := context.AfterFunc(upCtx, cancel)
	defer stopCancelling()
	progressCount := b.config.GetLinkActivity().ProgressCount
	probeTimer := time.AfterFunc(probeInterval, func() { b.probeUntilDone(ctx, probeInterval, progressCount) })
	defer probeTimer.Stop()

	start := time.Now()
	err := call(ctx)
	if IsResponse(err) {
		b.roundTrips.addSample(time.Since(start))
		return err
	}
	if b.isOutageError(err) {
		b.Trip(err)
	}
	if upCtx.Err() == nil && b.Probe() {
		return err
	}
	if errors.Is(err, context.Canceled) && !errors.Is(err, storage.ErrUnsent) {
		err = errNoResponse // Trip cancelled the call.
	}
	return fmt.Errorf("%w: %w", station.ErrUnreachable, err)
}

func (b *CircuitBreaker) isOutageError(err error) bool {
	return b.config.IsOutageError != nil && b.config.IsOutageError(err)
}

func (b *CircuitBreaker) loadState() (upCtx context.Context, generation int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.upCtx, b.generation
}

func (b *CircuitBreaker) reset() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.upCtx, b.cancelUp = context.WithCancelCause(b.ctx)
	b.generation++
	b.resetTime = time.Now()
}

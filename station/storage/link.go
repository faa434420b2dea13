package storage

import "context"

// HealthChecker is a server that a circuit breaker can probe.
type HealthChecker interface {
	// Ping fails or hangs if the server cannot serve this process. It does not queue behind other calls.
	Ping(ctx context.Context) error
	// GetLinkActivity does no I/O.
	GetLinkActivity() LinkActivity
}

// LinkActivity is the evidence that a delay is due to the network link, and not to the server.
type LinkActivity struct {
	// ProgressCount rises with each step of a slow handshake, and while a large response arrives slowly.
	// It stays constant on a local network.
	ProgressCount int64
	// UnansweredBytes is the total size of the requests whose responses have not begun to arrive.
	UnansweredBytes int64
}

type backgroundKey struct{}

// WithBackgroundPriority marks the calls under ctx as work that no user waits for.
// They yield the ledger's connections to other calls.
func WithBackgroundPriority(ctx context.Context) context.Context {
	return context.WithValue(ctx, backgroundKey{}, true)
}

// HasBackgroundPriority reports whether ctx derives from WithBackgroundPriority.
func HasBackgroundPriority(ctx context.Context) bool { return ctx.Value(backgroundKey{}) != nil }

// Package ctxutil has context-aware forms of blocking standard-library calls.
package ctxutil

import (
	"context"
	"time"
)

// Sleep waits for duration. It returns ctx's error if ctx ends first.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}

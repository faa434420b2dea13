//go:build !unix

package printer

import (
	"context"
	"syscall"
)

// drainDevice returns at once, because a write to a device is synchronous on this platform.
func drainDevice(context.Context, syscall.Conn) error { return nil }

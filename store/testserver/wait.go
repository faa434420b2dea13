package testserver

import (
	"fmt"
	"time"
)

const pollInterval = 20 * time.Millisecond

// WaitUntil polls check until it returns nil. After timeout it returns the last error of check.
func WaitUntil(timeout time.Duration, check func() error) error {
	deadline := time.Now().Add(timeout)
	for {
		err := check()
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %s: %w", timeout, err)
		}
		time.Sleep(pollInterval)
	}
}

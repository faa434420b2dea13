// Package wakeup lets one goroutine wake another without blocking.
package wakeup

// Signal is a channel of capacity one. Notifications that arrive before the receiver wakes are merged.
type Signal chan struct{}

// New returns a Signal with no notification pending.
func New() Signal { return make(Signal, 1) }

// Notify wakes the receiver. It never blocks.
func (s Signal) Notify() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Package batch groups concurrent calls, so that they share one round trip or one disk sync.
package batch

import (
	"sync"

	"wicket/station"
)

// Batcher groups concurrent calls to Do (group commit). If no batch is running, a call starts one immediately.
// Otherwise it joins the next batch, of at most station.MaxBatchSize inputs. There is no timer.
//
// Set the exported fields before the first call to Do.
type Batcher[In, Out any] struct {
	// Run processes one batch. It returns an output for each input, or nil if there are no outputs.
	Run func([]In) ([]Out, error)
	// ShouldOverlap reports whether a pending batch of size inputs may start while one other is running.
	// If it is nil, batches run one at a time. At most two ever run at once.
	ShouldOverlap func(size int) bool

	mu           sync.Mutex
	pending      []*batch[In, Out] // oldest first; only the last can have room
	runningCount int
}

type batch[In, Out any] struct {
	inputs  []In
	outputs []Out
	err     error
	done    chan struct{} // closed once outputs and err are set
}

// Do adds input to a batch, waits for that batch to finish, and returns input's output.
func (b *Batcher[In, Out]) Do(input In) (Out, error) {
	b.mu.Lock()
	joined, index := b.appendInput(input)
	ready := b.startNext()
	b.mu.Unlock()

	// The caller runs one batch on its own goroutine, which spares a lone call a context switch.
	if ready != nil {
		following := b.runBatch(ready)
		if following != nil {
			go b.drainPending(following)
		}
	}
	<-joined.done
	if joined.err != nil || joined.outputs == nil {
		var zero Out
		return zero, joined.err
	}
	return joined.outputs[index], nil
}

// appendInput adds input to the last pending batch, or to a new one if that is full. The caller holds b.mu.
func (b *Batcher[In, Out]) appendInput(input In) (joined *batch[In, Out], index int) {
	if len(b.pending) == 0 || len(b.pending[len(b.pending)-1].inputs) == station.MaxBatchSize {
		b.pending = append(b.pending, &batch[In, Out]{done: make(chan struct{})})
	}
	joined = b.pending[len(b.pending)-1]
	joined.inputs = append(joined.inputs, input)
	return joined, len(joined.inputs) - 1
}

// startNext dequeues the oldest pending batch if it may start now, and otherwise returns nil. The caller holds b.mu.
func (b *Batcher[In, Out]) startNext() *batch[In, Out] {
	if len(b.pending) == 0 {
		return nil
	}
	next := b.pending[0]
	mayOverlap := b.runningCount == 1 && b.ShouldOverlap != nil && b.ShouldOverlap(len(next.inputs))
	if b.runningCount > 0 && !mayOverlap {
		return nil
	}
	b.pending[0] = nil
	b.pending = b.pending[1:]
	b.runningCount++
	return next
}

func (b *Batcher[In, Out]) drainPending(next *batch[In, Out]) {
	for next != nil {
		next = b.runBatch(next)
	}
}

// runBatch runs current, and returns the batch that the caller must run next, or nil.
func (b *Batcher[In, Out]) runBatch(current *batch[In, Out]) *batch[In, Out] {
	current.outputs, current.err = b.Run(current.inputs)
	b.mu.Lock()
	b.runningCount--
	next := b.startNext()
	b.mu.Unlock()
	close(current.done)
	return next
}

// MapResults returns results[key] for each of keys, in order. A missing key gives the zero value.
func MapResults[Key comparable, Value any](keys []Key, results map[Key]Value) []Value {
	values := make([]Value, len(keys))
	for i, key := range keys {
		values[i] = results[key]
	}
	return values
}

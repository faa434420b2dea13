package breaker

import (
	"slices"
	"sync"
	"time"
)

const (
	roundTripSampleCount = 16
	// maxRoundTrip limits a sample, and with it every timeout that follows the round trip.
	maxRoundTrip = time.Second
)

// roundTripEstimator estimates a link's round trip as the shortest of the last roundTripSampleCount
// requests. The longer ones include handshakes, queues and the server's work. It is safe for concurrent use.
type roundTripEstimator struct {
	mu          sync.Mutex
	samples     [roundTripSampleCount]time.Duration // a ring buffer
	sampleCount uint64
}

func (e *roundTripEstimator) addSample(duration time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.samples[e.sampleCount%roundTripSampleCount] = min(duration, maxRoundTrip)
	e.sampleCount++
}

// getEstimate returns zero before the first sample.
func (e *roundTripEstimator) getEstimate() time.Duration {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.sampleCount == 0 {
		return 0
	}
	return slices.Min(e.samples[:min(e.sampleCount, roundTripSampleCount)])
}

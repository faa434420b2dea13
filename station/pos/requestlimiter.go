package pos

import (
	"sync/atomic"

	"wicket/station"
)

// maxActiveRequests bounds the queue of a terminal. A request past it is rejected at once.
const maxActiveRequests = 4096

// RequestLimiter counts and limits the requests that a terminal is working on. The zero value is ready to use.
type RequestLimiter struct {
	activeCount atomic.Int64
}

// CountActive returns the number of requests in progress.
func (l *RequestLimiter) CountActive() int { return int(l.activeCount.Load()) }

func (l *RequestLimiter) acquire() error {
	if l.activeCount.Add(1) > maxActiveRequests {
		l.release()
		return station.NewBusyError()
	}
	return nil
}

func (l *RequestLimiter) release() { l.activeCount.Add(-1) }

package httpapi

import (
	"io"
	"sync"

	"wicket/station"
)

// The limits on requests in flight. There is no limit on their rate. The limit for each seller is below the total,
// so that one seller cannot starve the others.
const (
	maxRequests       = 4096
	maxSellerRequests = 3072
)

// The limits on the memory of request bodies.
const (
	// maxBodyBytes is over twice the largest order that the rules can allow, with every character escaped.
	maxBodyBytes = 512 << 10
	// smallBodyBytes is what any request may buffer. It fits an order of the default size many times.
	smallBodyBytes = 16 << 10
	// maxLargeBodies and maxSellerLargeBodies limit the requests in flight that buffer more than smallBodyBytes.
	maxLargeBodies       = 32
	maxSellerLargeBodies = 24
)

// concurrencyLimiter is a non-blocking semaphore with a total limit and a limit for each seller.
type concurrencyLimiter struct {
	totalLimit     int
	sellerLimit    int
	errTotalLimit  error
	errSellerLimit error

	mu            sync.Mutex
	totalCount    int
	countBySeller map[string]int
}

// newRequestLimiter returns the limiter of all requests in flight.
func newRequestLimiter() *concurrencyLimiter {
	return &concurrencyLimiter{
		totalLimit:  maxRequests,
		sellerLimit: maxSellerRequests,
		errTotalLimit: station.Errorf(station.CodeBusy,
			"this terminal is too busy; nothing changed. Try again in a moment"),
		errSellerLimit: station.Errorf(station.CodeRateLimited,
			"this seller has %d requests under way; nothing changed. Wait for their answers", maxSellerRequests),
		countBySeller: map[string]int{},
	}
}

// newLargeBodyLimiter returns the limiter of the requests in flight whose bodies exceed smallBodyBytes.
func newLargeBodyLimiter() *concurrencyLimiter {
	errLimit := station.Errorf(station.CodeBusy,
		"too many request bodies over %d bytes are in flight; nothing changed. Try again in a moment", smallBodyBytes)
	return &concurrencyLimiter{
		totalLimit:     maxLargeBodies,
		sellerLimit:    maxSellerLargeBodies,
		errTotalLimit:  errLimit,
		errSellerLimit: errLimit,
		countBySeller:  map[string]int{},
	}
}

// acquire takes a slot for seller, or returns the error of the limit that has been reached.
func (l *concurrencyLimiter) acquire(seller string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.countBySeller[seller] >= l.sellerLimit {
		return l.errSellerLimit
	}
	if l.totalCount >= l.totalLimit {
		return l.errTotalLimit
	}
	l.totalCount++
	l.countBySeller[seller]++
	return nil
}

// release returns a slot that acquire took for seller.
func (l *concurrencyLimiter) release(seller string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.totalCount--
	l.countBySeller[seller]--
}

// limitedBody is a request body that needs a slot of its limiter to be read past smallBodyBytes.
type limitedBody struct {
	io.ReadCloser
	limiter   *concurrencyLimiter
	seller    string
	bytesRead int
	hasSlot   bool
}

func (b *limitedBody) Read(buffer []byte) (int, error) {
	count, err := b.ReadCloser.Read(buffer)
	b.bytesRead += count
	if b.bytesRead > smallBodyBytes && !b.hasSlot {
		if err := b.limiter.acquire(b.seller); err != nil {
			return 0, err
		}
		b.hasSlot = true
	}
	return count, err
}

// releaseSlot must be called when the request ends. Close cannot do it, because the buffered body outlives Close.
func (b *limitedBody) releaseSlot() {
	if b.hasSlot {
		b.limiter.release(b.seller)
	}
}

package pos

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Each caller and each code has a burst of failed pickups, and regains one after each interval.
const (
	callerFailureBurst    = 20
	callerFailureInterval = 3 * time.Second
	codeFailureBurst      = 5
	codeFailureInterval   = time.Minute
)

// pickupRateLimiter slows down the guessing of pickup codes. A successful pickup costs nothing.
type pickupRateLimiter struct {
	mu       sync.Mutex
	limiters map[string]*rate.Limiter // by caller or code; one that has refilled is deleted
}

func (p *pickupRateLimiter) isAllowed(now time.Time, caller, code string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, name := range []string{caller, code} {
		if limiter := p.limiters[name]; limiter != nil && limiter.TokensAt(now) < 1 {
			return false
		}
	}
	return true
}

func (p *pickupRateLimiter) recordFailure(now time.Time, caller, code string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.limiters == nil {
		p.limiters = map[string]*rate.Limiter{}
	}
	for name, limiter := range p.limiters {
		if limiter.TokensAt(now) >= float64(limiter.Burst()) {
			delete(p.limiters, name)
		}
	}
	p.takeToken(now, caller, callerFailureInterval, callerFailureBurst)
	p.takeToken(now, code, codeFailureInterval, codeFailureBurst)
}

// takeToken may leave the limiter below zero, so that concurrent failures are all counted. The caller holds p.mu.
func (p *pickupRateLimiter) takeToken(now time.Time, name string, interval time.Duration, burst int) {
	if p.limiters[name] == nil {
		p.limiters[name] = rate.NewLimiter(rate.Every(interval), burst)
	}
	p.limiters[name].ReserveN(now, 1)
}

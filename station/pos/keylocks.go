package pos

import (
	"sync"

	"wicket/station"
)

// keyLocks has a mutex for each digest that is in use. The zero value is ready to use.
type keyLocks struct {
	mu sync.Mutex
	// released has a channel for each locked digest, which is closed when that is unlocked.
	released map[station.Digest]chan struct{}
}

func (l *keyLocks) lock(digest station.Digest) (unlock func()) {
	for {
		released, isAcquired := l.tryLock(digest)
		if !isAcquired {
			<-released
			continue
		}
		return func() {
			l.mu.Lock()
			delete(l.released, digest)
			l.mu.Unlock()
			close(released)
		}
	}
}

func (l *keyLocks) tryLock(digest station.Digest) (released chan struct{}, isAcquired bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if released, isLocked := l.released[digest]; isLocked {
		return released, false
	}
	if l.released == nil {
		l.released = map[station.Digest]chan struct{}{}
	}
	released = make(chan struct{})
	l.released[digest] = released
	return released, true
}

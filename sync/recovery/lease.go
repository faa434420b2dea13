package recovery

import (
	"context"
	"errors"
	"sync"
	"time"

	"wicket/station"
	"wicket/station/breaker"
	"wicket/station/storage"
)

const (
	// leaseRenewalInterval is well below storage.MergeLeaseDuration.
	leaseRenewalInterval = time.Second

	initialBatchSize = 32
	// slowTransactionTime is the duration above which a batch is too large. A transaction that outlasts the lease or
	// the timeout of a call has no effect, so a merge that kept its batch size would repeat it without end.
	slowTransactionTime = 3 * time.Second
)

// mergePacing is what a terminal keeps from one attempt at a merge to the next.
type mergePacing struct {
	batchSize int
	// nextAttemptAt is set while another terminal's transactions are known to be slow, and not dead.
	nextAttemptAt time.Time
}

// recordTransaction adapts the batch size to a transaction of entryCount entries that ended with err.
func (p *mergePacing) recordTransaction(entryCount int, duration time.Duration, err error) {
	switch {
	case entryCount == 0:
	case duration > slowTransactionTime || !breaker.IsResponse(err):
		p.batchSize = max(1, min(p.batchSize, entryCount/2))
	case err == nil && entryCount >= p.batchSize && duration < slowTransactionTime/3:
		p.batchSize = min(2*p.batchSize, station.MaxBatchSize)
	}
}

// takeLease commits an empty merge. A lock timeout shows that the lease's holder is inside a long transaction,
// and it would lose the lease to a terminal that is waiting for the lock when that transaction is rejected.
func (m *merger) takeLease(ctx context.Context) error {
	err := m.commitMerge(ctx, nil, nil)
	if errors.Is(err, storage.ErrLockTimeout) {
		m.pacing.nextAttemptAt = time.Now().Add(storage.MergeLeaseDuration)
	}
	return err
}

// commitMerge applies apply, and removes it and drop from the stage. Only a transaction that commits renews
// the lease, so during a run of rejections it commits an empty one first.
func (m *merger) commitMerge(ctx context.Context, apply, drop []*storage.Attempt) error {
	if len(apply) > 0 && time.Since(m.leaseRenewedAt) > leaseRenewalInterval {
		if err := m.commitMerge(ctx, nil, nil); err != nil {
			return err
		}
	}
	start := time.Now()
	err := m.store.Merge(ctx, m.epoch, m.terminal, apply, drop)
	m.pacing.recordTransaction(len(apply), time.Since(start), err)
	if err != nil {
		return err
	}
	m.leaseRenewedAt = start
	for _, attempts := range [][]*storage.Attempt{apply, drop} {
		for _, attempt := range attempts {
			m.deferred.remove(attempt)
			m.rejections.removeFromStage(attempt.ID)
		}
	}
	return nil
}

// renewLeaseInBackground keeps the lease during reads of any duration, until stop is called.
func (m *merger) renewLeaseInBackground(ctx context.Context) (stop func()) {
	stopped := make(chan struct{})
	var renewals sync.WaitGroup
	renewals.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(leaseRenewalInterval):
				_ = m.store.Merge(ctx, m.epoch, m.terminal, nil, nil) // The next transaction detects a lost lease.
			}
		}
	})
	return func() {
		close(stopped)
		renewals.Wait()
	}
}

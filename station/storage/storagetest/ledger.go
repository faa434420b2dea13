package storagetest

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"wicket/station"
	"wicket/station/storage"
)

// Ledger is an in-memory client.LedgerServer. It enforces the fence, and the unique keys on sequence numbers,
// idempotency keys, seats and ticket numbers. Script any other rejection. It is safe for concurrent use.
type Ledger struct {
	storage.Ledger // nil; it supplies the methods that are not implemented

	script  *Script
	groupID string

	mu           sync.Mutex
	state        ledgerState
	records      []station.Record
	version      station.CatalogVersion
	isRecovering bool
	heartbeats   map[station.TerminalID]station.Heartbeat
}

// Transaction is the arguments of one call of Ledger.Apply.
type Transaction struct {
	Fence   storage.Fence
	Entries []*station.Entry
}

func newLedger(script *Script, groupID string) *Ledger {
	return &Ledger{
		script:     script,
		groupID:    groupID,
		state:      newLedgerState(),
		heartbeats: map[station.TerminalID]station.Heartbeat{},
	}
}

// ListTransactions returns the recorded calls of Apply, whatever their result.
func (l *Ledger) ListTransactions() []Transaction {
	return l.script.listArguments[Transaction](LedgerApply)
}

// ListEntries returns the committed entries of kind, in commit order.
func (l *Ledger) ListEntries(kind station.EntryKind) []*station.Entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return filterValues(l.state.entries, func(entry *station.Entry) bool { return entry.Kind == kind })
}

// AddRecords changes the catalog in a new revision, without a recorded call.
func (l *Ledger) AddRecords(records ...station.Record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.version.Revision++
	for _, record := range records {
		record.Revision = l.version.Revision
		l.records = append(l.records, record)
	}
}

// AddClaims inserts claims, without an entry or a recorded call.
func (l *Ledger) AddClaims(claims ...station.Claim) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.state.claims = append(l.state.claims, claims...)
}

// RemoveClaims deletes claims, without an entry or a recorded call.
func (l *Ledger) RemoveClaims(claims ...station.Claim) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.state.claims = removeAll(l.state.claims, claims)
}

// RegisterNumbers marks numbers as taken, without an entry or a recorded call.
func (l *Ledger) RegisterNumbers(numbers ...station.TicketNumber) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, number := range numbers {
		l.state.registered[number] = true
	}
}

// CreateBackup returns a function that rolls back every later transaction. It leaves the catalog unchanged.
func (l *Ledger) CreateBackup() (restore func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	backup := l.state.clone()
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.state = backup
	}
}

// Ping implements storage.HealthChecker.
func (l *Ledger) Ping(ctx context.Context) error {
	return l.script.update(ctx, LedgerPing, &l.mu, func() {})
}

// IsConnectionError reports whether err is ErrConnection.
func (l *Ledger) IsConnectionError(err error) bool { return errors.Is(err, ErrConnection) }

// Apply implements storage.EntryWriter.
func (l *Ledger) Apply(ctx context.Context, fence storage.Fence, attempts []*storage.Attempt) error {
	transaction := Transaction{Fence: fence}
	for _, attempt := range attempts {
		transaction.Entries = append(transaction.Entries, new(*attempt.Entry))
	}
	return l.script.Call(ctx, LedgerApply, transaction, func() error {
		if fence.After != nil {
			<-fence.After
		}
		return l.commitTransaction(transaction)
	})
}

func (l *Ledger) commitTransaction(transaction Transaction) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if known := l.state.findKnownEntries(transaction.Entries); len(known) > 0 {
		return known
	}
	fence := transaction.Fence
	current := l.state.commitSeqs[fence.Writer]
	isInOrder := fence.Confirmed <= current && current < fence.CommitSeq
	if !isInOrder || fence.Revision < l.version.Revision || l.isRecovering {
		return storage.ErrStaleFence
	}
	next := l.state.clone()
	for _, entry := range transaction.Entries {
		if err := next.applyEntry(entry); err != nil {
			return err
		}
	}
	next.commitSeqs[fence.Writer] = fence.CommitSeq
	l.state = next
	return nil
}

// GetStatus implements storage.CatalogStore.
func (l *Ledger) GetStatus(ctx context.Context, terminal station.TerminalID) (storage.LedgerStatus, error) {
	return l.script.query(ctx, LedgerGetStatus, &l.mu, func() storage.LedgerStatus {
		status := storage.LedgerStatus{
			Group:            l.groupID,
			Revision:         l.version.Revision,
			Epoch:            l.version.Epoch,
			Recovering:       l.isRecovering,
			HighestAllocated: l.state.highestAllocated,
			CommitSeq:        l.state.commitSeqs[terminal],
		}
		for _, commitSeq := range l.state.commitSeqs {
			status.CommitSeqSum += int64(commitSeq)
		}
		for _, entry := range l.state.entries {
			if entry.Terminal == terminal {
				status.LastSeq = max(status.LastSeq, entry.Seq)
			}
		}
		return status
	})
}

// ListRecords implements storage.CatalogStore.
func (l *Ledger) ListRecords(ctx context.Context, after station.Revision) ([]station.Record, error) {
	return l.script.query(ctx, LedgerListRecords, &l.mu, func() []station.Record {
		return filterValues(l.records, func(record station.Record) bool { return record.Revision > after })
	})
}

// UpdateCatalog implements storage.CatalogStore. It ignores the entries that plan returns.
func (l *Ledger) UpdateCatalog(ctx context.Context, plan func() ([]station.Record, []*station.Entry, error)) error {
	return l.script.Call(ctx, LedgerUpdateCatalog, nil, func() error {
		records, _, err := plan()
		if err != nil {
			return err
		}
		l.AddRecords(records...)
		return nil
	})
}

// FindEntriesByKey implements storage.OrderReader.
func (l *Ledger) FindEntriesByKey(
	ctx context.Context, keys []station.Digest,
) (map[station.Digest]*station.Entry, error) {
	return l.script.query(ctx, LedgerFindEntriesByKey, &l.mu, func() map[station.Digest]*station.Entry {
		holders := maps.Clone(l.state.keys)
		maps.DeleteFunc(holders, func(key station.Digest, _ *station.Entry) bool { return !slices.Contains(keys, key) })
		return holders
	})
}

// FindOrders implements storage.OrderReader, for a query by ID only.
func (l *Ledger) FindOrders(ctx context.Context, query station.OrderQuery) ([]station.Order, error) {
	return l.script.query(ctx, LedgerFindOrders, &l.mu, func() []station.Order {
		var order station.Order
		for _, entry := range l.state.entries {
			if entry.OrderID == query.ID {
				entry.ApplyTo(&order)
			}
		}
		if order.ID == 0 {
			return nil
		}
		return []station.Order{order}
	})
}

// ListClaims implements storage.SeatStore. It is the only call that advances the clock. The allocator reloads until
// it has a read that began after its request, and synctest's clock does not advance unless a goroutine sleeps.
func (l *Ledger) ListClaims(ctx context.Context, departures []station.DepartureID) ([]station.Claim, error) {
	time.Sleep(time.Nanosecond)
	return l.script.query(ctx, LedgerListClaims, &l.mu, func() []station.Claim {
		return filterValues(l.state.claims, func(claim station.Claim) bool {
			return slices.Contains(departures, claim.Departure)
		})
	})
}

// UpdateHolds implements storage.SeatStore.
func (l *Ledger) UpdateHolds(ctx context.Context, removed, added []station.Claim) error {
	return l.script.Call(ctx, LedgerUpdateHolds, nil, func() error {
		l.mu.Lock()
		defer l.mu.Unlock()
		next := l.state.clone()
		if !next.takeSeats(&station.Entry{RemovedClaims: removed, AddedClaims: added}) {
			return storage.ErrSeatTaken
		}
		l.state = next
		return nil
	})
}

// RequestRelease implements storage.SeatStore. It only records the call.
func (l *Ledger) RequestRelease(ctx context.Context, _ []station.Claim) error {
	return l.script.update(ctx, LedgerRequestRelease, &l.mu, func() {})
}

// GetCounterFloor implements storage.NumberStore.
func (l *Ledger) GetCounterFloor(ctx context.Context, rejected station.TicketNumber) (station.TicketNumber, error) {
	return l.script.query(ctx, LedgerGetCounterFloor, &l.mu, func() station.TicketNumber {
		floor := max(l.state.highestAllocated, rejected)
		for l.state.registered[floor+1] {
			floor++
		}
		return floor
	})
}

// ReadCounterEvidence implements storage.NumberStore.
func (l *Ledger) ReadCounterEvidence(
	ctx context.Context, numbers station.NumberRange,
) (storage.CounterEvidence, error) {
	return l.script.query(ctx, LedgerReadCounterEvidence, &l.mu, func() storage.CounterEvidence {
		var evidence storage.CounterEvidence
		for number := range l.state.registered {
			if numbers.First <= number && number <= numbers.Last {
				evidence.RegisteredCount++
			}
		}
		return evidence
	})
}

// FilterRegistered implements storage.NumberStore.
func (l *Ledger) FilterRegistered(ctx context.Context, numbers []station.TicketNumber) ([]station.TicketNumber, error) {
	return l.script.query(ctx, LedgerFilterRegistered, &l.mu, func() []station.TicketNumber {
		return filterValues(numbers, func(number station.TicketNumber) bool { return l.state.registered[number] })
	})
}

// FindBlockStart implements storage.NumberStore.
func (l *Ledger) FindBlockStart(ctx context.Context, from station.TicketNumber) (station.TicketNumber, error) {
	return l.script.query(ctx, LedgerFindBlockStart, &l.mu, func() station.TicketNumber {
		start := from
		for number := range l.state.registered {
			start = max(start, number+1)
		}
		return start
	})
}

// GetLastPoolIndex implements storage.NumberStore.
func (l *Ledger) GetLastPoolIndex(ctx context.Context, pool station.CodePool) (int, error) {
	return l.script.query(ctx, LedgerGetLastPoolIndex, &l.mu, func() int {
		lastIndex := 0
		for _, entry := range l.state.entries {
			if entry.Order != nil && entry.Order.Pickup.Pool == pool {
				lastIndex = max(lastIndex, entry.Order.Pickup.PoolIndex)
			}
		}
		return lastIndex
	})
}

// SaveHeartbeat implements storage.HeartbeatStore.
func (l *Ledger) SaveHeartbeat(ctx context.Context, heartbeat station.Heartbeat) error {
	return l.script.update(ctx, LedgerSaveHeartbeat, &l.mu, func() {
		heartbeat.ReceivedAt = time.Now()
		l.heartbeats[heartbeat.Terminal] = heartbeat
	})
}

// ListHeartbeats implements storage.HeartbeatStore.
func (l *Ledger) ListHeartbeats(ctx context.Context) ([]station.Heartbeat, error) {
	return l.script.query(ctx, LedgerListHeartbeats, &l.mu, func() []station.Heartbeat {
		var heartbeats []station.Heartbeat
		for _, heartbeat := range l.heartbeats {
			heartbeat.Age = time.Since(heartbeat.ReceivedAt)
			heartbeats = append(heartbeats, heartbeat)
		}
		return heartbeats
	})
}

// GetServerTime implements storage.HeartbeatStore.
func (l *Ledger) GetServerTime(ctx context.Context) (time.Time, error) {
	return l.script.query(ctx, LedgerGetServerTime, &l.mu, time.Now)
}

// BeginRecovery implements storage.RecoveryStore.
func (l *Ledger) BeginRecovery(ctx context.Context, observed station.Epoch) error {
	return l.script.update(ctx, LedgerBeginRecovery, &l.mu, func() {
		if l.version.Epoch == observed {
			l.version.Epoch++
			l.isRecovering = true
		}
	})
}

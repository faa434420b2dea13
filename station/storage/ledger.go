// Package storage declares the three stores that the services use, and their errors.
// The packages under store implement them.
package storage

import (
	"context"
	"time"

	"wicket/station"
)

// Ledger is the system of record. Its unique keys decide who gets a number, a seat or an idempotency key.
type Ledger interface {
	CatalogStore
	EntryWriter
	OrderReader
	EventReader
	EditionHistory
	BookingReader
	ReservationReader
	SeatStore
	NumberStore
	HeartbeatStore
	RecoveryStore
	WebhookStore
}

// CatalogStore reads and changes the catalog.
type CatalogStore interface {
	// GetStatus reads the ledger's state as it concerns terminal.
	GetStatus(ctx context.Context, terminal station.TerminalID) (LedgerStatus, error)
	// ListRecords returns the catalog's records whose revision is above after.
	ListRecords(ctx context.Context, after station.Revision) ([]station.Record, error)
	// ListTerminals returns the ledger's terminals. During a recovery they may be more than any catalog has.
	ListTerminals(ctx context.Context) ([]station.Terminal, error)
	// UpdateCatalog waits for commits in flight, blocks new ones while plan runs, and commits what plan
	// returns. Afterwards a terminal's commits fail with ErrStaleFence until it has read the new revision.
	UpdateCatalog(ctx context.Context, plan func() ([]station.Record, []*station.Entry, error)) error
	// PutRecord is UpdateCatalog for one small record, in one round trip.
	// It returns ErrStaleFence if the ledger is recovering, or is not at or after known in the same epoch.
	PutRecord(ctx context.Context, known station.CatalogVersion, record station.Record) error
}

// EntryWriter commits entries.
type EntryWriter interface {
	// Apply commits all of attempts, in order, or none. After a Rejection, a BatchError or ErrUnsent,
	// none was committed. After any other error the transaction may still commit.
	Apply(ctx context.Context, fence Fence, attempts []*Attempt) error
}

// OrderReader reads entries, orders, tickets and conflicts.
type OrderReader interface {
	// FindEntriesByKey returns the entry that holds each of the idempotency keys, where there is one.
	FindEntriesByKey(ctx context.Context, keys []station.Digest) (map[station.Digest]*station.Entry, error)
	// FindOrders returns the orders that match query, newest first, with their tickets.
	FindOrders(ctx context.Context, query station.OrderQuery) ([]station.Order, error)
	// ListDepartureTickets returns every ticket of departure, in any state.
	ListDepartureTickets(ctx context.Context, departure station.DepartureID) ([]station.Ticket, error)
	// CountEntries returns how many of terminal's entries from firstSeq through lastSeq the ledger has.
	CountEntries(ctx context.Context, terminal station.TerminalID, firstSeq, lastSeq station.Seq) (int64, error)
	// ListRequestKeys returns the idempotency keys that callers' requests hold among the same entries.
	ListRequestKeys(
		ctx context.Context, terminal station.TerminalID, firstSeq, lastSeq station.Seq,
	) ([]station.Digest, error)
	// FindSalesDayBefore returns the latest business day before date on which a ticket was sold, or zero.
	FindSalesDayBefore(ctx context.Context, date station.Date) (station.Date, error)
	// ListConflicts returns conflicts, oldest first.
	ListConflicts(ctx context.Context, includeResolved bool) ([]station.Conflict, error)
}

// BookingReader finds the departures that a timetable change must preserve.
type BookingReader interface {
	// CountBookings returns the departures, from service date from on, that have a claim or a ticket
	// in any state. Each value counts the departure's issued and boarded tickets, and its reserved seats.
	CountBookings(ctx context.Context, from station.Date) (map[station.DepartureID]int, error)
	// ListClaims returns the claims on the seats of departures.
	ListClaims(ctx context.Context, departures []station.DepartureID) ([]station.Claim, error)
}

// SeatStore reads claims, and makes the changes to them that need no entry.
type SeatStore interface {
	AllotmentStore
	// SummarizeClaims returns the states of the seats of departures, in a size that does not grow with their claims.
	SummarizeClaims(ctx context.Context, departures []station.DepartureID) (ClaimSummary, error)
	// ListClaims returns the claims on the seats of departures.
	ListClaims(ctx context.Context, departures []station.DepartureID) ([]station.Claim, error)
	// UpdateHolds deletes removed and inserts added in one transaction.
	UpdateHolds(ctx context.Context, removed, added []station.Claim) error
	// ListSellerHolds returns a claim, without its legs, for each seat that the seller with tag holds at now.
	ListSellerHolds(ctx context.Context, now time.Time, tag station.SellerTag) ([]station.Claim, error)
}

// NumberStore reads and maintains the register of ticket numbers, and reads the pools of pickup codes.
type NumberStore interface {
	// GetCounterFloor returns the lowest safe value of the ticket counter: the highest number known to be
	// allocated, or rejected if that is higher, advanced past the registered numbers directly above it.
	GetCounterFloor(ctx context.Context, rejected station.TicketNumber) (station.TicketNumber, error)
	// ReadCounterEvidence returns what the ledger knows of numbers that only the cache reports as allocated.
	ReadCounterEvidence(ctx context.Context, numbers station.NumberRange) (CounterEvidence, error)
	// FilterRegistered returns those of numbers that are swept or in the register.
	FilterRegistered(ctx context.Context, numbers []station.TicketNumber) ([]station.TicketNumber, error)
	// FindBlockStart returns the first number, at least from, at which a new block fits.
	FindBlockStart(ctx context.Context, from station.TicketNumber) (station.TicketNumber, error)
	// ListReservedNumbers returns the unused numbers of terminal's block, ascending.
	ListReservedNumbers(ctx context.Context, terminal station.TerminalID) ([]station.TicketNumber, error)
	// Sweep registers the numbers up to counter that are still unused after gracePeriod as skipped.
	Sweep(ctx context.Context, counter station.TicketNumber, gracePeriod time.Duration) error
	// SkipThrough advances the sequence past last.
	SkipThrough(ctx context.Context, last station.TicketNumber) error
	// GetLastPoolIndex returns the highest index that was allocated from pool.
	GetLastPoolIndex(ctx context.Context, pool station.CodePool) (int, error)
}

// HeartbeatStore tracks which terminals are running.
type HeartbeatStore interface {
	// SaveHeartbeat replaces a terminal's heartbeat, and timestamps it by the ledger's clock.
	SaveHeartbeat(ctx context.Context, heartbeat station.Heartbeat) error
	// GetServerTime returns the ledger's clock.
	GetServerTime(ctx context.Context) (time.Time, error)
	// ListHeartbeats returns the last heartbeat of each terminal.
	ListHeartbeats(ctx context.Context) ([]station.Heartbeat, error)
}

// MergeLeaseDuration is how long after its last Merge a terminal keeps the exclusive right to merge.
const MergeLeaseDuration = 10 * time.Second

// RecoveryStore rebuilds a restored ledger from the terminals' journals.
// A method that takes the epoch of a recovery fails with ErrStaleFence once that recovery has ended.
type RecoveryStore interface {
	// BeginRecovery closes every fence and starts a new epoch, unless the epoch is no longer observed.
	BeginRecovery(ctx context.Context, observed station.Epoch) error
	// Stage stores replays for the merge. Staging an entry twice has no further effect.
	Stage(ctx context.Context, epoch station.Epoch, replays []Replay) error
	// RestoreRecords writes those of records that are newer than the ledger's.
	RestoreRecords(ctx context.Context, epoch station.Epoch, records []station.Record) error
	// MarkReplayed records that terminal has staged everything, and raises its fence to commitSeq.
	MarkReplayed(
		ctx context.Context, epoch station.Epoch, terminal station.TerminalID, commitSeq station.CommitSeq,
	) error
	// ListStaged returns the staged entries that have not been merged.
	ListStaged(ctx context.Context) ([]Replay, error)
	// Merge takes or renews merger's lease, commits apply, and removes apply and drop from the stage.
	Merge(ctx context.Context, epoch station.Epoch, merger station.TerminalID, apply, drop []*Attempt) error
	// EndRecovery opens the fences.
	EndRecovery(ctx context.Context, epoch station.Epoch) error
}

// Fence guards a transaction. The ledger commits it only if its commit sequence number for Writer is at
// least Confirmed and below CommitSeq, and its catalog is no newer than Revision.
type Fence struct {
	Writer    station.TerminalID
	Confirmed station.CommitSeq
	CommitSeq station.CommitSeq
	Revision  station.Revision
	// After, if not nil, is closed when Writer's previous transaction has ended.
	// This one may insert its rows before that, but must not update the fence row.
	After <-chan struct{}
}

// LedgerStatus is the ledger's state as it concerns one terminal.
type LedgerStatus struct {
	Group         string
	IsNewerFormat bool // the schema is newer than this program's
	Revision      station.Revision
	Epoch         station.Epoch
	Recovering    bool
	// CommitSeqSum adds up all terminals' commit sequence numbers. Within an epoch it never decreases.
	CommitSeqSum int64
	// HeartbeatCount counts all terminals' heartbeats. It decreases only if the ledger is rolled back.
	HeartbeatCount int64
	// IdleChecksum adds up the heartbeat times, in milliseconds, and the commit sequence numbers of the terminals
	// that are not alive. It changes when one of them uses the ledger, or another becomes idle.
	IdleChecksum      int64
	HighestAllocated  station.TicketNumber
	ReleaseRequestAge time.Duration // since the last RequestRelease for any departure

	// The fields below are the terminal's.
	CommitSeq     station.CommitSeq
	LastSeq       station.Seq
	ReplayedEpoch station.Epoch // the last recovery for which it has staged its entries
}

// Replay is an entry that a restored ledger has lost.
type Replay struct {
	*station.Entry
	// InDoubt marks an entry that may never have been acknowledged. It is applied after all others.
	InDoubt bool
	// IsCorrupt marks a staged row that cannot be decoded. Its Entry has only an ID.
	IsCorrupt bool
}

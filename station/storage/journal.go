package storage

import (
	"context"
	"iter"
	"time"

	"wicket/station"
)

// Journal is a terminal's local, durable store: its entries, its reserved resources and its copy of the catalog.
type Journal interface {
	LocalRecordStore

	// Write makes all of writes durable, in order, or none.
	Write(ctx context.Context, writes []JournalWrite) error
	// ProbeWrite makes a durable write that changes nothing, to find out whether Write would succeed.
	ProbeWrite(ctx context.Context) error
	// GetStatus returns the journal's last position.
	GetStatus(ctx context.Context) (JournalStatus, error)
	// GetReservedResources returns the terminal's block and allotment.
	GetReservedResources(ctx context.Context) (station.ReservedResources, error)
	// FindByKey returns the newest entry under key that was not rejected. The record's Entry
	// is nil if there is none. A key that was never written costs no I/O.
	FindByKey(ctx context.Context, key station.Digest) (JournalRecord, error)
	// ListByState returns, in order, up to limit entries above after that are in one of states,
	// which must be open states. A negative limit means no limit.
	ListByState(ctx context.Context, after station.Seq, limit int, states ...EntryState) ([]JournalRecord, error)
	// CountUnsynced counts the entries that the ledger may lack, except those of station.KindStock.
	CountUnsynced(ctx context.Context) (int, error)
	// ScanSentAfter yields, in order, the entries that were committed after commitSeq, and those in StateSent.
	ScanSentAfter(ctx context.Context, commitSeq station.CommitSeq) iter.Seq2[JournalRecord, error]
	// ScanReverse yields the entries that match filter, newest first, except those of station.KindStock.
	ScanReverse(ctx context.Context, filter JournalFilter) iter.Seq2[JournalRecord, error]
	// Prune deletes the entries in a final state that were made earlier than before.
	Prune(ctx context.Context, before time.Time) error
	// MarkAsCopy permanently records that another journal writes under this terminal's ID.
	MarkAsCopy(ctx context.Context) error
	// DetectLoss calls record if the journal has lost its newest entries. Call it once, before selling.
	DetectLoss(ctx context.Context, terminal station.TerminalID, record func(Truncation) error) error
	// ListCorruptEntries returns the corrupt entries that reads have skipped and that are not in StateQuarantined.
	ListCorruptEntries(ctx context.Context) ([]CorruptEntry, error)

	// ListRecords returns the given ranges of the catalog's copy, or all of it if none is given.
	ListRecords(ctx context.Context, ranges ...station.RecordRange) ([]station.Record, station.CatalogVersion, error)
	// SaveRecords updates the catalog's copy, or replaces it if the epoch has changed.
	SaveRecords(ctx context.Context, records []station.Record, version station.CatalogVersion) error
	// ReplaceRecords replaces a corrupt copy with the whole catalog.
	ReplaceRecords(ctx context.Context, records []station.Record, version station.CatalogVersion) error
}

// JournalFilter selects entries. At most one field may be set; the zero value matches every entry.
type JournalFilter struct {
	Order         station.OrderID      // entries of this order
	Ticket        station.TicketNumber // entries that issue or change this ticket
	Departure     station.DepartureID  // entries that issue or change a ticket of this departure
	Action        string               // audit events with this action
	IssuesTickets bool                 // sales and exchanges
}

// JournalRecord is an entry with its state.
type JournalRecord struct {
	*station.Entry
	State     EntryState
	CommitSeq station.CommitSeq // zero until the ledger is known to have the entry
}

// JournalWrite appends an entry or changes its state, and atomically updates the reserved resources.
type JournalWrite struct {
	Entry     *station.Entry
	Append    bool
	State     EntryState
	CommitSeq station.CommitSeq
	Spent     station.ReservedResources
	Gained    station.ReservedResources
}

// JournalStatus is a journal's last position.
type JournalStatus struct {
	LastSeq   station.Seq
	Confirmed station.CommitSeq // the highest that the ledger has acknowledged
	IsCopy    bool
}

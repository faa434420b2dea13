package storage

import (
	"context"
	"time"

	"wicket/station"
)

// EventFilter selects the events of a feed: a carrier's if Carrier is set, else a seller's.
type EventFilter struct{ Seller, Carrier string }

// CommittedEntry is an entry as the ledger lists it.
type CommittedEntry struct {
	Writer        station.TerminalID
	CommitSeq     station.CommitSeq
	Terminal      station.TerminalID
	Seq           station.Seq
	Kind          station.EntryKind
	Order         station.OrderID
	MatchesFilter bool // its order matches the filter
	// Body is the whole entry if its kind is station.KindDepartureChange, and otherwise nil.
	Body *station.Entry
}

// TicketChangeRecord is one entry's change to one ticket.
type TicketChangeRecord struct {
	Terminal  station.TerminalID
	Seq       station.Seq
	At        time.Time
	Number    station.TicketNumber
	MovedFrom string // the carrier that the ticket had before a move
}

// EventReader is the part of the ledger that the event feed reads.
type EventReader interface {
	// GetCommitSeqs returns each writer's latest CommitSeq.
	GetCommitSeqs(ctx context.Context) (station.Cursor, error)
	// ListCommittedEntries returns a writer's first entries after the CommitSeq after, in order, from one snapshot.
	ListCommittedEntries(
		ctx context.Context,
		filter EventFilter,
		writer station.TerminalID,
		after station.CommitSeq,
		limit int,
	) ([]CommittedEntry, error)
	// ListOrderHistories returns the orders, and every change to their tickets.
	ListOrderHistories(ctx context.Context, ids []station.OrderID) ([]station.Order, []TicketChangeRecord, error)
	// ListChangePayments returns the payments of the entries that changed the orders' tickets.
	ListChangePayments(ctx context.Context, ids []station.OrderID) (map[EntryRef]EntryPayments, error)
}

// EntryRef identifies an entry by its terminal and sequence number.
type EntryRef struct {
	Terminal station.TerminalID
	Seq      station.Seq
}

// EntryPayments is the payments of one entry that changed an order.
type EntryPayments struct {
	Seller   string // empty if the station made the change
	Payments []station.Payment
}

package station

import (
	"encoding/binary"
	"slices"
	"strconv"
)

// ConflictID identifies a conflict. It is derived from the entry, so no conflict is stored twice.
type ConflictID int64

// ConflictKind says why the ledger could not take an entry as it was. The values are stored.
type ConflictKind string

// The kinds of conflict. For the first three, the ticket and its money are in the ledger.
const (
	ConflictSeatLost    ConflictKind = "seat_lost"    // the ticket is valid, but has no seat
	ConflictCancelled   ConflictKind = "cancelled"    // it was sold offline for a cancelled departure
	ConflictDuplicateID ConflictKind = "duplicate_id" // two valid tickets have the same passenger ID
	ConflictNotBooked   ConflictKind = "not_booked"   // nothing was booked; the conflict holds the money
	ConflictEntriesLost ConflictKind = "entries_lost" // journal entries were destroyed before their upload
)

// Conflict is something that was acknowledged at a terminal and needs a supervisor.
type Conflict struct {
	ID       ConflictID
	Kind     ConflictKind
	Metadata              // of the entry
	Ticket   TicketNumber // zero if the entry has none
	Amount   Money
	Detail   string
	Entry    *Entry // the whole entry, for ConflictNotBooked
	// Resolution says how it was closed. It is empty while the conflict is open.
	Resolution string
}

// Concerns reports whether a ticket number is part of the conflict.
func (c Conflict) Concerns(number TicketNumber) bool {
	return c.Ticket == number || c.Entry != nil && slices.Contains(c.Entry.Numbers(), number)
}

// NewConflict returns a conflict of entry. The same entry, kind and ticket always give the same 12-digit ID.
func NewConflict(entry *Entry, kind ConflictKind, ticket TicketNumber, amount Money, detail string) Conflict {
	const firstID, idCount = 100_000_000_000, 900_000_000_000
	digest := NewDigest(strconv.FormatInt(int64(entry.ID), 10), string(kind), ticket.String())
	return Conflict{
		ID:       ConflictID(firstID + binary.BigEndian.Uint64(digest[:])%idCount),
		Kind:     kind,
		Metadata: entry.Metadata,
		Ticket:   ticket,
		Amount:   amount,
		Detail:   detail,
	}
}

// Resolution is a way to close a conflict.
type Resolution string

// The ways to close a conflict.
const (
	ResolutionReseat Resolution = "reseat"
	ResolutionRefund Resolution = "refund"
	ResolutionAccept Resolution = "accept"
)

// ActionResolveConflict is the audit log's action for closing a conflict. The event's detail is the Resolution.
const ActionResolveConflict = "conflict_settle"

// AllowedResolutions returns the ways in which the conflict can be closed.
func (c Conflict) AllowedResolutions() []Resolution {
	return slices.DeleteFunc([]Resolution{ResolutionReseat, ResolutionRefund, ResolutionAccept},
		func(resolution Resolution) bool { return c.CheckResolution(resolution) != nil })
}

// CheckResolution returns nil if resolution can close the conflict, and otherwise the reason.
func (c Conflict) CheckResolution(resolution Resolution) error {
	switch {
	case resolution != ResolutionReseat && resolution != ResolutionRefund && resolution != ResolutionAccept:
		return Errorf(CodeInvalid, "%q is not a way to settle; use reseat, refund or accept", string(resolution))
	case c.Kind == ConflictEntriesLost && resolution != ResolutionAccept:
		return Errorf(CodeInvalid, "lost entries have no ticket to reseat or refund; "+
			"block the seats of any tickets that turn up, then accept")
	case c.Kind == ConflictDispatchClash && resolution != ResolutionAccept:
		return Errorf(CodeInvalid, "this conflict has no ticket; check the departure, change it if needed, then accept")
	case c.Kind == ConflictNotBooked && resolution == ResolutionReseat:
		return Errorf(CodeInvalid, "this entry was never booked; refund it, and sell the passenger a new ticket")
	case resolution == ResolutionAccept && !c.canBeAccepted():
		return Errorf(CodeInvalid, "this passenger has paid and has no seat; reseat or refund")
	}
	return nil
}

// canBeAccepted reports whether leaving things as they are wrongs no passenger.
func (c Conflict) canBeAccepted() bool {
	isUnpaid := c.Kind == ConflictNotBooked && c.Amount <= 0
	return c.Kind == ConflictDuplicateID || c.Kind == ConflictEntriesLost ||
		c.Kind == ConflictDispatchClash || isUnpaid
}

package storage

import (
	"fmt"
	"slices"

	"wicket/station"
)

// Attempt is an entry on its way to the ledger. Only the entry is journaled; the other fields
// belong to the goroutine that is sending it.
type Attempt struct {
	*station.Entry
	// Revision is the catalog revision that the entry was checked against, or station.AnyRevision.
	Revision station.Revision
	// CommitSeq is zero until the ledger is known to have the entry, or its tombstone.
	CommitSeq station.CommitSeq
	// Conflicts are committed with the entry.
	Conflicts []station.Conflict
	// ConflictOnly makes the ledger store Conflicts and none of the entry's effects.
	ConflictOnly bool
	// Replayed marks an entry of a recovery. The restored ledger may have skipped its numbers meanwhile.
	Replayed bool
}

// NewAttempts returns an attempt for each of entries. They are valid at any catalog revision.
func NewAttempts(entries ...*station.Entry) []*Attempt {
	attempts := make([]*Attempt, len(entries))
	for i, entry := range entries {
		attempts[i] = &Attempt{Entry: entry, Revision: station.AnyRevision}
	}
	return attempts
}

// AddConflict adds a conflict, or replaces the one of the same kind and ticket.
func (a *Attempt) AddConflict(
	kind station.ConflictKind, ticket station.TicketNumber, amount station.Money, detail string,
) {
	conflict := station.NewConflict(a.Entry, kind, ticket, amount, detail)
	a.Conflicts = slices.DeleteFunc(a.Conflicts, func(other station.Conflict) bool { return other.ID == conflict.ID })
	a.Conflicts = append(a.Conflicts, conflict)
}

// ConvertToConflict replaces the attempt's effects with one conflict that holds the whole entry and its money.
func (a *Attempt) ConvertToConflict(cause error) {
	var ticket station.TicketNumber
	switch {
	case len(a.Changes) > 0:
		ticket = a.Changes[0].Ticket.Number
	case len(a.Tickets) > 0:
		ticket = a.Tickets[0].Number
	}
	detail := fmt.Sprintf("%s: %v", a.Kind, cause)
	conflict := station.NewConflict(a.Entry, station.ConflictNotBooked, ticket, station.SumPayments(a.Payments), detail)
	conflict.Entry = new(*a.Entry)
	a.ConflictOnly = true
	a.Conflicts = []station.Conflict{conflict}
}

// AddLossConflict adds the conflict for the journal loss that the entry reports, if it reports one.
func (a *Attempt) AddLossConflict() {
	if a.Loss != nil {
		a.AddConflict(station.ConflictEntriesLost, 0, 0, a.Loss.String())
	}
}

// ClearConflictMetadata replaces what the ledger may have rejected in the conflicts' own columns: the actor and the
// day. The conflict of ConvertToConflict still has them in its entry.
func (a *Attempt) ClearConflictMetadata(today station.Date) {
	for i := range a.Conflicts {
		a.Conflicts[i].Actor = station.Actor{}
		a.Conflicts[i].Day = today
	}
}

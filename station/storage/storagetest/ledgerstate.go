package storagetest

import (
	"maps"
	"slices"

	"wicket/station"
	"wicket/station/storage"
)

// ledgerState is the rows that a transaction changes.
type ledgerState struct {
	entries    []*station.Entry // in commit order, with the tombstones
	keys       map[station.Digest]*station.Entry
	claims     []station.Claim
	registered map[station.TicketNumber]bool // issued, or reserved for a block
	commitSeqs map[station.TerminalID]station.CommitSeq
	// highestAllocated is the highest number that was issued from the counter.
	highestAllocated station.TicketNumber
}

func newLedgerState() ledgerState {
	return ledgerState{
		keys:       map[station.Digest]*station.Entry{},
		registered: map[station.TicketNumber]bool{},
		commitSeqs: map[station.TerminalID]station.CommitSeq{},
	}
}

func (s *ledgerState) clone() ledgerState {
	return ledgerState{
		entries:          slices.Clone(s.entries),
		keys:             maps.Clone(s.keys),
		claims:           slices.Clone(s.claims),
		registered:       maps.Clone(s.registered),
		commitSeqs:       maps.Clone(s.commitSeqs),
		highestAllocated: s.highestAllocated,
	}
}

// findKnownEntries returns the errors of those of entries whose sequence number is taken.
func (s *ledgerState) findKnownEntries(entries []*station.Entry) storage.BatchError {
	known := storage.BatchError{}
	for _, entry := range entries {
		commitSeq := s.commitSeqs[entry.Terminal]
		for _, stored := range s.entries {
			switch {
			case stored.Terminal != entry.Terminal || stored.Seq != entry.Seq:
			case stored.ID != entry.ID:
				known[entry.ID] = storage.EntryError{Rejection: storage.ErrSeqConflict}
			case stored.Kind == station.KindTombstone:
				known[entry.ID] = storage.EntryError{Rejection: storage.ErrTombstoned, CommitSeq: commitSeq}
			default:
				known[entry.ID] = storage.EntryError{Rejection: storage.ErrAlreadyCommitted, CommitSeq: commitSeq}
			}
		}
	}
	return known
}

// applyEntry checks the unique keys and adds entry. After an error, s must be discarded.
// As in the real ledger, the error identifies the entry if a seat or a number is taken, but not if a key is.
func (s *ledgerState) applyEntry(entry *station.Entry) error {
	if !s.takeKey(entry) {
		return storage.ErrKeyTaken
	}
	if !s.takeSeats(entry) {
		return storage.BatchError{entry.ID: {Rejection: storage.ErrSeatTaken}}
	}
	if !s.takeNumbers(entry) {
		return storage.BatchError{entry.ID: {Rejection: storage.ErrNumberTaken}}
	}
	s.entries = append(s.entries, entry)
	return nil
}

func (s *ledgerState) takeKey(entry *station.Entry) bool {
	if entry.Key.IsZero() {
		return true
	}
	holder := s.keys[entry.Key]
	if holder != nil && !entry.Supersedes && entry.Displaces != holder.ID {
		return false
	}
	s.keys[entry.Key] = entry
	return true
}

func (s *ledgerState) takeSeats(entry *station.Entry) bool {
	for _, removed := range entry.RemovedClaims {
		s.claims = filterValues(s.claims, func(claim station.Claim) bool {
			return !removed.Matches(claim) || !areOverlapping(claim, removed)
		})
	}
	for _, added := range entry.AddedClaims {
		if slices.ContainsFunc(s.claims, func(claim station.Claim) bool { return areOverlapping(claim, added) }) {
			return false
		}
		s.claims = append(s.claims, added)
	}
	return true
}

func (s *ledgerState) takeNumbers(entry *station.Entry) bool {
	numbers := station.ExpandRanges(entry.ReservedNumbers...)
	if !entry.FromBlock {
		for _, number := range entry.Numbers() {
			numbers = append(numbers, number)
			s.highestAllocated = max(s.highestAllocated, number)
		}
	}
	for _, number := range numbers {
		if s.registered[number] {
			return false
		}
		s.registered[number] = true
	}
	return true
}

func areOverlapping(a, b station.Claim) bool {
	return a.Departure == b.Departure && a.Seat == b.Seat && a.Legs.Overlaps(b.Legs)
}

// removeAll returns a copy of values without those in removed.
func removeAll[T comparable](values, removed []T) []T {
	return filterValues(values, func(value T) bool { return !slices.Contains(removed, value) })
}

// filterValues returns a new slice of the values that match.
func filterValues[T any](values []T, isMatch func(T) bool) []T {
	var matches []T
	for _, value := range values {
		if isMatch(value) {
			matches = append(matches, value)
		}
	}
	return matches
}

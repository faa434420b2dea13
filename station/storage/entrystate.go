package storage

import "slices"

// EntryState is a journaled entry's progress towards the ledger.
// The values are stored, and the journal's queries and indexes depend on their order.
type EntryState int

// The states of an entry. Those below StateCommitted are open: pruning keeps them.
const (
	// StateNew is an entry that is not in the journal yet. It is never stored.
	StateNew EntryState = 0
	// StatePending is an entry that was sent for the ledger to decide, with no result yet.
	StatePending EntryState = 1
	// StateAbandoned is a pending sale whose caller is known never to have been given it.
	StateAbandoned EntryState = 2
	// StateQueued is an entry that was acknowledged without the ledger, and has never been sent.
	StateQueued EntryState = 3
	// StateSent is a queued entry that the ledger may have received.
	StateSent EntryState = 4
	// StateUnacknowledged is a committed entry with payments, whose caller may never have been told.
	StateUnacknowledged EntryState = 5
	// StateCommitted is an entry that the ledger has.
	StateCommitted EntryState = 6
	// StateReverted is an abandoned sale that had committed, and that a later entry voids.
	StateReverted EntryState = 7
	// StateRejected is an entry that the ledger does not have and never will.
	StateRejected EntryState = 8
	// StateQuarantined is a corrupt entry, which a later entry reports as lost. It may follow any stored state.
	StateQuarantined EntryState = 9
	// StateKeyOnly is a placeholder with the idempotency key of a lost entry that the ledger has. It is never sent.
	StateKeyOnly EntryState = 10
)

// transitions lists the states that may follow each state. A state without a row is final, unless the
// entry becomes corrupt.
var transitions = map[EntryState][]EntryState{
	StateNew:            {StatePending, StateQueued, StateSent, StateKeyOnly},
	StatePending:        {StateCommitted, StateRejected, StateAbandoned, StateUnacknowledged},
	StateAbandoned:      {StateRejected, StateReverted},
	StateQueued:         {StateSent},
	StateSent:           {StateCommitted},
	StateUnacknowledged: {StateCommitted},
}

// CanBecome reports whether next may follow s.
func (s EntryState) CanBecome(next EntryState) bool {
	return slices.Contains(transitions[s], next) || next == StateQuarantined && s != StateNew
}

// IsEffective reports whether an entry in this state counts in totals and look-ups.
func (s EntryState) IsEffective() bool { return s >= StateQueued && s <= StateCommitted }

// IsInDoubt reports whether the ledger may or may not have committed an entry that it was asked to decide.
func (s EntryState) IsInDoubt() bool { return s == StatePending || s == StateAbandoned }

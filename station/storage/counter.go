package storage

import "wicket/station"

// CounterRepair is the result of SharedCache.RepairCounter.
type CounterRepair struct {
	Counter   station.TicketNumber
	Discarded string // the quoted old value, or its Redis type, if it was malformed or above the ceiling
}

// CounterEvidence is what the ledger knows of the numbers between its own counter and Redis's.
type CounterEvidence struct {
	RegisteredCount int  // how many of them are in the register, such as blocks that the counter stepped over
	Restored        bool // the ledger was restored after it last recorded the counter
}

// MaxCounterLead is how many allocated numbers, or pickup codes, can plausibly be unknown to the ledger.
// They belong to sales that are in flight or have just failed.
const MaxCounterLead = 10_000

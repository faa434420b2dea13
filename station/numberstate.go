package station

// NumberState is what the register says of a ticket number. The values are stored.
type NumberState int

// The states of a number.
const (
	NumberIssued   NumberState = 1
	NumberReserved NumberState = 2
	NumberSkipped  NumberState = 3
)

// SkipReason says why a number will never be on a ticket. The values are stored.
type SkipReason string

// The reasons for skipping a number.
const (
	SkippedUnused   SkipReason = "unused"   // allocated to a sale that never finished
	SkippedReturned SkipReason = "returned" // returned from a block after the counter had passed it
	SkippedRetired  SkipReason = "retired"  // in the block of a terminal that was retired
	SkippedLost     SkipReason = "lost"     // allocated after the backup that a standalone ledger was restored from
	SkippedDamaged  SkipReason = "damaged"  // perhaps issued by a journal entry that was destroyed
)

// NumberRecord is a row of the register.
type NumberRecord struct {
	Number   TicketNumber
	State    NumberState
	Terminal TerminalID // zero if no terminal is known to have had it
	Reason   SkipReason
}

// SequenceStatus is how far the ticket numbers have come, as far as the ledger knows.
type SequenceStatus struct {
	First            TicketNumber // the group's first
	Swept            TicketNumber // every number up to this one must be in the register
	HighestAllocated TicketNumber
	Highest          TicketNumber // in the register or on a ticket, which may be far ahead in a block
}

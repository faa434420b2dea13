package storage

import (
	"errors"
	"slices"

	"wicket/station"
)

// Rejection is a definite failure of a ledger transaction: nothing was committed.
type Rejection string

// The rejections. Their text appears in the details of conflicts.
const (
	ErrStaleFence         Rejection = "the catalog or the ledger has changed"
	ErrLockTimeout        Rejection = "rows were locked"
	ErrKeyTaken           Rejection = "the idempotency key is taken"
	ErrNumberTaken        Rejection = "the ticket number is taken"
	ErrOrderIDTaken       Rejection = "the order ID is taken"
	ErrPickupCodeTaken    Rejection = "the pickup code is taken"
	ErrSeatTaken          Rejection = "the seat is taken"
	ErrDuplicatePassenger Rejection = "the passenger already has a ticket"
	ErrVersionMismatch    Rejection = "the ticket has changed"
	ErrFareLimit          Rejection = "a fare type has reached its limit on the departure"
	ErrMalformed          Rejection = "a value does not fit the ledger"
	ErrDiskFailure        Rejection = "the disk is full or failing"
	ErrAlreadyCommitted   Rejection = "the ledger has the entry already"
	ErrSeqConflict        Rejection = "the journal's sequence is known under another ID"
	ErrTombstoned         Rejection = "a tombstone has the entry's sequence number"
)

func (r Rejection) Error() string { return string(r) }

// BatchError rejects a transaction and names the entries at fault, so that the others can be sent again at once.
type BatchError map[station.EntryID]EntryError

// EntryError is the reason that one entry of a batch cannot commit.
type EntryError struct {
	Rejection Rejection
	// CommitSeq is the writer's current one if the ledger has the entry or its tombstone, and otherwise zero.
	CommitSeq station.CommitSeq
}

func (BatchError) Error() string { return "the ledger rejected some of the entries" }

var (
	// ErrUnsent means that the request never left this terminal.
	ErrUnsent = errors.New("nothing was sent")
	// ErrInDoubt means that a transaction was sent without a response, and may still commit.
	ErrInDoubt = errors.New("outcome unknown")
)

var transientRejections = []Rejection{ErrAlreadyCommitted, ErrStaleFence, ErrLockTimeout, ErrDiskFailure}

// IsPermanentRejection reports whether the ledger would reject the same entry again.
func IsPermanentRejection(err error) bool {
	rejection, isRejection := errors.AsType[Rejection](err)
	return isRejection && !slices.Contains(transientRejections, rejection)
}

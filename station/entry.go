package station

import "math/rand/v2"

// MaxBatchSize is the most entries in one transaction.
const MaxBatchSize = 256

// EntryID is random. It tells an entry sent twice from two entries with one Seq.
type EntryID int64

// EntryKind says what an entry does. The values are stored.
type EntryKind string

// The kinds of entry.
const (
	KindSale       EntryKind = "sale"
	KindRefund     EntryKind = "refund"
	KindVoid       EntryKind = "void"
	KindExchange   EntryKind = "exchange"
	KindBoard      EntryKind = "board"
	KindUnboard    EntryKind = "unboard" // returns a boarded ticket to TicketIssued
	KindCollect    EntryKind = "collect"
	KindReserve    EntryKind = "reserve"   // makes a reservation, or gives it other seats
	KindRelease    EntryKind = "release"   // ends a reservation without a sale
	KindMove       EntryKind = "move"      // gives tickets another seat or departure
	KindCancel     EntryKind = "cancel"    // takes an idempotency key, and voids its sale if there was one
	KindRejection  EntryKind = "refusal"   // holds the key of a request that a channel rejected, until its retry
	KindUndo       EntryKind = "undo"      // voids an abandoned sale that had committed; neither counts in any total
	KindAuditEvent EntryKind = "note"      // changes no ticket: a shift's event, a reprint, a supervisor's action
	KindStock      EntryKind = "stock"     // reserves, transfers or releases numbers and seats
	KindTombstone  EntryKind = "tombstone" // holds a Seq, so that the entry in doubt can never commit

	// KindDepartureChange changes nothing. It puts a DepartureNotice into the event feed of one order.
	KindDepartureChange EntryKind = "departure"
)

// Entry is one atomic change. The journal stores it as JSON, and the ledger applies it in one
// transaction. It lists all its effects, so that no store needs a business rule.
type Entry struct {
	Metadata
	ID   EntryID   `json:"id"`
	Kind EntryKind `json:"kind"`

	Key         Digest  `json:"key,omitzero"`         // the idempotency key in its scope
	Fingerprint Digest  `json:"request,omitzero"`     // of the request that was made under Key
	Supersedes  bool    `json:"supersedes,omitempty"` // takes the key from an earlier entry
	Displaces   EntryID `json:"displaces,omitempty"`  // takes the key from this KindRejection entry only

	OrderID   OrderID        `json:"order_id,omitempty"`
	Order     *Order         `json:"order,omitempty"`   // made by this entry
	Tickets   []Ticket       `json:"tickets,omitempty"` // issued by this entry
	FromBlock bool           `json:"from_block,omitempty"`
	Changes   []TicketChange `json:"changes,omitempty"`
	Payments  []Payment      `json:"payments,omitempty"`

	Extras      []Extra `json:"extras,omitempty"`       // sold by this entry; see ListSoldExtras
	EndedExtras []Extra `json:"ended_extras,omitempty"` // in their new state
	// FareLimits are checked when the ledger decides on the entry. They are not stored, so a replay is not checked.
	FareLimits []FareLimit `json:"-"`
	// Reservation is the version of a reservation that this entry makes.
	Reservation *Reservation `json:"reservation,omitempty"`

	RemovedClaims []Claim `json:"frees,omitempty"` // removed if they still exist, before AddedClaims
	AddedClaims   []Claim `json:"takes,omitempty"`
	// Transfers are allotted seats that pass between two terminals, each with its receiver and its new lease.
	Transfers       []Claim       `json:"transfers,omitempty"`
	ReservedNumbers []NumberRange `json:"reserves,omitempty"`
	ReturnedNumbers []NumberRange `json:"returns,omitempty"`

	AuditEvent       AuditEvent `json:"note,omitzero"`
	ResolvedConflict ConflictID `json:"settles,omitempty"`
	// WriteOff skips the numbers that another terminal has reserved.
	WriteOff WriteOff `json:"writes_off,omitzero"`
	// Loss reports earlier entries of this terminal that were destroyed.
	Loss *JournalLoss `json:"loss,omitempty"`
	// Notice is set only in an entry of KindDepartureChange.
	Notice *DepartureNotice `json:"notice,omitempty"`
}

// TicketChange takes a ticket to its next version.
type TicketChange struct {
	// Ticket is the ticket afterwards. Its Version is zero when a gate that
	// is offline could not know it; any issued ticket then matches.
	Ticket   Ticket `json:"ticket"`
	Refunded Money  `json:"refunded,omitempty"` // paid back, or credited to an exchange
	Fee      Money  `json:"fee,omitempty"`
	// FeeRate and Reason explain the fee of a refund.
	FeeRate Rate         `json:"fee_rate,omitempty"`
	Reason  RefundReason `json:"reason,omitempty"`
}

// WriteOff names a terminal whose reserved numbers are skipped.
type WriteOff struct {
	Terminal TerminalID `json:"terminal"`
}

// NewEntry starts an entry.
func NewEntry(kind EntryKind, metadata Metadata) *Entry {
	return &Entry{Metadata: metadata, ID: EntryID(NewRandomID()), Kind: kind}
}

// NewRandomID returns an unguessable positive number. The generator is ChaCha8, seeded by the system.
func NewRandomID() int64 { return 1 + rand.Int64N(1<<63-2) }

// EndTicket adds the change that ends a ticket's journey, and frees its seat.
func (e *Entry) EndTicket(ticket Ticket, state TicketState, refunded, fee Money) {
	e.OrderID = ticket.Order
	e.RemovedClaims = append(e.RemovedClaims, ListTicketClaims(ticket)...)
	ticket.State = state
	e.AddChange(ticket, refunded, fee)
}

// MoveTicket adds the change that puts a ticket on another seat or departure. It keeps its number and fare.
func (e *Entry) MoveTicket(ticket Ticket, ride Ride, seat Seat) {
	e.OrderID = ticket.Order
	e.RemovedClaims = append(e.RemovedClaims, ListTicketClaims(ticket)...)
	ticket.AssignRide(ride, seat)
	e.AddedClaims = append(e.AddedClaims, ListTicketClaims(ticket)...)
	e.AddChange(ticket, 0, 0)
}

// AddChange adds the change that takes a ticket to updated, at its next version.
func (e *Entry) AddChange(updated Ticket, refunded, fee Money) {
	updated.Version++
	e.Changes = append(e.Changes, TicketChange{Ticket: updated, Refunded: refunded, Fee: fee})
}

// Numbers lists the numbers of the tickets that the entry issues.
func (e *Entry) Numbers() []TicketNumber {
	numbers := make([]TicketNumber, len(e.Tickets))
	for i, ticket := range e.Tickets {
		numbers[i] = ticket.Number
	}
	return numbers
}

// SpentResources returns what the entry removes from its terminal's reserved resources.
func (e *Entry) SpentResources() ReservedResources {
	spent := ReservedResources{Numbers: ExpandRanges(e.ReturnedNumbers...), Seats: FilterAllotted(e.RemovedClaims)}
	for _, claim := range e.Transfers {
		if claim.Holder() != e.Terminal {
			spent.Seats = append(spent.Seats, claim)
		}
	}
	if e.FromBlock {
		spent.Numbers = append(spent.Numbers, e.Numbers()...)
	}
	return spent
}

// GainedResources returns what the entry adds to its terminal's reserved resources.
func (e *Entry) GainedResources() ReservedResources {
	gained := ReservedResources{Numbers: ExpandRanges(e.ReservedNumbers...), Seats: FilterAllotted(e.AddedClaims)}
	for _, claim := range e.Transfers {
		if claim.Holder() == e.Terminal {
			gained.Seats = append(gained.Seats, claim)
		}
	}
	return gained
}

// FilterAllotted returns those of claims that are allotments.
func FilterAllotted(claims []Claim) []Claim {
	var allotted []Claim
	for _, claim := range claims {
		if claim.Kind == ClaimAllotted {
			allotted = append(allotted, claim)
		}
	}
	return allotted
}

// ReservedResources is ticket numbers and seats that the ledger reserves for one terminal.
type ReservedResources struct {
	Numbers []TicketNumber
	Seats   []Claim
}

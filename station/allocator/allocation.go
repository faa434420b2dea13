package allocator

import (
	"errors"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/seating"
	"wicket/station/storage"
)

// ErrModeChanged means that the terminal changed mode during an allocation. The caller should try again.
var ErrModeChanged = errors.New("the terminal's mode changed")

// Allocation is what one request has allocated so far. It outlives a rejected attempt, so that a
// taken seat costs no number, and a taken number no seat. It is not safe for concurrent use.
//
// Call Assign for each attempt; then Consume, Repair or Discard, according to the result; and finally Release.
type Allocation struct {
	allocator *Allocator
	startedAt time.Time
	deadline  time.Time
	// template is the claim that marks the seats while the request is in flight. Its Owner is a random token.
	template station.Claim

	rides         []*rideAllocation // one for each request of the last Assign, in the order of compareRides
	checkoutCount int               // of the inventory's checkouts that Release must finish

	numbers      []station.TicketNumber
	areFromBlock bool // numbers came, or will come, from the inventory

	orderSequence uint32 // from the cache; if zero, the order ID is derived from the first number
	// skipOrderSequence is set once the ledger has rejected an order ID from the cache.
	skipOrderSequence bool

	pool      station.CodePool // zero until poolIndex is allocated
	poolIndex int
}

// Begin starts the allocation of a sale. None of its retry loops continues after deadline.
func (a *Allocator) Begin(deadline time.Time) *Allocation {
	return a.begin(station.Claim{Kind: station.ClaimSelling, Owner: station.NewRandomID()}, deadline)
}

func (a *Allocator) begin(template station.Claim, deadline time.Time) *Allocation {
	return &Allocation{allocator: a, startedAt: time.Now(), deadline: deadline, template: template}
}

// Assign gives entry the seats of all requests, and only then its numbers, order ID and pickup code.
// It reuses what earlier attempts allocated. Each request is for another departure, and none means that entry
// takes no seats, or is a reissue and keeps its own.
// After an error, Release returns the seats of the requests that were met.
func (a *Allocation) Assign(entry *station.Entry, requests []*seating.Request, mode station.Mode) error {
	if len(requests) == 0 && !entry.IsReissue() {
		return nil
	}
	a.setRequests(requests, mode)
	a.releaseUnusableNumbers(mode)
	if len(requests) > 0 {
		if err := a.allocateRides(entry, mode); err != nil {
			return err
		}
	}
	if err := a.allocateNumbers(entry, mode); err != nil {
		return err
	}
	return a.writeTo(entry)
}

// releaseUnusableNumbers releases the numbers of an earlier attempt, if mode takes them from another source.
func (a *Allocation) releaseUnusableNumbers(mode station.Mode) {
	needsBlock := mode == station.ModeOffline || mode == station.ModeNoRedis
	if a.areFromBlock != needsBlock {
		a.releaseNumbers()
		a.areFromBlock = needsBlock
		a.orderSequence = 0 // Only the ledger can detect that the cache repeated one, and it may be unreachable.
	}
}

// writeTo copies the allocation into entry.
func (a *Allocation) writeTo(entry *station.Entry) error {
	if entry.Kind == station.KindReserve {
		a.writeReservation(entry)
		return nil
	}
	slices.Sort(a.numbers)
	if entry.Order != nil {
		if err := a.writeOrder(entry); err != nil {
			return err
		}
	}
	a.writeSeats(entry, entry.Tickets)
	for i := range entry.Tickets {
		entry.Tickets[i].Number = a.numbers[i]
		entry.Tickets[i].Order = entry.OrderID
	}
	entry.FromBlock = a.areFromBlock
	entry.AddedClaims = station.ListTicketClaims(entry.Tickets...)
	return nil
}

// writeSeats gives tickets their seats, and makes entry remove the claims that those replace.
func (a *Allocation) writeSeats(entry *station.Entry, tickets []station.Ticket) {
	for _, ride := range a.rides {
		ride.request.AssignSeats(ride.selectTickets(tickets), slices.Compact(station.ListSeats(ride.seats)))
		entry.RemovedClaims = append(entry.RemovedClaims, ride.listDisplacedClaims()...)
	}
}

func (a *Allocation) writeOrder(entry *station.Entry) (err error) {
	order := entry.Order
	order.ID = station.NewOrderIDFromTicket(entry.At, a.numbers[0])
	if a.orderSequence != 0 && a.orderSequence < station.LocalSequenceStart {
		order.ID = station.NewOrderID(entry.At, a.orderSequence)
	}
	entry.OrderID = order.ID
	if order.Pickup.Pool != 0 {
		order.Pickup, err = a.pool.NewPickup(a.allocator.client.Catalog().Group.Secret, a.poolIndex)
	}
	return err
}

// Repair removes the cause of the ledger's rejection, and returns nil if another attempt may succeed.
// It returns any other cause unchanged, or as an error for the user.
func (a *Allocation) Repair(cause error) error {
	rejection, _ := errors.AsType[storage.Rejection](cause)
	switch rejection {
	case storage.ErrStaleFence, storage.ErrTombstoned, storage.ErrVersionMismatch, storage.ErrSeqConflict:
		return nil // The next attempt builds a new entry from current data.
	case storage.ErrSeatTaken:
		if len(a.rides) == 0 { // A reissue cannot choose another seat.
			return station.Errorf(station.CodeWrongState, "another ticket has this seat; exchange the ticket instead")
		}
		return a.repairRides()
	case storage.ErrNumberTaken:
		return a.repairNumbers()
	case storage.ErrOrderIDTaken:
		a.orderSequence = 0
		a.skipOrderSequence = true
		return nil
	case storage.ErrPickupCodeTaken:
		pool := a.pool
		a.pool = 0
		return a.allocator.repairCursor(pool)
	case storage.ErrDuplicatePassenger:
		return station.Errorf(station.CodeDuplicatePassenger,
			"one of these IDs already has a ticket on this departure; check the IDs")
	case storage.ErrMalformed:
		return station.Errorf(station.CodeInvalid,
			"a value is too long for the ledger; shorten the names and try again")
	case storage.ErrDiskFailure:
		return station.NewDiskError(cause)
	default:
		return cause
	}
}

// Consume marks the allocation as used by entry, which was recorded in mode, and updates both seat caches.
func (a *Allocation) Consume(entry *station.Entry, mode station.Mode) {
	if entry.Kind == station.KindReserve && mode == station.ModeOnline {
		a.mirrorReservation(entry)
	}
	for _, ride := range a.rides {
		ride.consumeSeats(entry)
	}
	a.numbers = nil
	var keptClaims []station.Claim
	if entry.IsReissue() {
		keptClaims = entry.AddedClaims
	} else {
		a.allocator.seatCache.removeClaims(entry.RemovedClaims)
	}
	if mode == station.ModeOnline {
		a.allocator.client.MirrorClaims(listFreedClaims(entry), keptClaims)
	}
}

// listFreedClaims returns the claims that entry removes, except allotments that its tickets replace.
// Those stay in the shared cache, where they keep the seats taken and save the sale a round trip.
func listFreedClaims(entry *station.Entry) []station.Claim {
	return slices.DeleteFunc(slices.Clone(entry.RemovedClaims), func(claim station.Claim) bool {
		return claim.Kind == station.ClaimAllotted && len(entry.Tickets) > 0
	})
}

// Discard forgets the allocation without releasing it, because an entry in doubt may have used it.
// The commit pipeline returns it to the inventory if the entry turns out not to have committed.
func (a *Allocation) Discard() {
	for _, ride := range a.rides {
		ride.discardSeats()
	}
	a.numbers = nil
	a.orderSequence = 0
	a.pool = 0
}

// Release returns whatever was allocated and not consumed or discarded.
func (a *Allocation) Release() {
	for _, ride := range a.rides {
		ride.releaseSeats()
	}
	a.releaseNumbers()
	for range a.checkoutCount {
		a.allocator.inventory.FinishCheckout()
	}
	a.checkoutCount = 0
}

func (a *Allocation) isPastDeadline() bool { return time.Now().After(a.deadline) }

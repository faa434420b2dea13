package station

import (
	"errors"
	"math/rand/v2"
	"slices"
)

// Lease identifies one holder's right to an allotted seat. It is a grant ID, which the ledger's grant draws at random,
// and a hop, which counts the transfers between terminals since. The hop is in the low bits, so a grant's leases
// are consecutive numbers in the order of their holders.
//
// The zero value is no lease. Such a seat is known to the ledger only by its owner, and cannot be transferred.
type Lease int64

const (
	hopBits   = 16
	grantBits = 46
	maxHop    = 1<<hopBits - 1
)

// NewLease returns hop 0 of a new grant.
func NewLease() Lease { return (1 + rand.N[Lease](1<<grantBits-1)) << hopBits }

// Grant returns hop 0 of the lease's grant.
func (l Lease) Grant() Lease { return l &^ maxHop }

// IsTransferable reports whether the lease has a next hop.
func (l Lease) IsTransferable() bool { return l != 0 && l&maxHop != maxHop }

// NextHop returns the lease that the receiver of a transfer gets. l must be transferable.
func (l Lease) NextHop() Lease { return l + 1 }

// Matches reports whether removing c ends the claim stored, which is on the same seat. A lease also matches the
// earlier hops of its grant, because the ledger may not have the transfers yet. Legs are not compared.
func (c Claim) Matches(stored Claim) bool {
	if c.Lease == 0 {
		return stored.Kind == c.Kind && stored.Owner == c.Owner && stored.Lease == 0
	}
	return stored.Lease.Grant() == c.Lease.Grant() && stored.Lease <= c.Lease
}

// Holder returns the terminal that has the allotment c.
func (c Claim) Holder() TerminalID { return TerminalID(c.Owner) }

// Overlaps reports whether c and other share a leg of one seat.
func (c Claim) Overlaps(other Claim) bool {
	return c.Departure == other.Departure && c.Seat == other.Seat && c.Legs.Overlaps(other.Legs)
}

// CanUseAllotmentOf reports whether seats that are allotted from the stop stationID on can cover the ride.
func (r Ride) CanUseAllotmentOf(stationID StopID) bool {
	return slices.ContainsFunc(r.Calls[:r.Legs.From+1], func(call Call) bool { return call.Stop == stationID })
}

// strandedError is a failure with CodeSeatsUnreachable that reclaiming the seats of one terminal would remove.
type strandedError struct {
	error
	holderName string
}

func (e strandedError) Unwrap() error { return e.error }

// NewStrandedError returns the error for a sale on trip whose seats are with the terminal called holderName.
func NewStrandedError(trip, holderName string) error {
	err := Errorf(CodeSeatsUnreachable, "the last seats on %s are with %s, which is off or cut off; "+
		"start it, or ask a supervisor to reclaim its seats", trip, holderName)
	return strandedError{error: err, holderName: holderName}
}

// FindStrandedHolder returns the name of the terminal that an error from NewStrandedError is about.
func FindStrandedHolder(err error) (name string, isStranded bool) {
	stranded, isStranded := errors.AsType[strandedError](err)
	return stranded.holderName, isStranded
}

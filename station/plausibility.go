package station

// implausibleFactor is the ratio to a reference amount from which an amount needs confirmation. An extra or missing
// digit changes an amount about tenfold, and a promotion or a holiday surcharge far less.
const implausibleFactor = 5

// Confirm returns the actor for the retry of a supervisor's change that failed with NeedsApproval, once the
// supervisor has accepted the consequence in that error. The log then names the operator as the approver.
func (a Actor) Confirm() Actor {
	a.Approver = a.Operator
	return a
}

// isPlausible reports whether amount and reference differ by less than implausibleFactor.
func isPlausible(amount, reference Money) bool {
	return amount/implausibleFactor < reference && reference/implausibleFactor < amount
}

// maxPlausibleSeats is the seat count up to which a bus needs no confirmation, however small the one it replaces.
const maxPlausibleSeats = 100

// checkSeatsPlausible returns NeedsApproval if seats is probably mistyped and would oversell the bus, unless by has
// confirmed it. A previousSeats of zero is an unreserved service, which is no reference.
func checkSeatsPlausible(by Actor, seats, previousSeats int) error {
	if by.Approver != "" || seats <= maxPlausibleSeats || previousSeats == 0 || seats < previousSeats*implausibleFactor {
		return nil
	}
	return Errorf(NeedsApproval, "the bus would have %d seats on sale, instead of %d; check the number",
		seats, previousSeats)
}

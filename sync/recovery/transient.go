package recovery

import (
	"slices"

	"wicket/station"
	"wicket/station/stock"
	"wicket/station/storage"
)

// A transient claim was both added and removed during the period that the ledger lost. The terminals' clocks
// cannot order it against other claims on its seat, so a recovery leaves it out and it can block none of them.

// dropEndedLeases removes from the grants among attempts the legs that any terminal's entry sold or released.
func dropEndedLeases(attempts []*storage.Attempt) {
	getKey := func(claim station.Claim, leg int) station.Claim {
		key := restrictToLeg(claim, leg)
		key.Owner = 0
		key.Lease = claim.Lease.Grant()
		return key
	}
	isEnded := map[station.Claim]bool{}
	for _, attempt := range attempts {
		for _, claim := range attempt.RemovedClaims {
			for leg := claim.Legs.From; leg < claim.Legs.To && claim.Lease != 0; leg++ {
				isEnded[getKey(claim, leg)] = true
			}
		}
	}
	for _, attempt := range attempts {
		var retained []station.Claim
		for _, claim := range attempt.AddedClaims {
			retained = append(
				retained,
				stock.FilterLegs(claim, func(leg int) bool { return !isEnded[getKey(claim, leg)] })...)
		}
		attempt.AddedClaims = retained
	}
}

// splitTransfers separates the transfers of seats from the other attempts. A transfer changes nothing
// until its grant is in the ledger, and clocks cannot order the two, so the merge applies transfers last.
func splitTransfers(attempts []*storage.Attempt) (others, transfers []*storage.Attempt) {
	for _, attempt := range attempts {
		if len(attempt.Transfers) > 0 {
			transfers = append(transfers, attempt)
		} else {
			others = append(others, attempt)
		}
	}
	return others, transfers
}

// dropTransientAllotments removes from one journal's allotments the legs that its later entries sold or released.
// It also covers those without a lease, which never leave their terminal.
func dropTransientAllotments(journal []storage.Replay) {
	isRemovedLater := map[station.Claim]bool{} // each key covers one leg
	for _, replay := range slices.Backward(journal) {
		var retained []station.Claim
		for _, claim := range replay.AddedClaims {
			retained = append(retained, stock.FilterLegs(claim, func(leg int) bool {
				key := restrictToLeg(claim, leg)
				isTransient := isRemovedLater[key]
				delete(isRemovedLater, key)
				return !isTransient
			})...)
		}
		replay.AddedClaims = retained
		for _, claim := range station.FilterAllotted(replay.RemovedClaims) {
			for leg := claim.Legs.From; leg < claim.Legs.To; leg++ {
				isRemovedLater[restrictToLeg(claim, leg)] = true
			}
		}
	}
}

func restrictToLeg(claim station.Claim, leg int) station.Claim {
	claim.Legs = station.Legs{From: leg, To: leg + 1}
	return claim
}

// dropTransientSeats removes from attempts the claims that a later version of their ticket, in removers, removes.
// The tickets keep their seat numbers.
func dropTransientSeats(attempts, removers []*storage.Attempt) {
	removalVersions := map[station.Claim]int{}
	for _, remover := range removers {
		for _, claim := range remover.RemovedClaims {
			removalVersions[claim] = max(removalVersions[claim], findNewVersion(remover.Entry, claim))
		}
	}
	for _, attempt := range attempts {
		attempt.AddedClaims = slices.DeleteFunc(attempt.AddedClaims, func(claim station.Claim) bool {
			return removalVersions[claim] > findNewVersion(attempt.Entry, claim)
		})
	}
}

// findNewVersion returns the version that entry gives to the ticket or reservation of claim,
// or zero if it does not change it.
func findNewVersion(entry *station.Entry, claim station.Claim) int {
	if claim.Kind == station.ClaimReserved && entry.Reservation != nil && claim.Owner == int64(entry.Reservation.ID) {
		return entry.Reservation.Version
	}
	for _, change := range entry.Changes {
		if claim.Kind == station.ClaimSold && claim.Owner == int64(change.Ticket.Number) {
			return change.Ticket.Version
		}
	}
	return 0
}

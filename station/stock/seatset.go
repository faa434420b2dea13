package stock

import (
	"maps"
	"slices"

	"wicket/station"
)

// SeatSet has allotted claims on one departure. A seat's claims do not overlap, and are ordered by leg.
type SeatSet map[station.Seat][]station.Claim

// NewSeatSet returns the set of claims, which are all on one departure.
func NewSeatSet(claims []station.Claim) SeatSet {
	set := SeatSet{}
	for _, claim := range claims {
		set.Add(claim)
	}
	return set
}

// Add puts claim into the set, in place of any other on its legs. It joins adjacent legs of one lease.
func (s SeatSet) Add(claim station.Claim) {
	s.Remove(claim)
	claims := append(s[claim.Seat], claim)
	slices.SortFunc(claims, func(a, b station.Claim) int { return a.Legs.From - b.Legs.From })
	joined := claims[:1]
	for _, next := range claims[1:] {
		last := &joined[len(joined)-1]
		if last.Legs.To == next.Legs.From && last.Lease == next.Lease && last.Owner == next.Owner {
			last.Legs.To = next.Legs.To
		} else {
			joined = append(joined, next)
		}
	}
	s[claim.Seat] = joined
}

// Remove takes the legs of claim out of the set, whatever their lease.
func (s SeatSet) Remove(claim station.Claim) {
	isOutside := func(leg int) bool { return leg < claim.Legs.From || leg >= claim.Legs.To }
	var retained []station.Claim
	for _, existing := range s[claim.Seat] {
		retained = append(retained, FilterLegs(existing, isOutside)...)
	}
	s[claim.Seat] = retained
	if len(retained) == 0 {
		delete(s, claim.Seat)
	}
}

// Covers reports whether the claims on seat together have all of legs.
func (s SeatSet) Covers(seat station.Seat, legs station.Legs) bool {
	nextLeg := legs.From
	for _, claim := range s[seat] {
		if claim.Legs.From <= nextLeg {
			nextLeg = max(nextLeg, claim.Legs.To)
		}
	}
	return nextLeg >= legs.To
}

// ListOverlaps returns the parts of the claims on seat that lie within legs.
func (s SeatSet) ListOverlaps(seat station.Seat, legs station.Legs) []station.Claim {
	var overlaps []station.Claim
	for _, claim := range s[seat] {
		if claim.Legs.Overlaps(legs) {
			claim.Legs = station.Legs{From: max(claim.Legs.From, legs.From), To: min(claim.Legs.To, legs.To)}
			overlaps = append(overlaps, claim)
		}
	}
	return overlaps
}

// ListClaims returns the set's claims, ordered by seat.
func (s SeatSet) ListClaims() []station.Claim {
	var claims []station.Claim
	for _, seat := range slices.Sorted(maps.Keys(s)) {
		claims = append(claims, s[seat]...)
	}
	return claims
}

// FilterLegs returns a copy of claim for each run of its legs for which keep is true.
func FilterLegs(claim station.Claim, keep func(leg int) bool) []station.Claim {
	var claims []station.Claim
	for leg := claim.Legs.From; leg < claim.Legs.To; leg++ {
		switch {
		case !keep(leg):
		case len(claims) > 0 && claims[len(claims)-1].Legs.To == leg:
			claims[len(claims)-1].Legs.To++
		default:
			run := claim
			run.Legs = station.Legs{From: leg, To: leg + 1}
			claims = append(claims, run)
		}
	}
	return claims
}

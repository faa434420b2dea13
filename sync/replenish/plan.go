package replenish

import (
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/seating"
	"wicket/station/stock"
)

// allotmentPlanner computes one terminal's plans. It does no I/O.
type allotmentPlanner struct {
	catalog  *catalog.Catalog
	terminal station.Terminal
	// participants are the running terminals of the station, including this one, in an order that all agree on.
	participants []station.TerminalID
	now          time.Time
	// isStopping means that the terminal sells no more, so that no sale competes with its plans.
	isStopping bool
	// onlyReleases leaves a shortage as it is.
	onlyReleases bool
}

// target is what a terminal should have on one departure.
type target struct {
	ride    station.Ride // from the terminal's station to the last stop
	horizon horizon
	demand  stationDemand
	inputs  planInputs
}

// allotmentPlan says how a terminal's seats on one departure should change.
type allotmentPlan struct {
	departure station.DepartureID
	lost      []station.Claim // in the inventory, but not in the ledger
	orphaned  []station.Claim // the terminal's in the ledger, but not in the inventory
	excess    []station.Claim
	grants    []station.Claim // open seats to take
	expired   []station.Claim // the ledger's holds and reservations that have ended, and are in the way of grants
	fetches   []station.Claim // peers' seats beyond their share
	isShort   bool            // the terminal had less than its share, and may still have after the plan
}

func (p *allotmentPlan) isLost(claim station.Claim) bool { return slices.Contains(p.lost, claim) }

// buildPlan compares owned, which is the inventory's claims on the departure, with the ledger's seatMap.
func (p allotmentPlanner) buildPlan(target target, seatMap *seating.SeatMap, owned []station.Claim) *allotmentPlan {
	ride := target.ride
	plan := &allotmentPlan{departure: ride.ID}
	var usable []station.Claim
	for _, claim := range owned {
		isInLedger := slices.ContainsFunc(seatMap.ClaimsOn(claim.Seat), func(stored station.Claim) bool {
			return claim.Matches(stored) && stored.Legs.Covers(claim.Legs)
		})
		switch {
		case !isInLedger:
			plan.lost = append(plan.lost, claim)
		case claim.Legs != ride.Legs || !ride.HasSeat(claim.Seat) || !claim.Lease.IsTransferable():
			plan.excess = append(plan.excess, claim) // Usually the remaining legs of a seat that was sold.
		default:
			usable = append(usable, claim)
		}
	}
	plan.orphaned = listOrphans(p.terminal.ID, seatMap.AllClaims(), owned)
	p.balanceRange(plan, target, p.classifyRange(ride, seatMap, usable, 1, ride.Seats))
	childPlaces := p.catalog.Rules.ChildPlaces(ride.Departure)
	p.balanceRange(plan, target, p.classifyRange(ride, seatMap, usable, station.MaxSeats+1, childPlaces))
	lease := station.NewLease()
	for i := range plan.grants {
		plan.grants[i].Lease = lease
		for _, claim := range seatMap.ClaimsOn(plan.grants[i].Seat) {
			if claim.IsExpired(p.now) && !claim.InRedis {
				plan.expired = append(plan.expired, claim)
			}
		}
	}
	return plan
}

// listOrphans returns the legs that stored, the ledger's claims, shows as terminal's, and that owned lacks.
func listOrphans(terminal station.TerminalID, stored, owned []station.Claim) []station.Claim {
	var orphans []station.Claim
	for _, claim := range station.FilterAllotted(stored) {
		if claim.Holder() != terminal {
			continue
		}
		orphans = append(orphans, stock.FilterLegs(claim, func(leg int) bool {
			oneLeg := claim
			oneLeg.Legs = station.Legs{From: leg, To: leg + 1}
			return !slices.ContainsFunc(owned, oneLeg.Overlaps)
		})...)
	}
	return orphans
}

// rangeState sorts the unsold seats of one range, which is the seats or the children's places. Lists go back to front.
// The seats of the station's terminals that are not running are left out, as if they were sold.
type rangeState struct {
	open        []station.Seat
	byHolder    map[station.TerminalID][]station.Claim // the participants' claims that cover the ride
	localCount  int                                    // of the seats that participants have legs of
	remoteCount int                                    // of the seats that only other stations have legs of
	laterCount  int                                    // of those, the ones that begin at a later station
}

func (s rangeState) countAvailable() int { return len(s.open) + s.localCount + s.remoteCount }

// classifyRange classifies the count seats from first on. usable is the terminal's own claims that cover ride.
func (p allotmentPlanner) classifyRange(
	ride station.Ride, seatMap *seating.SeatMap, usable []station.Claim, first station.Seat, count int,
) rangeState {
	result := rangeState{byHolder: map[station.TerminalID][]station.Claim{}}
	own := stock.NewSeatSet(usable)
	isOnSale := func(claim *station.Claim) bool { return claim.Kind == station.ClaimAllotted || claim.IsExpired(p.now) }
	for seat := first + station.Seat(count) - 1; seat >= first; seat-- {
		if !ride.HasSeat(seat) || !seatMap.IsFree(seat, ride.Legs, isOnSale) {
			continue
		}
		claims := seatMap.ListAllotmentsOn([]station.Seat{seat}, ride.Legs)
		if len(own[seat]) > 0 {
			claims = own[seat] // The ledger may not have the transfer yet.
		}
		switch {
		case len(claims) == 0:
			result.open = append(result.open, seat)
		case slices.Contains(p.participants, claims[0].Holder()):
			result.localCount++
			holder := claims[0].Holder()
			if claims[0].Legs == ride.Legs && (holder != p.terminal.ID || len(own[seat]) > 0) {
				result.byHolder[holder] = append(result.byHolder[holder], claims[0])
			}
		case p.catalog.Terminal(claims[0].Holder()).Station != p.terminal.Station:
			result.remoteCount++
			if claims[0].Legs.From > ride.Legs.From {
				result.laterCount++
			}
		}
	}
	return result
}

// computeQuotas returns how many of availableCount seats all stations may have, how many this one should have,
// and how many the later stations on the way should have.
func (p allotmentPlanner) computeQuotas(target target, availableCount int) (total, local, later int) {
	rules := p.catalog.Rules
	total = availableCount * rules.AllotPercent / 100
	quota := 0
	switch target.horizon {
	case horizonNear:
		quota = total
	case horizonAdvance:
		quota = min(total, computePercent(availableCount, rules.AdvanceAllotPercent))
	case horizonStandby:
		quota = min(total, computePercent(availableCount, rules.StandbyPercent))
	}
	local, later = target.demand.divide(quota, p.terminal.Station)
	if target.horizon != horizonNear {
		local = max(local, min(quota, minAdvanceSeats, total/(2*max(1, len(target.demand)))))
	}
	return total, local, later
}

// computeShares divides the station's quota among terminals, which are the participants in the departure's order.
func computeShares(horizon horizon, quota int, terminals []station.TerminalID, current rangeState) []int {
	shares := make([]int, len(terminals))
	if horizon == horizonNear {
		for i := range shares {
			shares[i] = (quota + len(terminals) - 1 - i) / len(terminals)
		}
		return shares
	}
	// The others keep what they were handed, and the first terminal takes the rest.
	for i := 1; i < len(shares); i++ {
		shares[i] = min(quota, len(current.byHolder[terminals[i]]))
		quota -= shares[i]
	}
	shares[0] = quota
	return shares
}

// balanceRange plans the terminal's share of one range. Allotments lie at the back of the bus, later stations' first.
// Each terminal skips the open seats that those before it lack, so terminals that start together do not collide.
func (p allotmentPlanner) balanceRange(plan *allotmentPlan, target target, current rangeState) {
	total, local, later := p.computeQuotas(target, current.countAvailable())
	terminals := rotateTerminals(p.participants, plan.departure)
	shares := computeShares(target.horizon, local, terminals, current)
	ownIndex := slices.Index(terminals, p.terminal.ID)
	own := current.byHolder[p.terminal.ID]
	shortage := shares[ownIndex] - len(own)
	if shortage <= 0 {
		plan.excess = append(plan.excess, own[shares[ownIndex]:]...)
		return
	}
	if p.onlyReleases {
		return
	}
	plan.isShort = true

	grantableCount := min(local-current.localCount, total-current.localCount-current.remoteCount, len(current.open))
	grantableCount = max(0, grantableCount) // More than the quota is allotted on an extra bus that was added offline.
	skippedCount := max(0, min(later-current.laterCount, len(current.open)-grantableCount))
	supply := p.listSupply(target.ride, current.open[skippedCount:][:grantableCount])
	for i, terminal := range terminals {
		claims := current.byHolder[terminal]
		supply = append(supply, claims[min(len(claims), shares[i]):]...)
	}
	for i, terminal := range terminals[:ownIndex] {
		supply = supply[min(len(supply), max(0, shares[i]-len(current.byHolder[terminal]))):]
	}
	for _, claim := range supply[:min(len(supply), shortage)] {
		if claim.Holder() == p.terminal.ID {
			plan.grants = append(plan.grants, claim)
		} else {
			plan.fetches = append(plan.fetches, claim)
		}
	}
}

// listSupply returns the terminal's claim, without a lease, on each of seats.
func (p allotmentPlanner) listSupply(ride station.Ride, seats []station.Seat) []station.Claim {
	request := seating.Request{Ride: ride}
	return request.BuildClaims(station.Claim{Kind: station.ClaimAllotted, Owner: int64(p.terminal.ID)}, seats)
}

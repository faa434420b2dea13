package stock

import (
	"maps"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/seating"
)

// Departures returns the departures on which the inventory has seats, ascending.
func (i *Inventory) Departures() []station.DepartureID {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.Sorted(maps.Keys(i.seats))
}

// HasDeparture reports whether the inventory has seats on departure.
func (i *Inventory) HasDeparture(departure station.DepartureID) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.seats[departure] != nil
}

// Seats returns the allotment on departure, ordered by seat.
func (i *Inventory) Seats(departure station.DepartureID) []station.Claim {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.seats[departure].ListClaims()
}

// CountSeatsByDate returns how many seats the inventory has on each service date. Children's places are not counted.
func (i *Inventory) CountSeatsByDate() map[station.Date]int {
	i.mu.Lock()
	defer i.mu.Unlock()
	return maps.Clone(i.seatCounts)
}

// ListUnheld returns the allotment on departure, without the legs that are held at the time now.
// The hold with the token confirmedHold does not count.
func (i *Inventory) ListUnheld(departure station.DepartureID, now time.Time, confirmedHold int64) []station.Claim {
	i.mu.Lock()
	defer i.mu.Unlock()
	return filterUnheld(i.seats[departure].ListClaims(), i.buildHoldMap(departure, now), confirmedHold)
}

// RemoveSeats removes and returns the claims on departure that match, except seats that are held at the time now.
// now may be in the future, to remove held seats too. Only the holds on removed seats end.
func (i *Inventory) RemoveSeats(
	departure station.DepartureID, now time.Time, match func(station.Claim) bool,
) []station.Claim {
	i.mu.Lock()
	defer i.mu.Unlock()
	holds := i.buildHoldMap(departure, now)
	removed := slices.DeleteFunc(i.seats[departure].ListClaims(), func(claim station.Claim) bool {
		return len(holds.ClaimsOn(claim.Seat)) > 0 || !match(claim)
	})
	for _, claim := range removed {
		i.updateSeats(claim, SeatSet.Remove)
	}
	isRemoved := func(held station.Claim) bool { return slices.ContainsFunc(removed, held.Overlaps) }
	maps.DeleteFunc(i.holds, func(_ int64, held []station.Claim) bool { return slices.ContainsFunc(held, isRemoved) })
	return removed
}

// TakeSeats serves request from the allotment, or returns nil if it cannot. It ends the hold that request confirms.
//
// If template is a hold, the seats stay in the inventory under that hold. Otherwise they are
// removed, and the caller must call FinishCheckout once the sale is journaled or has failed.
// A seat whose legs have different leases then has several claims.
func (i *Inventory) TakeSeats(request *seating.Request, template station.Claim, now time.Time) []station.Claim {
	i.mu.Lock()
	defer i.mu.Unlock()
	maps.DeleteFunc(i.holds, func(_ int64, claims []station.Claim) bool { return claims[0].IsExpired(now) })
	ride := request.Ride
	owned := i.seats[ride.ID]
	holds := i.buildHoldMap(ride.ID, now)
	canDisplace := func(claim *station.Claim) bool { return request.CanDisplace(claim, now) }
	seats := request.ChooseSeats(func(seat station.Seat) bool {
		return owned.Covers(seat, ride.Legs) && holds.IsFree(seat, ride.Legs, canDisplace)
	})
	if seats == nil {
		return nil
	}
	delete(i.holds, request.ConfirmedHold)
	if template.Kind == station.ClaimHeld {
		i.holds[template.Owner] = request.BuildClaims(template, seats)
		return i.holds[template.Owner]
	}
	var claims []station.Claim
	for _, seat := range seats {
		claims = append(claims, owned.ListOverlaps(seat, ride.Legs)...)
	}
	for _, claim := range claims {
		i.updateSeats(claim, SeatSet.Remove)
	}
	i.startedCheckouts++
	return claims
}

// SeatStates returns the seat map of an offline terminal, whose peers offer the claims in offered.
// Every seat outside those and the allotment is stranded.
func (i *Inventory) SeatStates(ride station.Ride, now time.Time, offered SeatSet) []seating.SeatState {
	i.mu.Lock()
	defer i.mu.Unlock()
	states := i.buildHoldMap(ride.ID, now).States(ride, now, nil)
	for index, state := range states {
		seat := station.Seat(index + 1)
		if state == seating.SeatFree && !i.seats[ride.ID].Covers(seat, ride.Legs) && !offered.Covers(seat, ride.Legs) {
			states[index] = seating.SeatStranded
		}
	}
	return states
}

// updateSeats applies change to the set of claim's departure, and updates the counts. The caller holds i.mu.
func (i *Inventory) updateSeats(claim station.Claim, change func(SeatSet, station.Claim)) {
	set := i.seats[claim.Departure]
	if set == nil {
		set = SeatSet{}
		i.seats[claim.Departure] = set
	}
	previousCount := len(set)
	change(set, claim)
	date := claim.Departure.Date()
	if !claim.Seat.IsChildPlace() {
		i.seatCounts[date] += len(set) - previousCount
	}
	if i.seatCounts[date] == 0 {
		delete(i.seatCounts, date)
	}
	if len(set) == 0 {
		delete(i.seats, claim.Departure)
	}
}

// BeginCheckout starts a checkout for a change to the seats other than TakeSeats.
func (i *Inventory) BeginCheckout() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.startedCheckouts++
}

// FinishCheckout ends one checkout.
func (i *Inventory) FinishCheckout() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.finishedCheckouts++
}

// CountCheckouts returns how many checkouts have ever started, and whether any is in flight.
func (i *Inventory) CountCheckouts() (startedCount int, isAnyInFlight bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.startedCheckouts, i.startedCheckouts != i.finishedCheckouts
}

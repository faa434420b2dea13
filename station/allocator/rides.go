package allocator

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/seating"
)

// rideAllocation is the part of an Allocation that has the seats on one departure.
type rideAllocation struct {
	*Allocation
	request        *seating.Request
	seats          []station.Claim // nil, or all that request needs
	areSeatsLocal  bool            // seats came from the inventory
	collisionCount int             // how often the ledger has rejected the seats
	recall         recallState
}

// setRequests replaces the requests of an earlier attempt, and releases the seats that no longer meet them in mode.
func (a *Allocation) setRequests(requests []*seating.Request, mode station.Mode) {
	previous := a.rides
	a.rides = make([]*rideAllocation, len(requests))
	for i, request := range requests {
		ride := &rideAllocation{Allocation: a, request: request}
		isSameDeparture := func(other *rideAllocation) bool { return other.request.Ride.ID == request.Ride.ID }
		if index := slices.IndexFunc(previous, isSameDeparture); index >= 0 {
			ride = previous[index]
			previous = slices.Delete(previous, index, index+1)
			ride.replaceRequest(request, mode)
		}
		a.rides[i] = ride
	}
	for _, unused := range previous {
		unused.releaseSeats()
	}
	slices.SortFunc(a.rides, compareRides)
}

// compareRides orders rides by departure, so that two orders never wait for each other's seats.
// Rides with a hold come last, so that a ride that is sold out does not end another ride's hold.
func compareRides(a, b *rideAllocation) int {
	byHold := cmp.Compare(min(a.request.ConfirmedHold, 1), min(b.request.ConfirmedHold, 1))
	return cmp.Or(byHold, cmp.Compare(a.request.Ride.ID, b.request.Ride.ID))
}

// selectTickets returns the subslice of tickets that is on the ride's departure. Those tickets must be adjacent.
func (a *rideAllocation) selectTickets(tickets []station.Ticket) []station.Ticket {
	isOnRide := func(ticket station.Ticket) bool { return ticket.Departure == a.request.Ride.ID }
	first := max(0, slices.IndexFunc(tickets, isOnRide))
	end := first
	for end < len(tickets) && isOnRide(tickets[end]) {
		end++
	}
	return tickets[first:end]
}

// replaceRequest releases the seats if the mode or the departure has changed since they were allocated.
func (a *rideAllocation) replaceRequest(request *seating.Request, mode station.Mode) {
	isMissing := func(claim station.Claim) bool { return !request.Ride.HasSeat(claim.Seat) }
	hasRideChanged := a.request.Ride.Legs != request.Ride.Legs || slices.ContainsFunc(a.seats, isMissing)
	hasCountChanged := a.request.SeatCount != request.SeatCount || a.request.ChildCount != request.ChildCount
	if hasRideChanged || hasCountChanged || mode == station.ModeOffline && !a.areSeatsLocal {
		a.releaseSeats()
	}
	a.request = request
	if a.collisionCount > 1 {
		request.StartOffset = rand.N(station.MaxSeats)
	}
}

// allocateRides allocates the seats of every ride. Only the last ride's round trip also draws entry's numbers,
// so an order that cannot be seated draws none.
func (a *Allocation) allocateRides(entry *station.Entry, mode station.Mode) error {
	last := len(a.rides) - 1
	for _, ride := range a.rides[:last] {
		if err := ride.allocateSeats(nil, mode); err != nil {
			return err
		}
	}
	return a.rides[last].allocateSeats(entry, mode)
}

// repairRides drops seats after the ledger has rejected one without naming it. Seats from the inventory are
// the less likely cause, so they are retained until the other rides' seats have been replaced once.
func (a *Allocation) repairRides() error {
	retainsLocalSeats := slices.ContainsFunc(a.rides, func(ride *rideAllocation) bool {
		return ride.seats != nil && !ride.areSeatsLocal && ride.collisionCount == 0
	})
	var failures []error
	for _, ride := range a.rides {
		if !ride.areSeatsLocal || !retainsLocalSeats {
			failures = append(failures, ride.repairSeats())
		}
	}
	return errors.Join(failures...)
}

// consumeSeats records in the seat cache that entry has the ride's seats.
func (a *rideAllocation) consumeSeats(entry *station.Entry) {
	if !a.request.IsEmpty() {
		isElsewhere := func(claim station.Claim) bool { return claim.Departure != a.request.Ride.ID }
		claims := slices.DeleteFunc(slices.Clone(entry.AddedClaims), isElsewhere)
		a.cachedSeats().setLocalClaims(a.template.Owner, claims, time.Now())
		a.allocator.forgetHold(a.request)
	}
	a.seats = nil
}

// discardSeats forgets the seats without releasing them.
func (a *rideAllocation) discardSeats() {
	if a.seats != nil {
		a.cachedSeats().clearLocalClaims(a.template.Owner)
	}
	a.seats = nil
	a.areSeatsLocal = false
}

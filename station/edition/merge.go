package edition

import (
	"cmp"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/timetable"
)

// apply returns the departure's state in the edition next, and what that changes for its passengers.
// It keeps a supervisor's changes, and everything about a bus that has already left.
func (m migration) apply(
	next *timetable.Timetable, claims []station.Claim, now time.Time,
) (*station.Departure, []ChangeKind) {
	updated := m.current.Clone()
	isScheduleUnchanged := m.oldSchedule != nil && isSameDeparture(m.oldSchedule, m.newSchedule)
	if isScheduleUnchanged && updated.Status != station.DepartureWithdrawn {
		return updated, nil
	}
	updated.Replaces = 0
	if m.newSchedule == nil {
		if m.current.HasStarted(now) || updated.IsCancelled() {
			return updated, nil
		}
		updated.Status = station.DepartureWithdrawn
		return updated, []ChangeKind{ChangeWithdrawn}
	}
	updated.TripID = m.newSchedule.TripID
	updated.Route = m.newSchedule.Route
	if m.newSchedule.ID != updated.ID {
		updated.Replaces = m.newSchedule.ID
	}
	if m.current.HasStarted(now) {
		return updated, nil
	}
	return updated, m.mergeSchedule(updated, next, claims)
}

// mergeSchedule is a three-way merge into updated of the supervisor's changes and the new edition's.
func (m migration) mergeSchedule(
	updated *station.Departure, next *timetable.Timetable, claims []station.Claim,
) []ChangeKind {
	var changes []ChangeKind
	if updated.Status == station.DepartureWithdrawn {
		updated.Status = station.DepartureRunning
		changes = append(changes, ChangeReinstated)
	}
	base := cmp.Or(m.oldSchedule, m.current)
	updated.Trip = mergeField(updated.Trip, base.Trip, m.newSchedule.Trip)
	updated.SetCarrier(mergeField(updated.Carrier, base.Carrier, m.newSchedule.Carrier))
	updated.Gate = mergeField(updated.Gate, base.Gate, m.newSchedule.Gate)
	updated.Calls = slices.Clone(m.newSchedule.Calls)
	if m.isBooked {
		calls, isRetimed, isRerouted := overlayCalls(next, m.current.Calls, m.newSchedule.Calls)
		updated.Calls = calls
		if isRetimed {
			changes = append(changes, ChangeRetimed)
		}
		if isRerouted {
			changes = append(changes, ChangeRerouted)
		}
	}
	mergeLaterGates(next, updated, m.current, base)
	if updated.Trip != m.current.Trip {
		changes = append(changes, ChangeRenamed)
	}
	isBusSwapped := updated.Seats != base.Seats || updated.Vehicle != ""
	if isBusSwapped {
		return changes
	}
	if isResized := resizeBus(updated, m.newSchedule.Seats, m.isBooked, claims); !isResized {
		changes = append(changes, ChangeSeatsKept)
	}
	return changes
}

// mergeField returns next, unless a supervisor has changed the value from base to current.
func mergeField(current, base, next string) string {
	if current == base {
		return next
	}
	return current
}

// mergeLaterGates copies into updated the gates after the first stop that differ between base and current.
func mergeLaterGates(next *timetable.Timetable, updated, current, base *station.Departure) {
	for _, call := range current.Calls[1:] {
		baseIndex := findCall(next, base.Calls, call.Stop)
		updatedIndex := findCall(next, updated.Calls, call.Stop)
		if baseIndex > 0 && updatedIndex >= 0 {
			updated.SetGate(updatedIndex, mergeField(call.Gate, base.GateAt(baseIndex), updated.GateAt(updatedIndex)))
		}
	}
}

// findCall returns the index of the first of calls at the station of stop, or -1.
func findCall(next *timetable.Timetable, calls []station.Call, stop station.StopID) int {
	return slices.IndexFunc(calls, func(call station.Call) bool {
		return next.ParentStation(call.Stop) == next.ParentStation(stop)
	})
}

// overlayCalls gives oldCalls the times of newCalls without moving any, because tickets and claims identify legs
// by index. A call that newCalls lacks is closed to passengers. Calls are added only after the last.
func overlayCalls(
	next *timetable.Timetable, oldCalls, newCalls []station.Call,
) (calls []station.Call, isRetimed, isRerouted bool) {
	lastTime := newCalls[0].Departs
	for _, call := range oldCalls {
		index := findCall(next, newCalls, call.Stop)
		if index < 0 {
			lastTime = lastTime.In(call.Departs.Location())
			closed := station.Call{
				Stop:      call.Stop,
				Arrives:   lastTime,
				Departs:   lastTime,
				NoPickup:  true,
				NoDropOff: true,
			}
			calls = append(calls, closed)
			isRerouted = true
			continue
		}
		match := newCalls[index]
		isRetimed = isRetimed || !call.HasSameTimes(match)
		isRerouted = isRerouted || index > 0
		calls = append(calls, match)
		lastTime = match.Departs
		newCalls = newCalls[index+1:]
	}
	return append(calls, newCalls...), isRetimed, isRerouted
}

// resizeBus gives departure seatCount seats, and reports whether it could. Claimed seats keep their
// numbers; free ones are blocked instead, so that no more are sold than the bus has.
func resizeBus(departure *station.Departure, seatCount int, isBooked bool, claims []station.Claim) bool {
	if isBooked && departure.IsUnreserved() != (seatCount == 0) {
		return false // Tickets with seats and tickets without cannot share a bus.
	}
	highestSeat := seatCount
	isSold := map[station.Seat]bool{}
	for _, claim := range claims {
		if claim.Seat.IsChildPlace() {
			continue
		}
		highestSeat = max(highestSeat, int(claim.Seat))
		if claim.Kind == station.ClaimSold || claim.Kind == station.ClaimReserved {
			isSold[claim.Seat] = true
		}
	}
	departure.Seats = highestSeat
	departure.Blocked = slices.DeleteFunc(
		departure.Blocked,
		func(seat station.Seat) bool { return int(seat) > highestSeat },
	)
	excess := highestSeat - seatCount
	for seat := station.Seat(highestSeat); seat > 0 && excess > 0; seat-- {
		if !isSold[seat] && !slices.Contains(departure.Blocked, seat) {
			departure.Blocked = append(departure.Blocked, seat)
			excess--
		}
	}
	slices.Sort(departure.Blocked)
	return highestSeat == seatCount
}

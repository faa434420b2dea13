package station

import "slices"

// DepartureChange is one way in which a departure has changed for its passengers. The values are stored.
type DepartureChange string

// The changes of a departure.
const (
	ChangedStatus DepartureChange = "status" // it was cancelled or withdrawn, or runs again
	ChangedDelay  DepartureChange = "delay"
	ChangedTimes  DepartureChange = "times" // its scheduled times
	ChangedStops  DepartureChange = "stops" // it stopped or resumed serving one of the ride's two stops
	ChangedGate   DepartureChange = "gate"
)

// DepartureNotice is the content of a KindDepartureChange entry: how a departure changed for the tickets of one order.
type DepartureNotice struct {
	Departure DepartureID       `json:"departure"`
	Tickets   []TicketNumber    `json:"tickets"`
	Changes   []DepartureChange `json:"changes"`
}

// AddTicket adds number, and those of changes that the notice lacks.
func (n *DepartureNotice) AddTicket(number TicketNumber, changes []DepartureChange) {
	n.Tickets = append(n.Tickets, number)
	n.Changes = append(n.Changes, changes...)
	slices.Sort(n.Changes)
	n.Changes = slices.Compact(n.Changes)
}

// HasLegs reports whether the departure has both calls of legs.
func (d *Departure) HasLegs(legs Legs) bool { return legs.To < len(d.Calls) }

// IsServed reports whether the bus takes passengers at the ride's first stop and drops them at its last.
func (r Ride) IsServed() bool { return !r.Calls[r.Legs.From].NoPickup && !r.Calls[r.Legs.To].NoDropOff }

// ListChangesSince returns how the departure differs from previous for a passenger who travels on legs.
// A pause of sales is no change. A departure that stays cancelled has none.
func (d *Departure) ListChangesSince(previous *Departure, legs Legs) []DepartureChange {
	switch {
	case d.IsCancelled() && previous.IsCancelled():
		return nil
	case d.IsCancelled():
		return []DepartureChange{ChangedStatus}
	case !previous.HasLegs(legs):
		return nil
	case !d.HasLegs(legs):
		return []DepartureChange{ChangedStops}
	}
	var changes []DepartureChange
	if previous.IsCancelled() {
		changes = append(changes, ChangedStatus)
	}
	if d.Delay != previous.Delay {
		changes = append(changes, ChangedDelay)
	}
	isSameStart := d.Calls[legs.From].Departs.Equal(previous.Calls[legs.From].Departs)
	if !isSameStart || !d.Calls[legs.To].Arrives.Equal(previous.Calls[legs.To].Arrives) {
		changes = append(changes, ChangedTimes)
	}
	if (Ride{Departure: d, Legs: legs}).IsServed() != (Ride{Departure: previous, Legs: legs}).IsServed() {
		changes = append(changes, ChangedStops)
	}
	if d.GateAt(legs.From) != previous.GateAt(legs.From) {
		changes = append(changes, ChangedGate)
	}
	return changes
}

// MayAffectPassengers reports whether ListChangesSince can return a change for any legs.
func (d *Departure) MayAffectPassengers(previous *Departure) bool {
	return d.IsCancelled() != previous.IsCancelled() || d.Delay != previous.Delay || d.Gate != previous.Gate ||
		!slices.EqualFunc(d.Calls, previous.Calls, Call.Equal)
}

package station

import (
	"cmp"
	"strconv"
	"time"
)

// The audit log's actions for the changes that a supervisor can also make offline.
const (
	ActionExtraBus        = "extra_bus"
	ActionSalesStop       = "sales_stop"
	ActionSalesResume     = "sales_resume"
	ActionDepartureCancel = "departure_cancel"
	ActionDepartureDelay  = "departure_delay"
	// ActionDispatchClash logs an offline change that the ledger could not take as it was. It makes a conflict.
	ActionDispatchClash = "dispatch_clash"
)

// ConflictDispatchClash is an OfflineChange to a departure that had been changed in another way meanwhile.
const ConflictDispatchClash ConflictKind = "dispatch_clash"

// OfflineChange is a supervisor's change to a departure that was made without the ledger. Terminals pass
// it on to each other and apply it to their catalogs, and the first that reaches the ledger uploads it.
type OfflineChange struct {
	// ID is also the ID and the Seq of its entry in the ledger, so that it is uploaded once.
	ID       EntryID  `json:"id"`
	Metadata Metadata `json:"metadata"`
	// Order sorts changes. It is above that of every change that its terminal knew, whatever the clocks say.
	Order     int64       `json:"order"`
	Action    string      `json:"action"`
	Departure DepartureID `json:"departure"`

	// Before is what the supervisor saw, and After is what it became.
	Before DispatchState `json:"before,omitzero"`
	After  DispatchState `json:"after,omitzero"`
	// ExtraBus is set only with ActionExtraBus.
	ExtraBus *OfflineExtraBus `json:"extra_bus,omitempty"`
	// Stage is set only with the action of a stage, such as ActionCheckOut.
	Stage *OfflineStage `json:"stage,omitempty"`
}

// OfflineStage says that a bus reached a stage at one of its calls. Two records of one stage keep the earlier time.
type OfflineStage struct {
	Stage Stage     `json:"stage"`
	Call  int       `json:"call"`
	At    time.Time `json:"at"`
	// Vehicle and Driver replace the departure's, unless they are empty.
	Vehicle string `json:"vehicle,omitempty"`
	Driver  string `json:"driver,omitempty"`
}

// DispatchState is the part of a departure that an OfflineChange can clash on.
type DispatchState struct {
	Status DepartureStatus `json:"status,omitempty"`
	Delay  time.Duration   `json:"delay,omitempty"`
}

// GetDispatchState returns the departure's status and delay.
func (d *Departure) GetDispatchState() DispatchState {
	return DispatchState{Status: d.Status, Delay: d.Delay}
}

func (s DispatchState) String() string {
	return cmp.Or(string(s.Status), "running") + " " + FormatDelay(s.Delay)
}

// FormatDelay returns delay as the audit log has it.
func FormatDelay(delay time.Duration) string {
	return "+" + strconv.Itoa(int(delay.Minutes())) + " min"
}

// OfflineExtraBus is a new departure, with one grant of all its seats.
type OfflineExtraBus struct {
	Departure       *Departure `json:"departure"`
	Holder          TerminalID `json:"holder"`
	Lease           Lease      `json:"lease"`
	ChildPlaceCount int        `json:"child_places"`
}

// ListClaims returns the holder's allotment: every seat and child's place, on every leg.
func (b *OfflineExtraBus) ListClaims() []Claim {
	var claims []Claim
	addSeats := func(first Seat, count int) {
		for seat := first; seat < first+Seat(count); seat++ {
			claims = append(claims, Claim{
				Departure: b.Departure.ID, Seat: seat, Legs: b.Departure.FullRoute().Legs,
				Kind: ClaimAllotted, Owner: int64(b.Holder), Lease: b.Lease,
			})
		}
	}
	addSeats(1, b.Departure.Seats)
	addSeats(MaxSeats+1, b.ChildPlaceCount)
	return claims
}

// RecordID returns the ID of the change's local record, and of its RecordAdminEntries once the ledger has it.
func (c *OfflineChange) RecordID() string { return strconv.FormatInt(int64(c.ID), 10) }

// IsValid reports whether a terminal of this version could have made the change.
func (c *OfflineChange) IsValid() bool {
	if c == nil || c.ID <= 0 {
		return false
	}
	switch c.Action {
	case ActionSalesStop, ActionSalesResume, ActionDepartureCancel, ActionDepartureDelay:
		return c.ExtraBus == nil && c.Stage == nil && c.After.Delay >= 0 && c.After.Delay <= MaxDelay
	case ActionReportIn, ActionBoardingStart, ActionCheckOut:
		return c.ExtraBus == nil && c.Stage != nil && c.Stage.Call >= 0
	case ActionExtraBus:
		bus := c.ExtraBus
		return c.Stage == nil && bus != nil && bus.Departure != nil && bus.Departure.ID == c.Departure &&
			len(bus.Departure.Calls) > 1 && max(bus.Departure.Seats, bus.ChildPlaceCount) <= MaxSeats
	}
	return false
}

// Apply returns the departure current after the change, or nil if it stays as it is. current is nil if there is no
// such departure. A change clashes if what it replaces is not what the supervisor saw. The other change then stands,
// except that a clashing cancellation stops the sales, since passengers have been told of it.
func (c *OfflineChange) Apply(current *Departure) (updated *Departure, isClash bool) {
	switch {
	case c.Action == ActionExtraBus && current == nil:
		return c.ExtraBus.Departure, false
	case c.Action == ActionExtraBus || current == nil || c.Stage != nil && c.Stage.Call >= len(current.Calls):
		return nil, true
	case current.IsCancelled():
		return nil, c.Action != ActionDepartureCancel && c.Action != ActionSalesStop
	}
	updated = current.Clone()
	switch c.Action {
	case ActionReportIn, ActionBoardingStart, ActionCheckOut:
		updated.RecordStage(c.Stage.Call, c.Stage.Stage, c.Stage.At)
		updated.Vehicle = cmp.Or(c.Stage.Vehicle, updated.Vehicle)
		updated.Driver = cmp.Or(c.Stage.Driver, updated.Driver)
	case ActionDepartureDelay:
		isClash = current.Delay != c.Before.Delay && current.Delay != c.After.Delay
		updated.Delay = c.After.Delay
	case ActionDepartureCancel:
		if current.GetDispatchState() != c.Before {
			updated.Status = DepartureStopped
			return updated, true
		}
		updated.Status = DepartureCancelled
	default:
		isClash = current.Status != c.Before.Status && current.Status != c.After.Status
		updated.Status = c.After.Status
	}
	if isClash {
		return nil, true
	}
	return updated, false
}

// CompareOfflineChanges orders changes as every terminal applies them.
func CompareOfflineChanges(a, b *OfflineChange) int {
	return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.ID, b.ID))
}

// ListOwnConflicts returns the conflicts that the entry itself reports.
func (e *Entry) ListOwnConflicts() []Conflict {
	if e.AuditEvent.Action != ActionDispatchClash {
		return nil
	}
	return []Conflict{NewConflict(e, ConflictDispatchClash, 0, 0, e.AuditEvent.Subject+": "+e.AuditEvent.Detail)}
}

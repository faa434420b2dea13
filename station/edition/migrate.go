package edition

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/timetable"
)

// AffectedDeparture is a departure with tickets, before and after a new edition.
type AffectedDeparture struct {
	Previous, Updated *station.Departure
	Tickets           int
	Changes           []ChangeKind
}

// ChangeKind is something that a new edition does to a departure's passengers.
type ChangeKind string

// The kinds of change.
const (
	ChangeWithdrawn  ChangeKind = "withdrawn"  // it left the timetable
	ChangeReinstated ChangeKind = "reinstated" // it was withdrawn, and is back
	ChangeRetimed    ChangeKind = "retimed"
	ChangeRenamed    ChangeKind = "renamed"
	ChangeRerouted   ChangeKind = "rerouted"   // its stops differ; it sells only those that fit its old order
	ChangeSeatsKept  ChangeKind = "seats_kept" // its new bus lacks seats that are taken
)

// migration is a booked or stored departure, with its counterparts in the two editions.
type migration struct {
	current     *station.Departure
	oldSchedule *station.Departure // the previous edition's version of it, or nil
	newSchedule *station.Departure // the new edition's version of it, or nil
	isBooked    bool
	ticketCount int
}

// migrateDepartures returns the records of the departures to store with the edition, so that each
// booked or stored one keeps its ID, its seats and the meaning of its legs. It sets e.Affected and e.UnsoldIDs.
func (e *Edition) migrateDepartures(
	ctx context.Context, snapshot *catalog.Catalog, now time.Time,
) ([]station.Record, error) {
	firstDate := station.NewDate(now.In(snapshot.Zone)).Add(-timetable.MaxTripDays)
	ticketCounts, err := e.bookings.CountBookings(ctx, firstDate)
	if err != nil {
		return nil, station.WrapError("count the bookings", err)
	}
	migrations := e.listMigrations(snapshot, ticketCounts, firstDate)
	claims, err := e.loadClaimsOfSmallerBuses(ctx, migrations)
	if err != nil {
		return nil, err
	}
	var records []station.Record
	var stored []*station.Departure
	e.Affected = nil
	e.UnsoldIDs = nil
	for _, m := range migrations {
		updated, changes := m.apply(e.Timetable, claims[m.current.ID], now)
		if len(changes) > 0 && m.ticketCount > 0 {
			affected := AffectedDeparture{
				Previous: m.current,
				Updated:  updated,
				Tickets:  m.ticketCount,
				Changes:  changes,
			}
			e.Affected = append(e.Affected, affected)
		}
		isStored := snapshot.FindStoredDeparture(updated.ID) != nil
		// The record of a departure that changes for its passengers is what tells their sellers.
		affectsPassengers := m.ticketCount > 0 && updated.MayAffectPassengers(m.current)
		switch {
		case updated.Status == station.DepartureWithdrawn && !m.isBooked:
			records = append(records, station.Record{Kind: station.RecordDeparture, ID: updated.ID.String()})
		case isStored && isSameDeparture(updated, m.current):
			stored = append(stored, updated)
		case isStored || affectsPassengers || !isSameDeparture(updated, m.newSchedule):
			records = append(records, updated.Record())
			if m.isBooked && m.ticketCount == 0 {
				e.UnsoldIDs = append(e.UnsoldIDs, updated.ID)
			}
			stored = append(stored, updated)
		}
	}
	slices.SortStableFunc(e.Affected, func(a, b AffectedDeparture) int {
		return a.Previous.Calls[0].Departs.Compare(b.Previous.Calls[0].Departs)
	})
	for _, shadowed := range e.Timetable.ReassignShadowedIDs(stored) {
		records = append(records, shadowed.Record())
	}
	return records, nil
}

// loadClaimsOfSmallerBuses returns the claims on the booked departures that have fewer seats in the new edition.
func (e *Edition) loadClaimsOfSmallerBuses(
	ctx context.Context, migrations []migration,
) (map[station.DepartureID][]station.Claim, error) {
	var ids []station.DepartureID
	for _, m := range migrations {
		if m.isBooked && m.newSchedule != nil && m.newSchedule.Seats < m.current.Seats {
			ids = append(ids, m.current.ID)
		}
	}
	claims, err := e.bookings.ListClaims(ctx, ids)
	if err != nil {
		return nil, station.WrapError("list the claims", err)
	}
	byDeparture := map[station.DepartureID][]station.Claim{}
	for _, claim := range claims {
		byDeparture[claim.Departure] = append(byDeparture[claim.Departure], claim)
	}
	return byDeparture, nil
}

// listMigrations returns the booked and stored departures from firstDate on. Extra buses belong to no edition.
func (e *Edition) listMigrations(
	snapshot *catalog.Catalog, ticketCounts map[station.DepartureID]int, firstDate station.Date,
) []migration {
	ids := slices.AppendSeq(snapshot.ListRecentDepartureIDs(), maps.Keys(ticketCounts))
	slices.Sort(ids)
	var migrations []migration
	var unscheduled []*station.Departure
	scope := timetable.NewScope()
	for _, id := range slices.Compact(ids) {
		current, err := snapshot.FindDeparture(id)
		isExtraBus := id.Run()%timetable.OrdinalCount >= timetable.ScheduledOrdinalCount
		if err != nil || id.Date() < firstDate || isExtraBus {
			continue
		}
		m := migration{current: current, oldSchedule: findScheduled(snapshot, current)}
		m.ticketCount, m.isBooked = ticketCounts[id]
		if m.oldSchedule == nil {
			unscheduled = append(unscheduled, current)
		}
		scope.Include(cmp.Or(m.oldSchedule, current), e.Timetable)
		migrations = append(migrations, m)
	}
	// Matching is slow. The preview has usually done it before sales are blocked.
	if !e.matches.Scope.Covers(scope) {
		e.matches = timetable.MatchDepartures(snapshot.Timetable, e.Timetable, scope, unscheduled)
	}
	for i, m := range migrations {
		if id := e.findNewID(m); id != 0 {
			migrations[i].newSchedule, _ = e.Timetable.Departure(id)
		}
	}
	return migrations
}

// findScheduled returns the version of departure in snapshot's timetable, or nil.
func findScheduled(snapshot *catalog.Catalog, departure *station.Departure) *station.Departure {
	if snapshot.FindStoredDeparture(departure.ID) == nil {
		return departure
	}
	if departure.Replaces == 0 && snapshot.IsReplaced(departure.ID) {
		return nil
	}
	scheduled, _ := snapshot.Timetable.Departure(cmp.Or(departure.Replaces, departure.ID))
	return scheduled
}

// findNewID returns the ID that the new edition has for m's departure, or zero.
func (e *Edition) findNewID(m migration) station.DepartureID {
	if m.oldSchedule == nil {
		return e.matches.ByStoredID[m.current.ID]
	}
	if id, isChanged := e.matches.ByScheduledID[m.oldSchedule.ID]; isChanged {
		return id
	}
	return m.oldSchedule.ID
}

// isSameDeparture compares the fields that an edition can change. b may be nil.
func isSameDeparture(a, b *station.Departure) bool {
	return b != nil && a.ID == b.ID && a.Replaces == b.Replaces &&
		a.TripID == b.TripID && a.Trip == b.Trip && a.Route == b.Route && a.Carrier == b.Carrier &&
		a.Gate == b.Gate && a.Seats == b.Seats && a.Status == b.Status &&
		slices.Equal(a.Blocked, b.Blocked) && slices.EqualFunc(a.Calls, b.Calls, station.Call.Equal)
}

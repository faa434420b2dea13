package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"wicket/station"
)

// ListFareOverrides returns the fares that supervisors have set, sorted by their stops.
func (c *Catalog) ListFareOverrides() []station.FareOverride {
	return slices.SortedFunc(
		maps.Values(c.FareOverrides),
		func(a, b station.FareOverride) int { return cmp.Compare(a.Label(), b.Label()) },
	)
}

// FindFare returns the full fare of ride. It has four layers, each of which replaces or scales the one before:
// the timetable, the override for its two stops, an override for its carrier, and an override for its date.
func (c *Catalog) FindFare(ride station.Ride) (fare station.Money, isPriced bool) {
	fare, isPriced = c.Timetable.Fare(ride.Departure, ride.Legs)
	if override, found := c.findFareOverride(ride); found {
		fare, isPriced = override.ApplyTo(fare, isPriced)
	}
	if len(c.scopedOverrides) == 0 {
		return fare, isPriced
	}
	for _, isDated := range [...]bool{false, true} {
		if override, found := c.findScopedOverride(ride, isDated); found {
			fare, isPriced = override.ApplyTo(fare, isPriced)
		}
	}
	return fare, isPriced
}

// stopPair is the stops of an override. It is zero for one that matches every ride.
type stopPair struct{ from, to station.StopID }

// indexScopedOverrides groups the overrides that are not plain by their stops, each group in order of precedence:
// those with a carrier first, then by the later start and the earlier end of their dates.
func indexScopedOverrides(overrides map[string]station.FareOverride) map[stopPair][]station.FareOverride {
	index := map[stopPair][]station.FareOverride{}
	for _, override := range overrides {
		if !override.IsPlain() {
			pair := stopPair{override.From, override.To}
			index[pair] = append(index[pair], override)
		}
	}
	for _, group := range index {
		slices.SortFunc(group, func(a, b station.FareOverride) int {
			return cmp.Or(
				cmp.Compare(b.Carrier, a.Carrier),
				cmp.Compare(b.FirstDate, a.FirstDate),
				cmp.Compare(a.LastDate, b.LastDate),
			)
		})
	}
	return index
}

// findScopedOverride returns the override that matches ride best, among those with dates or among those without.
// One that names the stops takes precedence over one that does not.
func (c *Catalog) findScopedOverride(ride station.Ride, isDated bool) (station.FareOverride, bool) {
	var pairs []stopPair
	for _, from := range c.listStopAndParent(ride.From()) {
		for _, to := range c.listStopAndParent(ride.To()) {
			pairs = append(pairs, stopPair{from, to})
		}
	}
	date := station.NewDate(ride.Calls[ride.Legs.From].Departs)
	for _, pair := range append(pairs, stopPair{}) {
		for _, override := range c.scopedOverrides[pair] {
			matchesDate := override.FirstDate == 0
			if isDated {
				matchesDate = override.FirstDate <= date && date <= override.LastDate
			}
			if matchesDate && (override.Carrier == "" || strings.EqualFold(override.Carrier, ride.Carrier)) {
				return override, true
			}
		}
	}
	return station.FareOverride{}, false
}

func (c *Catalog) findFareOverride(ride station.Ride) (station.FareOverride, bool) {
	if len(c.FareOverrides) == 0 {
		return station.FareOverride{}, false
	}
	for _, from := range c.listStopAndParent(ride.From()) {
		for _, to := range c.listStopAndParent(ride.To()) {
			if override, found := c.FareOverrides[station.FareOverride{From: from, To: to}.RecordID()]; found {
				return override, true
			}
		}
	}
	return station.FareOverride{}, false
}

// listStopAndParent returns a stop, then the station that it is a platform of.
func (c *Catalog) listStopAndParent(id station.StopID) []station.StopID {
	if stop, _ := c.Timetable.Stop(id); stop.Parent != "" {
		return []station.StopID{id, stop.Parent}
	}
	return []station.StopID{id}
}

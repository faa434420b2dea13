package catalog

import (
	"cmp"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/timetable"
)

// FormatDeparture returns a departure's trip name and scheduled start.
func (c *Catalog) FormatDeparture(d *station.Departure) string {
	return d.Trip + " " + c.FormatTime(d.Calls[0].Departs)
}

// ListDepartures returns every departure of a service date, earliest first.
func (c *Catalog) ListDepartures(date station.Date) []*station.Departure {
	departures := slices.Clone(c.ListStoredDepartures(date))
	for _, scheduled := range c.Timetable.ListDepartures(date) {
		if c.FindStoredDeparture(scheduled.ID) == nil && !c.IsReplaced(scheduled.ID) {
			departures = append(departures, scheduled)
		}
	}
	return SortDepartures(departures)
}

// SortDepartures sorts departures in place, earliest first, and returns them.
func SortDepartures(departures []*station.Departure) []*station.Departure {
	slices.SortFunc(departures, func(a, b *station.Departure) int {
		byTime := a.Calls[0].Departs.Compare(b.Calls[0].Departs)
		return cmp.Or(byTime, cmp.Compare(a.Trip, b.Trip), cmp.Compare(a.ID, b.ID))
	})
	return departures
}

// ResolveDeparture takes a departure's ID, or its trip's name on a service date. Where
// a trip runs more than once, a space and its start say which: "K102 08:55".
func (c *Catalog) ResolveDeparture(text string, date station.Date) (*station.Departure, error) {
	if id, err := station.ParseDepartureID(text); err == nil {
		return c.FindDeparture(id)
	}
	return SelectDeparture(c.ListDepartures(date), text, date)
}

// SelectDeparture returns the only one of a service date's departures whose name matches text.
func SelectDeparture(departures []*station.Departure, text string, date station.Date) (*station.Departure, error) {
	matches := slices.DeleteFunc(
		slices.Clone(departures),
		func(d *station.Departure) bool { return !d.MatchesName(text) },
	)
	switch len(matches) {
	case 0:
		return nil, station.Errorf(
			station.CodeNotFound,
			"there is no departure %q on %s; `wicket dispatch list` shows the day's",
			text,
			date.String(),
		)
	case 1:
		return matches[0], nil
	}
	return nil, station.Errorf(station.CodeInvalid, "%q runs %d times on %s; add its start, like %q, or give its ID",
		text, len(matches), date.String(), matches[0].Trip+matches[0].Calls[0].Departs.Format(" 15:04"))
}

// NextUnusedID returns an ID that no timetable and no offline terminal uses, on or near the run key of like.
func (c *Catalog) NextUnusedID(date station.Date, like station.DepartureID) station.DepartureID {
	for run := like.Run() - like.Run()%timetable.OrdinalCount; ; run = (run + 1) % station.RunKeys {
		id := station.NewDepartureID(date, run)
		ordinal := run % timetable.OrdinalCount
		if ordinal >= timetable.ScheduledOrdinalCount && ordinal != offlineOrdinal && c.FindStoredDeparture(id) == nil {
			return id
		}
	}
}

// FindBoardingCall returns the first call at which passengers board at a stop or its platforms, or -1.
func (c *Catalog) FindBoardingCall(d *station.Departure, stop station.StopID) int {
	return slices.IndexFunc(
		d.Calls[:len(d.Calls)-1],
		func(call station.Call) bool { return !call.NoPickup && c.Timetable.Covers(stop, call.Stop) },
	)
}

// ListStaffedCalls returns a departure's first call, and those at which it boards where the group has a terminal.
func (c *Catalog) ListStaffedCalls(d *station.Departure) []int {
	calls := []int{0}
	for _, terminal := range c.Terminals {
		if call := c.FindBoardingCall(d, terminal.Station); call > 0 && !terminal.Retired {
			calls = append(calls, call)
		}
	}
	slices.Sort(calls)
	return slices.Compact(calls)
}

// ListCarriers returns the sorted names of the carriers in the timetable, on the stored departures and with terms.
func (c *Catalog) ListCarriers() []string {
	var carriers []string
	for _, route := range c.Timetable.Routes {
		carriers = append(carriers, route.Carrier)
	}
	for _, departure := range c.recent {
		carriers = append(carriers, departure.Carrier)
	}
	for _, terms := range c.terms {
		carriers = append(carriers, terms.Carrier)
	}
	slices.Sort(carriers)
	return slices.DeleteFunc(slices.Compact(carriers), func(carrier string) bool { return carrier == "" })
}

// FindDeparture returns a departure in its current state.
func (c *Catalog) FindDeparture(id station.DepartureID) (*station.Departure, error) {
	if err := c.LoadStoredDepartures(id.Date()); err != nil {
		return nil, err
	}
	if stored := c.FindStoredDeparture(id); stored != nil {
		return stored, nil
	}
	if scheduled, ok := c.Timetable.Departure(id); ok && !c.IsReplaced(id) {
		return scheduled, nil
	}
	return nil, station.Errorf(
		station.CodeNotFound,
		"there is no departure %q; take its ID from the list of departures",
		id.String(),
	)
}

// ListDeparturesFrom returns the departures scheduled to leave a stop in [from, until).
func (c *Catalog) ListDeparturesFrom(origin station.StopID, from, until time.Time) []*station.Departure {
	return c.overlayStored(c.Timetable.ListDeparturesFrom(origin, from, until), origin, from, until)
}

// overlayStored returns scheduled, overlaid with the stored departures that leave origin in [from, until).
func (c *Catalog) overlayStored(
	scheduled []*station.Departure,
	origin station.StopID,
	from, until time.Time,
) []*station.Departure {
	departures := slices.DeleteFunc(scheduled, func(d *station.Departure) bool {
		return c.FindStoredDeparture(d.ID) != nil || c.IsReplaced(d.ID)
	})
	leavesOrigin := func(call station.Call) bool {
		return c.Timetable.Covers(origin, call.Stop) && !call.Departs.Before(from) && call.Departs.Before(until)
	}
	lastDate := station.NewDate(until).Add(1)
	for date := station.NewDate(from).Add(-timetable.MaxTripDays); date <= lastDate; date = date.Add(1) {
		for _, stored := range c.ListStoredDepartures(date) {
			if slices.ContainsFunc(stored.Calls[:len(stored.Calls)-1], leavesOrigin) {
				departures = append(departures, stored)
			}
		}
	}
	return departures
}

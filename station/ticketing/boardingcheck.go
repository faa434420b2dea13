package ticketing

import (
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
)

// A bus boards from BoardingOpensBefore its departure until BoardingClosesAfter it, with any delay counted.
const (
	BoardingOpensBefore = 90 * time.Minute
	BoardingClosesAfter = 30 * time.Minute
	// maxUnrecordedDelay replaces BoardingClosesAfter at a gate that is set to one bus, since an offline gate
	// cannot learn of a delay.
	maxUnrecordedDelay = 6 * time.Hour
)

// checkBoarding returns nil if scan's ticket may board. A ticket without From is known only from its code.
func checkBoarding(snapshot *catalog.Catalog, scan GateScan, now time.Time) error {
	ticket := scan.Ticket
	if err := CheckIssued(snapshot, ticket); err != nil {
		return err
	}
	number := ticket.Number.String()
	departureTime, isCancelled := snapshot.GetDepartureTime(ticket)
	if isCancelled {
		return station.Errorf(
			station.CodeWrongState,
			"the departure of ticket %s is cancelled; send the passenger to a window",
			number,
		)
	}
	origins := []station.Call{{Stop: ticket.From, Departs: departureTime}}
	if ticket.From == "" {
		origins = findCodeOrigins(snapshot, scan.Code)
	}
	if len(origins) == 0 {
		return station.Errorf(station.CodeWrongState,
			"the departure of ticket %s is not in this terminal's timetable; send the passenger to a window", number)
	}
	var timeErr error
	for _, origin := range origins {
		if !isSameStation(snapshot, scan.Station, origin.Stop) {
			continue
		}
		timeErr = checkBoardingTime(snapshot, ticket, origin, scan, now)
		if timeErr == nil {
			return nil
		}
	}
	if timeErr != nil {
		return timeErr
	}
	return station.Errorf(station.CodeWrongState, "ticket %s boards at another station: from %s at %s",
		number, snapshot.StopName(origins[0].Stop), formatDepartureTime(snapshot, origins[0]))
}

func checkBoardingTime(
	snapshot *catalog.Catalog,
	ticket station.Ticket,
	origin station.Call,
	scan GateScan,
	now time.Time,
) error {
	number := ticket.Number.String()
	from := snapshot.StopName(origin.Stop)
	departureTime := formatDepartureTime(snapshot, origin)
	closesAfter := BoardingClosesAfter
	if scan.Departure != 0 {
		closesAfter = maxUnrecordedDelay
	}
	switch {
	case scan.Departure != 0 && scan.Departure != ticket.Departure:
		return station.Errorf(
			station.CodeWrongState,
			"ticket %s is for another bus: from %s at %s",
			number,
			from,
			departureTime,
		)
	case hasLeft(snapshot, ticket.Departure, origin.Stop):
		return station.Errorf(
			station.CodeWrongState,
			"the bus of ticket %s has left; send the passenger to a window",
			number,
		)
	case now.Before(origin.Departs.Add(-BoardingOpensBefore)):
		return station.Errorf(
			station.CodeWrongState,
			"ticket %s is for a later bus: from %s at %s",
			number,
			from,
			departureTime,
		)
	case now.After(origin.Departs.Add(closesAfter)):
		return station.Errorf(
			station.CodeWrongState,
			"ticket %s is for an earlier bus: from %s at %s",
			number,
			from,
			departureTime,
		)
	}
	return nil
}

// hasLeft reports whether the departure id was checked out at stop, or at a later one.
func hasLeft(snapshot *catalog.Catalog, id station.DepartureID, stop station.StopID) bool {
	departure := snapshot.FindStoredDeparture(id)
	if departure == nil {
		return false
	}
	call := snapshot.FindBoardingCall(departure, stop)
	return call >= 0 && departure.HasLeft(call)
}

func formatDepartureTime(snapshot *catalog.Catalog, origin station.Call) string {
	return origin.Departs.In(snapshot.Timetable.Zone(origin.Stop)).Format("2006-01-02 15:04")
}

// findCodeOrigins returns the calls at which code may board, with the delay added to Departs.
// If code has no origin, or the stop's ID has changed since, it returns every call with a pickup.
func findCodeOrigins(snapshot *catalog.Catalog, code catalog.TicketCode) []station.Call {
	departure, err := snapshot.FindDeparture(code.Departure)
	if err != nil {
		return nil
	}
	var pickups []station.Call
	for _, call := range departure.Calls[:len(departure.Calls)-1] {
		if !call.NoPickup {
			call.Departs = call.Departs.Add(departure.Delay)
			pickups = append(pickups, call)
		}
	}
	isOtherStop := func(call station.Call) bool { return catalog.HashOrigin(call.Stop) != code.OriginHash }
	if matches := slices.DeleteFunc(slices.Clone(pickups), isOtherStop); len(matches) > 0 {
		return matches
	}
	return pickups
}

// isSameStation reports whether origin is the terminal's station or one of that station's platforms.
func isSameStation(snapshot *catalog.Catalog, terminalStation, origin station.StopID) bool {
	if terminalStation == "" || snapshot.Timetable.Covers(terminalStation, origin) {
		return true
	}
	platform, _ := snapshot.Timetable.Stop(terminalStation)
	return platform.Parent != "" && snapshot.Timetable.Covers(platform.Parent, origin)
}

// ListBoardingDepartures returns the departures that can be boarded at stationID at the time now, earliest first.
func ListBoardingDepartures(snapshot *catalog.Catalog, stationID station.StopID, now time.Time) []*station.Departure {
	getTime := func(departure *station.Departure) time.Time {
		return GetDepartureTimeAt(snapshot, departure, stationID)
	}
	earliestScheduled := now.Add(-station.MaxDelay - BoardingClosesAfter)
	departures := snapshot.ListDeparturesFrom(stationID, earliestScheduled, now.Add(BoardingOpensBefore))
	departures = slices.DeleteFunc(departures, func(departure *station.Departure) bool {
		isGone := departure.IsCancelled() || hasLeft(snapshot, departure.ID, stationID)
		return isGone || now.Sub(getTime(departure)) > BoardingClosesAfter
	})
	slices.SortStableFunc(departures, func(a, b *station.Departure) int { return getTime(a).Compare(getTime(b)) })
	return departures
}

// GetDepartureTimeAt returns when departure leaves stationID, or else its first stop, including any delay.
func GetDepartureTimeAt(snapshot *catalog.Catalog, departure *station.Departure, stationID station.StopID) time.Time {
	index := slices.IndexFunc(
		departure.Calls,
		func(call station.Call) bool { return snapshot.Timetable.Covers(stationID, call.Stop) },
	)
	return departure.Calls[max(index, 0)].Departs.Add(departure.Delay)
}

package allocator

import "wicket/station"

// prefersStaleSeatMap reports whether a request should try the cached seat map, however old, before it reloads it.
// A reload takes two round trips. It only improves the choice, because the shared cache skips seats that are taken.
// The sale of a reservation is the exception: it needs the ledger's claims, which it replaces.
func (a *rideAllocation) prefersStaleSeatMap(mode station.Mode) bool {
	return mode == station.ModeOnline && !a.request.ReplacesReservation && a.allocator.client.CacheBreaker.IsLinkSlow()
}

// tryStaleSeatMap is trySharedSeats, but keeps no seats that split a party or are not the preferred ones.
func (a *rideAllocation) tryStaleSeatMap(entry *station.Entry) error {
	if err := a.trySharedSeats(entry, station.ModeOnline); err != nil {
		return err
	}
	if a.seats != nil && !a.request.IsSuitable(station.ListSeats(a.seats)) {
		a.releaseSeats()
	}
	return nil
}

package display

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/query"
)

const (
	seatInterval = time.Second
	// maxSeatAge is how long a seat count is shown while a slow ledger delays the next one.
	maxSeatAge = 5 * time.Second
)

// rideKey identifies a row. A bus on a loop can leave a station twice.
type rideKey struct {
	departure station.DepartureID
	legs      station.Legs
}

func newRideKey(ride station.Ride) rideKey { return rideKey{departure: ride.ID, legs: ride.Legs} }

// seatCounts is the result of one read of the ledger. It is also the message that delivers that result.
type seatCounts struct {
	loadedAt time.Time // zero until the first read ends
	byRide   map[rideKey]query.Availability
}

// isOutOfDate reports whether the last read failed, or the next one is overdue.
func (s seatCounts) isOutOfDate() bool {
	return !s.loadedAt.IsZero() && (s.byRide == nil || time.Since(s.loadedAt) > maxSeatAge)
}

// scheduleSeatLoad reads the seats of the shown rides after delay. During an outage or a recovery there are no
// counts, because the windows sell seats that the ledger does not show.
func (d *Display) scheduleSeatLoad(delay time.Duration) tea.Cmd {
	rides := slices.Clone(d.listShownRides())
	return tea.Tick(delay, func(time.Time) tea.Msg {
		isRecovering, _, err := d.config.Queries.GetRecoveryStatus(d.ctx)
		if err != nil || isRecovering {
			return seatCounts{loadedAt: time.Now()}
		}
		availabilities, err := d.config.Queries.LoadLedgerAvailability(d.ctx, rides)
		if err != nil {
			return seatCounts{loadedAt: time.Now()}
		}
		counts := seatCounts{loadedAt: time.Now(), byRide: map[rideKey]query.Availability{}}
		for _, availability := range availabilities {
			counts.byRide[newRideKey(availability.Ride)] = availability
		}
		return counts
	})
}

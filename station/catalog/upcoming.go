package catalog

import (
	"slices"
	"time"

	"wicket/station"
)

// How long a bus is still announced after its time, or after its check-out.
const (
	announcedAfterTime     = time.Minute
	announcedAfterCheckOut = 2 * time.Minute
	// announcedIfCancelled gives passengers who arrive at the last moment an explanation.
	announcedIfCancelled = 15 * time.Minute
	// announcedIfPresent is for a bus that has reported in and has not been checked out.
	announcedIfPresent = 30 * time.Minute
)

// ListAnnouncedRides returns the rides from origin that a waiting room announces at now, up to those that are
// scheduled horizon later. They are in the order of their scheduled times.
func (c *Catalog) ListAnnouncedRides(origin station.StopID, now time.Time, horizon time.Duration) []station.Ride {
	rides := c.ListOnwardRides(origin, now.Add(-station.MaxDelay-announcedIfPresent), now.Add(horizon))
	return slices.DeleteFunc(rides, func(ride station.Ride) bool { return !IsAnnounced(ride, now) })
}

// IsAnnounced reports whether a waiting room still announces ride at now.
func IsAnnounced(ride station.Ride, now time.Time) bool {
	switch stage := ride.GetStage(ride.Legs.From); {
	case ride.IsCancelled():
		return now.Before(ride.Departs().Add(announcedIfCancelled))
	case stage == station.StageDeparted:
		return now.Before(ride.GetProgress(ride.Legs.From).DepartedAt.Add(announcedAfterCheckOut))
	case stage != station.StageScheduled:
		return now.Before(ride.Departs().Add(announcedIfPresent))
	default:
		return now.Before(ride.Departs().Add(announcedAfterTime))
	}
}

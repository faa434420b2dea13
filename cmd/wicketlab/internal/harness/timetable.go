package harness

import (
	"fmt"
	"time"
)

const (
	// Currency is the group's currency, which has two decimals.
	Currency = "CNY"
	// LegFare is the full fare for one leg, in cents. It is odd, so that percentages of it need rounding.
	LegFare = 1235
	// FutureDayCount is the number of days after today that are on sale.
	FutureDayCount = 13
)

// LineStops are the stations of the only route, in order.
var LineStops = []string{"A", "B", "C", "D", "E", "F", "G"}

// Stops are those of LineStops that a timetable with one origin has.
var Stops = LineStops[:4]

// MaxLegCount is the number of legs from the first of Stops to the last.
var MaxLegCount = len(Stops) - 1

const (
	legDuration         = 20 * time.Minute
	firstDepartureDelay = 2 * time.Hour // from the creation of the timetable
	departureWindow     = 3 * time.Hour // over which a day's departures are spread
	localStartHour      = 8
)

// TimetableSize has the dimensions of a Timetable.
type TimetableSize struct {
	DeparturesToday        int
	DeparturesPerFutureDay int
	SeatCount              int // of each departure
	LegCount               int // from the first stop to the last; at most MaxLegCount if there is one origin
	OriginCount            int // of the first stops, at which the departures start in turn; zero means one
}

// Timetable is one route with daily departures. Today's leave from two to five hours from now:
// early enough to be allotted, and late enough to be exchanged.
type Timetable struct {
	TimetableSize
	Zone      *time.Location
	createdAt time.Time // in Zone
}

// newTimetable selects the time zone whose current hour is localStartHour, so that no run crosses midnight.
func newTimetable(size TimetableSize) (Timetable, error) {
	now := time.Now()
	offsetHours := (localStartHour-now.UTC().Hour()+36)%24 - 12 // in [-12, 11]
	zoneName := fmt.Sprintf("Etc/GMT%+d", -offsetHours)         // These names have the opposite sign.
	zone, err := time.LoadLocation(zoneName)
	if err != nil {
		return Timetable{}, fmt.Errorf("load the time zone %s: %w", zoneName, err)
	}
	return Timetable{TimetableSize: size, Zone: zone, createdAt: now.In(zone)}, nil
}

// FormatDate returns the date that is dayOffset days after today.
func (t Timetable) FormatDate(dayOffset int) string {
	return t.createdAt.AddDate(0, 0, dayOffset).Format(time.DateOnly)
}

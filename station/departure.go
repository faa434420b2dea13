package station

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
)

// StopID is a stop's ID in the timetable.
type StopID string

// DepartureID names one run of a bus: its service date, then an 11-digit run
// key. IDs of one date are neighbours, which keeps their ledger rows together.
type DepartureID int64

// RunKeys is how many run keys a date has.
const RunKeys = 100_000_000_000

// NewDepartureID joins a service date and a run key below RunKeys.
func NewDepartureID(date Date, run int64) DepartureID {
	return DepartureID(int64(date)*RunKeys + run)
}

// ParseDepartureID reads an ID as String writes it.
func ParseDepartureID(text string) (DepartureID, error) {
	day, key, _ := strings.Cut(NormalizeWidth(text), "-")
	date, dateErr := time.Parse("20060102", day)
	run, runErr := strconv.ParseUint(key, 10, 63)
	if dateErr != nil || runErr != nil || run >= RunKeys || date.Year() < minYear || date.Year() > 9000 {
		return 0, Errorf(CodeNotFound, "there is no departure %q; take its ID from the list of departures", text)
	}
	return NewDepartureID(NewDate(date), int64(run)), nil
}

// Date returns the service date. A run past midnight keeps the date on which its service began.
func (id DepartureID) Date() Date { return Date(id / RunKeys) }

// Run returns the run key.
func (id DepartureID) Run() int64 { return int64(id % RunKeys) }

func (id DepartureID) String() string {
	return PadNumber(int64(id.Date()), 8) + "-" + strconv.FormatInt(id.Run(), 10)
}

// MarshalText writes the ID as String does.
func (id DepartureID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads what MarshalText wrote, including zero for no departure.
func (id *DepartureID) UnmarshalText(text []byte) (err error) {
	if string(text) == DepartureID(0).String() {
		*id = 0
		return nil
	}
	*id, err = ParseDepartureID(string(text))
	return err
}

// DepartureStatus says whether a departure is on sale.
type DepartureStatus string

// The statuses of a departure.
const (
	DepartureRunning   DepartureStatus = ""
	DepartureStopped   DepartureStatus = "stopped"   // a supervisor has paused sales
	DepartureCancelled DepartureStatus = "cancelled" // refunds are free
	DepartureWithdrawn DepartureStatus = "withdrawn" // it has tickets but left the timetable; refunds are free
)

// Call is a departure's visit to a stop. Its times are as scheduled, in the stop's zone.
type Call struct {
	Stop      StopID    `json:"stop"`
	Arrives   time.Time `json:"arrives"`
	Departs   time.Time `json:"departs"`
	NoPickup  bool      `json:"no_pickup,omitempty"`
	NoDropOff bool      `json:"no_drop_off,omitempty"`
	Gate      string    `json:"gate,omitempty"` // at the first call, the departure's Gate counts instead
}

// Departure is one run of a bus on one date. The timetable generates it, until
// a supervisor or an import stores a changed copy, which then replaces it.
// Departures are shared between goroutines: change only a copy.
type Departure struct {
	ID      DepartureID `json:"id"`
	TripID  string      `json:"trip_id"` // the timetable's trip, for its fares
	Trip    string      `json:"trip"`    // as passengers know it, such as K102
	Route   string      `json:"route"`
	Carrier string      `json:"carrier"`
	Gate    string      `json:"gate,omitempty"`
	Vehicle string      `json:"vehicle,omitempty"`
	Driver  string      `json:"driver,omitempty"`
	Seats   int         `json:"seats"` // zero for an unreserved service
	Calls   []Call      `json:"calls"`

	Status  DepartureStatus `json:"status,omitempty"`
	Delay   time.Duration   `json:"delay,omitempty"`
	Blocked []Seat          `json:"blocked,omitempty"`
	// Progress has the actual times of the calls at which any were recorded, in order of call.
	Progress []CallProgress `json:"progress,omitempty"`
	// IsReassigned is set once Carrier has changed, so that the departure's tickets may name another carrier.
	IsReassigned bool `json:"reassigned,omitempty"`
	// Replaces hides the timetable's departure that is this same bus under another ID.
	Replaces DepartureID `json:"replaces,omitempty"`
}

// IsUnreserved reports whether the service has no seat numbers and no capacity.
func (d *Departure) IsUnreserved() bool { return d.Seats == 0 }

// IsCancelled reports whether the bus will not run.
func (d *Departure) IsCancelled() bool {
	return d.Status == DepartureCancelled || d.Status == DepartureWithdrawn
}

// HasSeat reports whether a seat is on the bus and not blocked. Children's places always are.
func (d *Departure) HasSeat(seat Seat) bool {
	return seat.IsChildPlace() || int(seat) <= d.Seats && !slices.Contains(d.Blocked, seat)
}

// GateAt returns the gate at which passengers board at a call, if it is known.
func (d *Departure) GateAt(call int) string {
	if call == 0 || call >= len(d.Calls) {
		return d.Gate
	}
	return d.Calls[call].Gate
}

// Clone returns a copy that is safe to change.
func (d *Departure) Clone() *Departure {
	clone := *d
	clone.Calls = slices.Clone(d.Calls)
	clone.Blocked = slices.Clone(d.Blocked)
	clone.Progress = slices.Clone(d.Progress)
	return &clone
}

// Legs is a stretch of a trip: from call From up to call To, counted from zero.
// Leg n runs from call n to call n+1.
type Legs struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// Overlaps reports whether the two stretches share a leg.
func (l Legs) Overlaps(other Legs) bool { return l.From < other.To && other.From < l.To }

// Covers reports whether every leg of other is in l.
func (l Legs) Covers(other Legs) bool { return l.From <= other.From && other.To <= l.To }

// Ride is the part of a departure that one ticket buys.
type Ride struct {
	*Departure
	Legs   Legs
	Fare   Money // the full fare
	Priced bool  // false when no fare is set, and then the ride cannot be sold
}

// From returns the stop, or platform, at which the passenger origin.
func (r Ride) From() StopID { return r.Calls[r.Legs.From].Stop }

// To returns the stop, or platform, at which the passenger alights.
func (r Ride) To() StopID { return r.Calls[r.Legs.To].Stop }

// Departs returns when the bus leaves the boarding stop, with any delay.
func (r Ride) Departs() time.Time { return r.Calls[r.Legs.From].Departs.Add(r.Delay) }

// Arrives returns when the bus reaches the alighting stop, with any delay.
func (r Ride) Arrives() time.Time { return r.Calls[r.Legs.To].Arrives.Add(r.Delay) }

// MaxDelay is the longest that a departure can be delayed.
const MaxDelay = 12 * time.Hour

// CheckNotCancelled returns the error for using a departure that is cancelled, or nil.
func (d *Departure) CheckNotCancelled() error {
	if d.IsCancelled() {
		return Errorf(CodeSalesClosed, "%s is cancelled; choose another departure", d.Trip)
	}
	return nil
}

// FullRoute returns the ride from the first stop to the last, without a fare.
func (d *Departure) FullRoute() Ride { return Ride{Departure: d, Legs: Legs{To: len(d.Calls) - 1}} }

// MatchesName reports whether text is the departure's trip, alone or followed by its start.
func (d *Departure) MatchesName(text string) bool {
	name := NormalizeName(text)
	return NormalizeName(d.Trip) == name || NormalizeName(d.Trip+d.Calls[0].Departs.Format(" 15:04")) == name
}

// SetGate sets the gate at the call with that index.
func (d *Departure) SetGate(call int, gate string) {
	if call == 0 {
		d.Gate = gate
	} else {
		d.Calls[call].Gate = gate
	}
}

// HasStarted reports whether the bus has left its first stop.
func (d *Departure) HasStarted(now time.Time) bool {
	return d.HasLeft(0) || !d.Calls[0].Departs.Add(d.Delay).After(now)
}

// Equal reports whether the two calls agree in every field.
func (c Call) Equal(other Call) bool {
	return c.Stop == other.Stop && c.Gate == other.Gate && c.HasSameTimes(other) &&
		c.NoPickup == other.NoPickup && c.NoDropOff == other.NoDropOff
}

// HasSameTimes reports whether the two calls arrive and depart at the same instants.
func (c Call) HasSameTimes(other Call) bool {
	return c.Arrives.Equal(other.Arrives) && c.Departs.Equal(other.Departs)
}

// AllRideLegs yields every part of the departure on which a passenger may ride from one stop to another.
func (d *Departure) AllRideLegs() iter.Seq[Legs] {
	return func(yield func(Legs) bool) {
		for from, origin := range d.Calls {
			for to := from + 1; to < len(d.Calls) && !origin.NoPickup; to++ {
				isRide := !d.Calls[to].NoDropOff && d.Calls[to].Stop != origin.Stop
				if isRide && !yield(Legs{From: from, To: to}) {
					return
				}
			}
		}
	}
}

// Record returns the record that stores the departure in place of the timetable's.
func (d *Departure) Record() Record { return NewRecord(RecordDeparture, d.ID.String(), d) }

package station

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// ReservationID identifies a reservation, and owns its claims. Like a hold's token, it begins with its seller's tag.
type ReservationID int64

const (
	reservationIDPrefix = "R"
	reservationIDBase   = 36
)

// NewReservationID returns a random ID for a reservation of seller, which is empty at a window.
func NewReservationID(seller string) ReservationID {
	return ReservationID(NewSellerTag(seller).NewHoldToken())
}

// ParseReservationID reads an ID as String writes it, in any letter case.
func ParseReservationID(text string) (ReservationID, error) {
	digits, hasPrefix := strings.CutPrefix(strings.ToUpper(NormalizeWidth(text)), reservationIDPrefix)
	id, err := strconv.ParseUint(digits, reservationIDBase, 63)
	if !hasPrefix || err != nil || id == 0 {
		return 0, NewReservationNotFoundError(text)
	}
	return ReservationID(id), nil
}

func (id ReservationID) String() string {
	return reservationIDPrefix + strings.ToUpper(strconv.FormatInt(int64(id), reservationIDBase))
}

// NewReservationNotFoundError returns the error for a reservation that does not exist, or that the caller may not see.
func NewReservationNotFoundError(id string) error {
	return Errorf(CodeNotFound,
		"there is no reservation %q; check the ID. One made offline appears when its terminal has synced", id)
}

// ReservationState is the stage of a reservation. The values are stored.
type ReservationState string

// The states of a reservation.
const (
	ReservationOpen     ReservationState = "open"
	ReservationPaid     ReservationState = "paid"
	ReservationReleased ReservationState = "released"
	// ReservationExpired is an open reservation after its expiry time. It is derived, and never stored.
	ReservationExpired ReservationState = "expired"
)

// ActionReservationRelease is the audit log's action for a reservation that was released before it expired.
const ActionReservationRelease = "reservation_release"

// Reservation keeps seats for a named buyer, unpaid, at the prices of the time that it was made.
// Each change is a new version, and the ledger accepts each version once.
type Reservation struct {
	ID      ReservationID    `json:"id"`
	Version int              `json:"version"`
	State   ReservationState `json:"state"`
	Expires time.Time        `json:"expires"`
	Seller  string           `json:"seller,omitempty"`
	Buyer   Buyer            `json:"buyer,omitzero"`
	Pickup  bool             `json:"pickup,omitempty"` // its order gets a pickup code
	Total   Money            `json:"total"`
	// Tickets are those that the payment will issue, journey by journey. They have seats, and no numbers.
	Tickets []Ticket `json:"tickets"`
	Extras  []Extra  `json:"extras,omitempty"`

	// Order comes from the entry that paid the reservation.
	Order OrderID `json:"-"`
}

// ReservationQuery selects reservations in their current version. Fields left zero match everything.
type ReservationQuery struct {
	IDs    []ReservationID
	Name   string // the buyer's, as NormalizeName writes it
	Phone  string
	Seller string
	Since  Date      // the earliest service date of the last journey
	OpenAt time.Time // selects only those that are open at this time
}

// GetState returns the reservation's state at the time now.
func (r *Reservation) GetState(now time.Time) ReservationState {
	if r.State == ReservationOpen && !now.Before(r.Expires) {
		return ReservationExpired
	}
	return r.State
}

// ListClaims returns the claims of the reservation's seats. Only an open reservation has any.
func (r *Reservation) ListClaims() []Claim {
	if r.State != ReservationOpen {
		return nil
	}
	claims := ListTicketClaims(r.Tickets...)
	for i := range claims {
		claims[i].Kind = ClaimReserved
		claims[i].Owner = int64(r.ID)
		claims[i].ExpiresAtMillis = r.Expires.UnixMilli()
	}
	return claims
}

// GetLastServiceDate returns the service date of the reservation's last journey.
func (r *Reservation) GetLastServiceDate() (last Date) {
	for i := range r.Tickets {
		last = max(last, r.Tickets[i].Departure.Date())
	}
	return last
}

// Clone returns a copy that is safe to change.
func (r *Reservation) Clone() *Reservation {
	clone := *r
	clone.Tickets = slices.Clone(r.Tickets)
	clone.Extras = slices.Clone(r.Extras)
	return &clone
}

// ReplaceReservation makes the entry store updated as the version after current, and exchange their claims.
func (e *Entry) ReplaceReservation(current, updated *Reservation) {
	updated.Version = current.Version + 1
	e.Reservation = updated
	e.RemovedClaims = append(e.RemovedClaims, current.ListClaims()...)
	e.AddedClaims = append(e.AddedClaims, updated.ListClaims()...)
}

// EndReservation makes the entry take current to state, and free its seats.
func (e *Entry) EndReservation(current *Reservation, state ReservationState) {
	updated := current.Clone()
	updated.State = state
	e.ReplaceReservation(current, updated)
}

// GroupByJourney splits tickets into subslices of adjacent tickets that are for one ride.
func GroupByJourney(tickets []Ticket) [][]Ticket {
	var journeys [][]Ticket
	for len(tickets) > 0 {
		count := 1
		for count < len(tickets) && tickets[count].Departure == tickets[0].Departure &&
			tickets[count].Legs == tickets[0].Legs {
			count++
		}
		journeys = append(journeys, tickets[:count])
		tickets = tickets[count:]
	}
	return journeys
}

// ListDepartureIDs returns the distinct departures of tickets, ascending.
func ListDepartureIDs(tickets []Ticket) []DepartureID {
	ids := make([]DepartureID, len(tickets))
	for i := range tickets {
		ids[i] = tickets[i].Departure
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

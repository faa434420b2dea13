package station

import (
	"strconv"
	"strings"
	"time"
)

// Seat is a seat's number, from 1. Zero is no seat, as on an unreserved service.
// Numbers above MaxSeats are places for free children, who sit on a lap.
type Seat int32

// MaxSeats is the most seats that a departure can have.
const MaxSeats = 10_000

// ParseSeat reads a seat as String writes it.
func ParseSeat(text string) (Seat, error) {
	digits, isChildPlace := strings.CutPrefix(strings.ToUpper(NormalizeWidth(text)), "C")
	number, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || number == 0 || number > MaxSeats {
		return 0, Errorf(CodeInvalid, "%q is not a seat; use its number, like 17", text)
	}
	if isChildPlace {
		number += MaxSeats
	}
	return Seat(number), nil
}

// IsChildPlace reports whether s is a free child's place.
func (s Seat) IsChildPlace() bool { return s > MaxSeats }

func (s Seat) String() string {
	switch {
	case s == 0:
		return ""
	case s.IsChildPlace():
		return "C" + strconv.Itoa(int(s-MaxSeats))
	}
	return strconv.Itoa(int(s))
}

// ClaimKind says why a seat is not free. The values are stored.
type ClaimKind uint8

// The kinds of claim.
const (
	ClaimSold     ClaimKind = 1 // its owner is the ticket's number
	ClaimAllotted ClaimKind = 2 // its owner is the terminal's ID
	ClaimHeld     ClaimKind = 3 // its owner is the hold's token
	ClaimSelling  ClaimKind = 4 // a sale on its way to the ledger; its owner is the sale's token
	ClaimReserved ClaimKind = 5 // its owner is the reservation's ID
)

// Claim takes one seat on some legs of a departure.
type Claim struct {
	Departure       DepartureID `json:"departure"`
	Seat            Seat        `json:"seat"`
	Legs            Legs        `json:"legs"`
	Kind            ClaimKind   `json:"kind"`
	Owner           int64       `json:"owner"`
	ExpiresAtMillis int64       `json:"until,omitempty"` // when a hold or reservation ends, in Unix milliseconds
	Lease           Lease       `json:"lease,omitempty"` // of an allotment
	InRedis         bool        `json:"-"`               // the ledger has no row for it
}

// MaxHold is the longest that a hold can last.
const MaxHold = time.Hour

// HoldHorizon bounds a hold made by a terminal whose clock is far ahead: one
// that ends later than this from now counts as expired.
const HoldHorizon = 2 * MaxHold

// IsExpired reports whether c is a hold or reservation that has ended at the time now.
func (c Claim) IsExpired(now time.Time) bool {
	remainingMillis := c.ExpiresAtMillis - now.UnixMilli()
	if c.Kind == ClaimReserved {
		return remainingMillis <= 0
	}
	return c.Kind == ClaimHeld && (remainingMillis <= 0 || remainingMillis > HoldHorizon.Milliseconds())
}

// AllotmentReleaseTimeout is how long a buyer waits for other terminals to release their seats.
const AllotmentReleaseTimeout = 1700 * time.Millisecond

// ListSeats returns the seat of each of claims.
func ListSeats(claims []Claim) []Seat {
	seats := make([]Seat, len(claims))
	for i, claim := range claims {
		seats[i] = claim.Seat
	}
	return seats
}

package seating

import (
	"strconv"
	"strings"

	"wicket/station"
)

// HoldID carries its departure, token and seats, so that any terminal can
// confirm or release the hold, even after Redis has lost it.
type HoldID string

const tokenBase = 36

// NewHoldID returns the ID of a hold on seats.
func NewHoldID(departure station.DepartureID, token int64, seats []station.Seat) HoldID {
	parts := []string{departure.String(), strconv.FormatInt(token, tokenBase)}
	for _, seat := range seats {
		parts = append(parts, seat.String())
	}
	return HoldID(strings.Join(parts, "_"))
}

// Parse returns a claim that names the hold's departure and token, and its seats.
func (id HoldID) Parse() (hold station.Claim, seats []station.Seat, err error) {
	errUnknown := newUnknownHoldError()
	parts := strings.Split(string(id), "_")
	if len(parts) < 2 || len(parts) > 2+station.MaxOrderTickets {
		return hold, nil, errUnknown
	}
	hold.Kind = station.ClaimHeld
	hold.Departure, err = station.ParseDepartureID(parts[0])
	if err != nil {
		return hold, nil, errUnknown
	}
	hold.Owner, err = strconv.ParseInt(parts[1], tokenBase, 64)
	if err != nil || hold.Owner <= 0 {
		return hold, nil, errUnknown
	}
	listed := map[station.Seat]bool{}
	for _, part := range parts[2:] {
		seat, err := station.ParseSeat(part)
		if err != nil || listed[seat] {
			return hold, nil, errUnknown
		}
		seats = append(seats, seat)
		listed[seat] = true
	}
	return hold, seats, nil
}

// CheckOwner returns the error of an unknown hold if seller is not empty, and the hold is not that seller's.
func (id HoldID) CheckOwner(seller string) error {
	hold, _, err := id.Parse()
	if err == nil && seller != "" && hold.SellerTag() != station.NewSellerTag(seller) {
		return newUnknownHoldError()
	}
	return err
}

func newUnknownHoldError() error {
	return station.Errorf(station.CodeNotFound, "there is no such hold; use the ID that the hold returned")
}

// ConfirmHold makes the request prefer the seats of the hold id, and end that hold.
func (r *Request) ConfirmHold(id HoldID) error {
	if id == "" {
		return nil
	}
	hold, seats, err := id.Parse()
	if err != nil {
		return err
	}
	if hold.Departure != r.Ride.ID {
		return station.Errorf(station.CodeInvalid, "the hold is for another departure; release it and hold again")
	}
	r.ConfirmedHold = hold.Owner
	r.Preferred = seats
	return nil
}

// AllLegs overlaps the legs of every ride.
var AllLegs = station.Legs{To: 1<<15 - 1}

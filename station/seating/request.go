package seating

import (
	"slices"
	"time"

	"wicket/station"
)

// Candidates is a list of seats, of which the first Count free ones are to be taken.
type Candidates struct {
	Count int
	Seats []station.Seat
}

// SpareCandidateCount is how many more seats than it needs a sale offers Redis,
// so that other terminals' sales seldom force it to reload the seat map.
const SpareCandidateCount = 64

// Request is the seats that a sale or a hold needs.
type Request struct {
	Ride          station.Ride
	SeatCount     int
	ChildCount    int                // free children's places
	ChildPlaces   int                // how many the bus has
	SeatlessTypes []station.FareType // take a child's place, as station.FareFreeChild does
	Preferred     []station.Seat
	PreferredOnly bool  // only the preferred seats will do
	ConfirmedHold int64 // the token of the hold that this request ends
	// ReplacesReservation means that ConfirmedHold is the ID of a reservation, whose claims this request ends.
	ReplacesReservation bool
	// StartOffset is the index of the first free seat to try. It is set after a collision with another terminal.
	StartOffset int
}

// RequireSeats restricts the request to seats, if there are any.
func (r *Request) RequireSeats(seats []station.Seat) error {
	if len(seats) == 0 {
		return nil
	}
	if r.Ride.IsUnreserved() {
		return station.Errorf(station.CodeInvalid, "%s has no seat numbers; leave the seats out", r.Ride.Trip)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(seats)))) != len(seats) || len(seats) != r.SeatCount {
		return station.Errorf(
			station.CodeInvalid,
			"choose %d different seats, one for each seated passenger",
			r.SeatCount,
		)
	}
	for _, seat := range seats {
		if seat < 1 || int(seat) > r.Ride.Seats {
			return station.Errorf(
				station.CodeInvalid,
				"there is no seat %s; %s has seats 1 to %d",
				seat.String(),
				r.Ride.Trip,
				r.Ride.Seats,
			)
		}
	}
	r.Preferred = seats
	r.PreferredOnly = true
	return nil
}

// IsEmpty reports whether the request needs neither a seat nor a child's place.
func (r *Request) IsEmpty() bool { return r.SeatCount+r.ChildCount == 0 }

// CanDisplace reports whether the request may take claim's seat: claim has expired, or the request ends it.
func (r *Request) CanDisplace(claim *station.Claim, now time.Time) bool {
	endedKind := station.ClaimHeld
	if r.ReplacesReservation {
		endedKind = station.ClaimReserved
	}
	return claim.Kind == endedKind && claim.Owner == r.ConfirmedHold || claim.IsExpired(now)
}

// RankSeats returns the seats for which isFree is true, best first: one list of seats and one of children's places.
// It returns nil if there are too few.
func (r *Request) RankSeats(isFree, isPartlySold func(station.Seat) bool) []Candidates {
	isUsable := func(seat station.Seat) bool { return isFree(seat) && r.Ride.HasSeat(seat) }
	var seats []station.Seat
	for _, seat := range r.Preferred {
		if !seat.IsChildPlace() && isUsable(seat) {
			seats = append(seats, seat)
		}
	}
	if !r.PreferredOnly {
		seats = append(seats, orderForParty(r.listOtherSeats(isUsable), r.SeatCount, isPartlySold)...)
	}
	childPlaces := filterSeats(station.MaxSeats+1, r.ChildPlaces, r.ChildCount*SpareCandidateCount, isFree)
	if len(seats) < r.SeatCount || len(childPlaces) < r.ChildCount {
		return nil
	}
	return []Candidates{newCandidates(r.SeatCount, seats), newCandidates(r.ChildCount, childPlaces)}
}

// listOtherSeats returns the usable seats that are not preferred, from StartOffset on.
func (r *Request) listOtherSeats(isUsable func(station.Seat) bool) []station.Seat {
	limit := r.Ride.Seats
	if r.AcceptsAnySeat() && r.StartOffset == 0 {
		limit = 1 + SpareCandidateCount
	}
	seats := filterSeats(1, r.Ride.Seats, limit, func(seat station.Seat) bool {
		return isUsable(seat) && !slices.Contains(r.Preferred, seat)
	})
	if r.StartOffset != 0 && len(seats) > r.SeatCount {
		return seats[r.StartOffset%(len(seats)-r.SeatCount+1):]
	}
	return seats
}

func newCandidates(count int, seats []station.Seat) Candidates {
	return Candidates{Count: count, Seats: seats[:min(len(seats), count+SpareCandidateCount)]}
}

// AcceptsAnySeat reports whether the request is for one passenger from the first stop to the last.
func (r *Request) AcceptsAnySeat() bool {
	return r.SeatCount <= 1 && r.Ride.Legs.To-r.Ride.Legs.From == len(r.Ride.Calls)-1
}

// filterSeats returns up to limit of the count seats from first on for which isMatch is true.
func filterSeats(first station.Seat, count, limit int, isMatch func(station.Seat) bool) []station.Seat {
	seats := make([]station.Seat, 0, min(count, limit))
	for seat := first; seat < first+station.Seat(count) && len(seats) < limit; seat++ {
		if isMatch(seat) {
			seats = append(seats, seat)
		}
	}
	return seats
}

// orderForParty orders free seats for a party. One passenger takes a seat that is
// partly sold, which keeps whole seats for long rides. Several sit as close together as possible.
func orderForParty(free []station.Seat, partySize int, isPartlySold func(station.Seat) bool) []station.Seat {
	if partySize <= 1 || len(free) < partySize {
		if i := slices.IndexFunc(free, isPartlySold); i > 0 {
			return slices.Concat(free[i:i+1], free[:i], free[i+1:])
		}
		return free
	}
	// Seats pair up as 1-2, 3-4, so a run from an even seat starts across the aisle.
	getSpread := func(i int) station.Seat { return 2*(free[i+partySize-1]-free[i]) + 1 - free[i]%2 }
	best := 0
	for i := range len(free) - partySize + 1 {
		if getSpread(i) < getSpread(best) {
			best = i
		}
	}
	return slices.Concat(free[best:], free[:best])
}

// FirstSeats returns the seats that candidates give if all are free.
func FirstSeats(candidates []Candidates) []station.Seat {
	var seats []station.Seat
	for _, list := range candidates {
		seats = append(seats, list.Seats[:list.Count]...)
	}
	return seats
}

// FindCandidates is RankSeats for the free seats of seatMap. Claims of the ignored kinds do not take a seat.
func (r *Request) FindCandidates(seatMap *SeatMap, now time.Time, ignored ...station.ClaimKind) []Candidates {
	canDisplace := func(claim *station.Claim) bool {
		return r.CanDisplace(claim, now) || slices.Contains(ignored, claim.Kind)
	}
	isFree := func(seat station.Seat) bool { return seatMap.IsFree(seat, r.Ride.Legs, canDisplace) }
	isPartlySold := func(seat station.Seat) bool {
		return slices.ContainsFunc(seatMap.ClaimsOn(seat), func(claim station.Claim) bool {
			return claim.Kind == station.ClaimSold || claim.Kind == station.ClaimSelling
		})
	}
	return r.RankSeats(isFree, isPartlySold)
}

// FindBestSeats returns the best free seats on a map, then the children's places, or nil if there are too few.
func (r *Request) FindBestSeats(seatMap *SeatMap, now time.Time) []station.Seat {
	return FirstSeats(r.FindCandidates(seatMap, now))
}

// BuildClaims returns template on each of the seats.
func (r *Request) BuildClaims(template station.Claim, seats []station.Seat) []station.Claim {
	claims := make([]station.Claim, len(seats))
	for i, seat := range seats {
		template.Departure = r.Ride.ID
		template.Legs = r.Ride.Legs
		template.Seat = seat
		claims[i] = template
	}
	return claims
}

// NewShortageError returns the error for a request that the whole bus cannot meet.
func (r *Request) NewShortageError(seatMap *SeatMap, now time.Time) error {
	seatsOnly := *r
	seatsOnly.ChildCount = 0
	switch {
	case seatsOnly.FindCandidates(seatMap, now, station.ClaimSelling, station.ClaimAllotted) != nil:
		return station.Errorf(
			station.CodeSoldOut,
			"%s has no more places for free children; sell a half fare instead",
			r.Ride.Trip,
		)
	case r.PreferredOnly:
		return station.Errorf(station.CodeSeatTaken, "a chosen seat on %s is taken; choose another", r.Ride.Trip)
	case r.SeatCount == 1:
		return station.Errorf(station.CodeSoldOut, "%s is sold out; choose another departure", r.Ride.Trip)
	}
	return station.Errorf(
		station.CodeSoldOut,
		"%s has fewer than %d seats left; sell fewer or choose another departure",
		r.Ride.Trip,
		r.SeatCount,
	)
}

// AssignSeats distributes seats, in the order of FirstSeats, over tickets. Free children get the children's places.
func (r *Request) AssignSeats(tickets []station.Ticket, seats []station.Seat) {
	adultSeats, childPlaces := seats[:r.SeatCount], seats[r.SeatCount:]
	for i := range tickets {
		fareType := tickets[i].FareType
		isSeatless := fareType == station.FareFreeChild || slices.Contains(r.SeatlessTypes, fareType)
		switch {
		case isSeatless && len(childPlaces) > 0:
			tickets[i].Seat = childPlaces[0]
			childPlaces = childPlaces[1:]
		case len(adultSeats) > 0:
			tickets[i].Seat = adultSeats[0]
			adultSeats = adultSeats[1:]
		}
	}
}

package seating

import (
	"slices"
	"time"

	"wicket/station"
)

// ChooseSeats returns the best seats for which isFree is true, then the children's places, or nil if there are too few.
func (r *Request) ChooseSeats(isFree func(station.Seat) bool) []station.Seat {
	return FirstSeats(r.RankSeats(isFree, func(station.Seat) bool { return false }))
}

// ChooseOnMap is ChooseSeats for the free seats of seatMap. A claim for which isIgnored is true takes no seat.
func (r *Request) ChooseOnMap(seatMap *SeatMap, now time.Time, isIgnored func(*station.Claim) bool) []station.Seat {
	canDisplace := func(claim *station.Claim) bool { return r.CanDisplace(claim, now) || isIgnored(claim) }
	return r.ChooseSeats(func(seat station.Seat) bool { return seatMap.IsFree(seat, r.Ride.Legs, canDisplace) })
}

// IsSuitable reports whether seats, in the order of FirstSeats, are worth no further search:
// they begin with the preferred seats if there are any, and are otherwise adjacent.
func (r *Request) IsSuitable(seats []station.Seat) bool {
	adultSeats := seats[:r.SeatCount]
	if len(r.Preferred) > 0 {
		return !slices.ContainsFunc(adultSeats[:min(len(adultSeats), len(r.Preferred))], func(seat station.Seat) bool {
			return !slices.Contains(r.Preferred, seat)
		})
	}
	return len(adultSeats) == 0 || int(slices.Max(adultSeats)-slices.Min(adultSeats)) == len(adultSeats)-1
}

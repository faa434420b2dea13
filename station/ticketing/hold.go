package ticketing

import (
	"cmp"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/seating"
)

// Hold keeps seats while someone pays.
type Hold struct {
	ID      seating.HoldID
	Seats   []station.Seat
	Expires time.Time
}

// HoldRequest asks for seats to be held.
type HoldRequest struct {
	station.Actor
	Departure station.DepartureID
	From, To  station.StopID
	Count     int
	Seats     []station.Seat // optional
	For       time.Duration  // zero for the rule's default, which is also the most
	UsesToken bool           // the hold ends when the seller's tokens are revoked
}

// CheckHold checks request, and returns the seats that it needs and the time at which the hold expires.
func CheckHold(
	snapshot *catalog.Catalog, request HoldRequest, now time.Time,
) (seats *seating.Request, expires time.Time, err error) {
	maxSeconds := snapshot.Rules.APIHoldSeconds
	if request.Operator != "" {
		maxSeconds = snapshot.Rules.WindowHoldSeconds
	}
	maxDuration := time.Duration(maxSeconds) * time.Second
	if request.For < 0 || request.For > maxDuration {
		return nil, expires, station.Errorf(station.CodeInvalid, "a hold lasts from 1 to %d seconds", maxSeconds)
	}
	maxCount := snapshot.Rules.GetPassengerLimit(request.Actor)
	if request.Count < 1 || request.Count > maxCount {
		return nil, expires, station.Errorf(station.CodeInvalid, "a hold takes from 1 to %d seats", maxCount)
	}
	ride, err := snapshot.FindRideOnSale(request.Departure, request.From, request.To, now, request.Actor)
	if err != nil {
		return nil, expires, err
	}
	seats = new(snapshot.NewSeatRequest(ride, make([]station.FareType, request.Count)...))
	if err := seats.RequireSeats(request.Seats); err != nil {
		return nil, expires, err
	}
	return seats, now.Add(cmp.Or(request.For, maxDuration)).In(ride.Departs().Location()), nil
}

package storage

import (
	"context"
	"time"

	"wicket/station"
)

// AllotmentStore reads the terminals' allotments, and carries the requests to release them.
type AllotmentStore interface {
	// ListAllotments returns the claims of terminal on the departures from the service date from on.
	ListAllotments(ctx context.Context, terminal station.TerminalID, from station.Date) ([]station.Claim, error)
	// CountAllotments returns how many seats each terminal has on each service date from from on.
	CountAllotments(ctx context.Context, from station.Date) ([]AllotmentCount, error)
	// CountBoardings returns how many tickets, in any state, begin at each call of departures.
	CountBoardings(ctx context.Context, departures []station.DepartureID) ([]BoardingCount, error)
	// RequestRelease asks the owner of each of claims to release it. A claim without a seat asks all for its departure.
	RequestRelease(ctx context.Context, claims []station.Claim) error
	// ListReleaseRequests returns the claims, without their leases, whose release was requested less than maxAge ago.
	ListReleaseRequests(ctx context.Context, maxAge time.Duration) ([]station.Claim, error)
}

// AllotmentCount is the size of one terminal's allotment on one service date, without children's places.
type AllotmentCount struct {
	Terminal  station.TerminalID
	Date      station.Date
	SeatCount int
}

// BoardingCount is the number of passengers whose ride begins at one call of a departure.
type BoardingCount struct {
	Departure      station.DepartureID
	Call           int
	PassengerCount int
}

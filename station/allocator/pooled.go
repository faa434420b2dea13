package allocator

import (
	"math/rand/v2"
	"strings"
	"time"

	"wicket/station"
	"wicket/station/seating"
	"wicket/station/stock"
)

const (
	// maxFetchAttempts limits how often an offline request chooses seats that other terminals then take first.
	maxFetchAttempts = 8
	// fetchRetryJitter keeps two terminals from taking the same seats from each other again and again.
	fetchRetryJitter = 10 * time.Millisecond
)

// allocatePooledSeats fills a.seats from the allotments of this terminal and of those that it can reach.
func (a *rideAllocation) allocatePooledSeats() error {
	for attempt := 0; attempt < maxFetchAttempts && !a.isPastDeadline(); attempt++ {
		seats, claims := a.choosePooledSeats(attempt)
		if seats == nil {
			return a.newPoolShortageError()
		}
		if err := a.allocator.transfers.Fetch(a.allocator.ctx, claims, a.request.ConfirmedHold); err != nil {
			return err
		}
		if a.takeLocalSeats(seats) {
			return nil
		}
		time.Sleep(rand.N(time.Duration(attempt)*fetchRetryJitter + 1))
	}
	return station.NewBusyError()
}

// choosePooledSeats returns the seats for the request, or nil if there are too few, and the claims on them. It asks
// the station's terminals only if the own seats do not suit, and other stations' only if those do not.
func (a *rideAllocation) choosePooledSeats(attempt int) (seats []station.Seat, claims []station.Claim) {
	allocator := a.allocator
	request := *a.request
	ride := request.Ride
	if attempt > 1 {
		request.StartOffset = rand.N(station.MaxSeats)
	}
	own := allocator.inventory.ListUnheld(ride.ID, allocator.client.Now(), request.ConfirmedHold)
	pool := stock.NewSeatSet(own)
	isPooled := func(seat station.Seat) bool { return pool.Covers(seat, ride.Legs) }
	isRemote := func(terminal station.Terminal) bool {
		return !allocator.transfers.IsLocal(terminal) && ride.CanUseAllotmentOf(terminal.Station)
	}
	seats = request.ChooseSeats(isPooled)
	for _, isAsked := range []func(station.Terminal) bool{allocator.transfers.IsLocal, isRemote} {
		if seats != nil && request.IsSuitable(seats) {
			break
		}
		for _, offer := range allocator.transfers.ListOffers(allocator.ctx, isAsked, ride.ID, request.ConfirmedHold) {
			if !isPooled(offer.Seat) {
				pool.Add(offer)
			}
		}
		seats = request.ChooseSeats(isPooled)
	}
	onwardLegs := station.Legs{
		From: ride.Legs.From,
		To:   seating.AllLegs.To,
	} // An earlier station can sell those before.
	for _, seat := range seats {
		claims = append(claims, pool.ListOverlaps(seat, onwardLegs)...)
	}
	return seats, claims
}

// newPoolShortageError names the terminals of the station that are cut off with seats. No other window can help.
func (a *rideAllocation) newPoolShortageError() error {
	ride := a.request.Ride
	var names []string
	for _, info := range a.allocator.transfers.ListPeers(a.allocator.transfers.IsLocal) {
		if !info.IsReachable && info.Status.MayHaveSeats(ride.ID.Date()) {
			names = append(names, info.Name)
		}
	}
	switch {
	case len(names) > 0:
		return station.Errorf(station.CodeSeatsUnreachable, "too few seats on %s can be sold offline, and more may be "+
			"with %s, which is off or cut off; choose another departure", ride.Trip, strings.Join(names, ", "))
	case a.request.PreferredOnly:
		return station.Errorf(station.CodeSeatsUnreachable,
			"a chosen seat on %s cannot be sold until the ledger is back; choose another", ride.Trip)
	}
	return station.Errorf(station.CodeSeatsUnreachable,
		"too few seats on %s can be sold at this station until the ledger is back; choose another departure", ride.Trip)
}

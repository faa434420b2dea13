package allocator

import (
	"context"
	"errors"
	"time"

	"wicket/station"
	"wicket/station/breaker"
	"wicket/station/seating"
	"wicket/station/storage"
)

// HoldParams describes a hold that has passed the rules.
type HoldParams struct {
	Seats   *seating.Request
	Expires time.Time
	Seller  string // empty for a clerk's hold, which has no quota
	// UsesToken makes the hold end when the seller's tokens are revoked.
	UsesToken bool
}

// HoldSeats holds seats: in the shared cache if online, on the allotment if offline, and otherwise
// in the ledger. After a storage.Rejection, ErrModeChanged or station.ErrUnreachable, try again.
func (a *Allocator) HoldSeats(
	params HoldParams, mode station.Mode, deadline time.Time,
) (id seating.HoldID, seats []station.Seat, err error) {
	template := station.Claim{
		Kind:            station.ClaimHeld,
		Owner:           station.NewSellerTag(params.Seller).NewHoldToken(),
		ExpiresAtMillis: params.Expires.UnixMilli(),
	}
	allocation := &rideAllocation{Allocation: a.begin(template, deadline), request: params.Seats}
	if params.Seller == "" || params.Seats.IsEmpty() {
		err = allocation.takeHold(mode)
	} else {
		err = a.holdWithinQuota(params, allocation, mode)
	}
	if err != nil {
		return "", nil, err
	}
	return allocation.holdID(), station.ListSeats(allocation.seats), nil
}

func (a *rideAllocation) holdID() seating.HoldID {
	return seating.NewHoldID(a.request.Ride.ID, a.template.Owner, station.ListSeats(a.seats))
}

// takeHold allocates the seats of a hold, and stores it.
func (a *rideAllocation) takeHold(mode station.Mode) error {
	if err := a.allocateSeats(nil, mode); err != nil {
		return err
	}
	if len(a.seats) == 0 || a.areSeatsLocal {
		return nil
	}
	if err := a.saveHold(); err != nil {
		return err
	}
	a.cachedSeats().setLocalClaims(a.template.Owner, a.seats, time.Now())
	return nil
}

// saveHold writes the hold to the ledger, unless the shared cache has it.
func (a *rideAllocation) saveHold() error {
	if a.seats[0].InRedis {
		return nil
	}
	allocator := a.allocator
	displaced := a.listDisplacedClaims()
	err := allocator.seatStore.UpdateHolds(allocator.ctx, displaced, a.seats)
	if err == nil {
		allocator.seatCache.removeClaims(displaced)
		return nil
	}
	a.releaseSeats()
	_ = a.reloadSeatMap() // If this fails, the next attempt fails with the same cause.
	if breaker.IsResponse(err) || allocator.client.IsStandalone() {
		return err
	}
	return storage.ErrLockTimeout // A connection broke. If the hold committed regardless, it expires.
}

// ReleaseHold ends a hold in every store. A hold that has already ended is not an error,
// and one in a store that is unreachable ends when it expires.
func (a *Allocator) ReleaseHold(ctx context.Context, id seating.HoldID) error {
	hold, seats, err := id.Parse()
	if err != nil || len(seats) == 0 {
		return err
	}
	ride := station.Ride{Departure: &station.Departure{ID: hold.Departure}, Legs: seating.AllLegs}
	claims := a.forgetHold(&seating.Request{Ride: ride, ConfirmedHold: hold.Owner, Preferred: seats})
	a.client.MirrorClaims(claims, nil)
	err = a.seatStore.UpdateHolds(context.WithoutCancel(ctx), claims, nil)
	if err == nil || errors.Is(err, station.ErrUnreachable) {
		return nil
	}
	return station.NewBusyError()
}

// forgetHold removes the hold that request confirms from this process's memory, and returns its claims.
func (a *Allocator) forgetHold(request *seating.Request) []station.Claim {
	if request.ConfirmedHold == 0 {
		return nil
	}
	template := station.Claim{Kind: station.ClaimHeld, Owner: request.ConfirmedHold}
	claims := request.BuildClaims(template, request.Preferred)
	a.inventory.ReleaseHold(request.ConfirmedHold)
	a.seatCache.removeClaims(claims)
	return claims
}

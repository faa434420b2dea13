package pos

import (
	"context"
	"errors"
	"time"

	"wicket/station"
	"wicket/station/allocator"
	"wicket/station/catalog"
	"wicket/station/seating"
	"wicket/station/storage"
	"wicket/station/ticketing"
)

// HoldSeats keeps seats while someone pays. The hold expires by itself.
func (s *Service) HoldSeats(ctx context.Context, request ticketing.HoldRequest) (ticketing.Hold, error) {
	if err := s.limiter.acquire(); err != nil {
		return ticketing.Hold{}, err
	}
	defer s.limiter.release()
	deadline := time.Now().Add(requestTimeout)
	for time.Now().Before(deadline) && ctx.Err() == nil {
		snapshot := s.Catalog()
		hold, err := s.holdOnce(snapshot, request, deadline)
		_, isRejection := errors.AsType[storage.Rejection](err)
		if !isRejection && !isModeChange(err) && !s.isCatalogStale(err, snapshot) {
			return hold, err
		}
	}
	return ticketing.Hold{}, station.NewBusyError()
}

func (s *Service) holdOnce(
	snapshot *catalog.Catalog, request ticketing.HoldRequest, deadline time.Time,
) (ticketing.Hold, error) {
	mode := s.Mode()
	if err := s.checkCanSell(mode); err != nil {
		return ticketing.Hold{}, err
	}
	seatRequest, expires, err := ticketing.CheckHold(snapshot, request, s.Now())
	if err != nil {
		return ticketing.Hold{}, err
	}
	params := allocator.HoldParams{
		Seats: seatRequest, Expires: expires, Seller: request.Seller, UsesToken: request.UsesToken,
	}
	id, seats, err := s.allocator.HoldSeats(params, mode, deadline)
	if err != nil {
		return ticketing.Hold{}, err
	}
	return ticketing.Hold{ID: id, Seats: seats, Expires: expires}, nil
}

// ReleaseHold ends a hold. A hold that has already ended is not an error. A seller can release only its own.
func (s *Service) ReleaseHold(ctx context.Context, actor station.Actor, id seating.HoldID) error {
	if err := id.CheckOwner(actor.Seller); err != nil {
		return err
	}
	return s.allocator.ReleaseHold(ctx, id)
}

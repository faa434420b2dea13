package pos

import (
	"context"
	"errors"

	"wicket/station"
	"wicket/station/allocator"
	"wicket/station/catalog"
	"wicket/station/seating"
	"wicket/station/ticketing"
)

// errAlreadyReleased ends a release that has nothing left to do.
var errAlreadyReleased = errors.New("the reservation is released already")

// Reserve keeps seats for a named buyer until they are paid, released or expired. It draws no ticket number.
// Offline it reserves from the allotment, except for a seller, whose limit only the ledger can count.
func (s *Service) Reserve(ctx context.Context, request ticketing.ReservationRequest) (*station.Reservation, error) {
	if request.Seller != "" { // One at a time, so that the first count below is exact for this terminal.
		unlock, err := s.keys.lockDigest(station.NewDigest(string(station.KindReserve), request.Seller))
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	var built *station.Entry
	build := func(snapshot *catalog.Catalog, isOffline bool) (ticketing.Draft, error) {
		draft, err := ticketing.BuildReservation(snapshot, request, s.NewMetadata(request.Actor))
		built = draft.Entry
		switch {
		case err != nil || request.Seller == "":
			return draft, err
		case isOffline:
			return draft, station.NewNeedsLedgerError()
		}
		return draft, s.allocator.CheckSellerQuota(request.Seller, draft.Seats)
	}
	keyed := keyedRequest{actor: request.Actor, key: request.Key, kind: station.KindReserve, body: request}
	entry, err := s.executeIdempotent(ctx, keyed, command{build: build})
	if err != nil {
		return nil, err
	}
	if entry == built && request.Seller != "" {
		entry = s.releaseIfOverQuota(keyed, entry)
	}
	if entry.Kind == station.KindRelease {
		return nil, allocator.NewReservationLimitError(s.Catalog().Rules.SellerHoldSeats)
	}
	return entry.Reservation.Clone(), nil
}

// releaseIfOverQuota counts the seller's seats again now that entry has committed, because another terminal may
// have taken some at the same time. Above the limit it releases the reservation under the request's key, so that
// a retry is refused too. It returns the entry that holds the key. If the count or the release fails, that is entry.
func (s *Service) releaseIfOverQuota(request keyedRequest, entry *station.Entry) *station.Entry {
	if station.GetErrorCode(s.allocator.CheckSellerQuota(request.actor.Seller, nil)) != station.CodeRateLimited {
		return entry
	}
	key, unlock, err := s.keys.lockKey(request.actor, request.key)
	if err != nil {
		return entry
	}
	defer unlock()
	key.fingerprint = entry.Fingerprint
	key.supersedes = true
	release, err := s.execute(s.ctx, key, s.newReleaseCommand(request.actor, entry.Reservation.ID))
	if err != nil {
		return entry
	}
	return release
}

// PayReservation sells the tickets of a reservation, at its prices. It needs the ledger,
// which lets a reservation be paid once, however many terminals try.
func (s *Service) PayReservation(ctx context.Context, request ticketing.PaymentRequest) (station.Order, error) {
	build := func(snapshot *catalog.Catalog, isOffline bool) (ticketing.Draft, error) {
		if isOffline {
			return ticketing.Draft{}, station.NewNeedsLedgerError()
		}
		reserved, err := s.loadReservedSeats(request.Actor, request.Reservation)
		if err != nil {
			return ticketing.Draft{}, err
		}
		metadata := s.NewMetadata(request.Actor)
		draft, err := ticketing.BuildPayment(snapshot, reserved, request, metadata, s.Terminal.Prefix)
		if err != nil {
			return draft, err
		}
		return draft, s.Shifts.checkOperator(metadata)
	}
	keyed := keyedRequest{actor: request.Actor, key: request.Key, kind: station.KindSale, body: request}
	entry, err := s.executeIdempotent(ctx, keyed, command{build: build})
	if err != nil {
		return station.Order{}, s.explainSeatTaken(request, err)
	}
	var order station.Order
	entry.ApplyTo(&order)
	return order, nil
}

// explainSeatTaken returns the reservation's own error in place of cause,
// if the seats were taken by another terminal's payment of the same reservation.
func (s *Service) explainSeatTaken(request ticketing.PaymentRequest, cause error) error {
	if code := station.GetErrorCode(cause); code != station.CodeSeatTaken && code != station.CodeSoldOut {
		return cause
	}
	reservation, err := s.Queries.GetReservation(s.ctx, request.Actor, request.Reservation)
	if err != nil {
		return station.ToUserError(err) // cause may be wrong, so the caller must try again.
	}
	if err := ticketing.CheckPayable(s.Catalog(), reservation, request.Actor, s.Now()); err != nil {
		return err
	}
	return cause
}

func (s *Service) loadReservedSeats(actor station.Actor, id station.ReservationID) (ticketing.ReservedSeats, error) {
	reservation, err := s.Queries.GetReservation(s.ctx, actor, id)
	if err != nil {
		return ticketing.ReservedSeats{}, err
	}
	departures := station.ListDepartureIDs(reservation.Tickets)
	claims, err := s.client.Ledger.ListClaims(s.ctx, departures)
	if err != nil {
		return ticketing.ReservedSeats{}, station.WrapError("read the reservation's seats", err)
	}
	return ticketing.ReservedSeats{
		Reservation: reservation,
		SeatMaps:    seating.GroupByDeparture(departures, claims),
	}, nil
}

// ReleaseReservation ends a reservation and puts its seats back on sale. One that is released already is not an
// error. A seller can release only its own. It needs the ledger, because another terminal may be taking the payment.
func (s *Service) ReleaseReservation(_ context.Context, actor station.Actor, id station.ReservationID) error {
	unlock, err := s.keys.lockDigest(station.NewDigest(string(station.KindRelease), id.String()))
	if err != nil {
		return err
	}
	defer unlock()
	_, err = s.execute(s.ctx, &keyState{}, s.newReleaseCommand(actor, id))
	if errors.Is(err, errAlreadyReleased) {
		return nil
	}
	return err
}

func (s *Service) newReleaseCommand(actor station.Actor, id station.ReservationID) command {
	build := func(_ *catalog.Catalog, isOffline bool) (ticketing.Draft, error) {
		if isOffline {
			return ticketing.Draft{}, station.NewNeedsLedgerError()
		}
		reservation, err := s.Queries.GetReservation(s.ctx, actor, id)
		switch {
		case err != nil:
			return ticketing.Draft{}, err
		case actor.Seller != "" && actor.Seller != reservation.Seller:
			return ticketing.Draft{}, station.NewReservationNotFoundError(id.String())
		case reservation.State == station.ReservationReleased:
			return ticketing.Draft{}, errAlreadyReleased
		}
		return ticketing.BuildRelease(reservation, s.NewMetadata(actor))
	}
	return command{build: build, isKeyResolved: true}
}

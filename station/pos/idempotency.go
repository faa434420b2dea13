package pos

import (
	"context"
	"errors"
	"slices"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/storage"
	"wicket/station/ticketing"
)

// keyedRequest is a request as its idempotency key identifies it.
type keyedRequest struct {
	actor station.Actor
	key   station.IdempotencyKey
	kind  station.EntryKind
	body  any // see fingerprintRequest
}

// executeIdempotent locks the request's key and calls execute.
func (s *Service) executeIdempotent(ctx context.Context, request keyedRequest, cmd command) (*station.Entry, error) {
	fingerprint, err := fingerprintRequest(s.Catalog().Group.Secret, request.kind, request.body)
	if err != nil {
		return nil, err
	}
	key, unlock, err := s.keys.lockKey(request.actor, request.key)
	if err != nil {
		return nil, err
	}
	defer unlock()
	key.fingerprint = fingerprint
	entry, err := s.execute(ctx, key, cmd)
	if err != nil {
		return s.resolveKeyRace(key, err)
	}
	return entry, nil
}

// racingCodes are the errors of a retry whose first attempt may still commit on another terminal.
var racingCodes = []station.ErrorCode{
	station.CodeSoldOut, station.CodeSeatTaken, station.CodeSeatsUnreachable, station.CodeSalesClosed,
	station.CodeNoFare, station.CodeDuplicatePassenger, station.CodeTooLate, station.CodeWrongState,
	station.CodeAlreadyRefunded, station.CodeAlreadyCollected,
}

// resolveKeyRace handles a request that failed with cause. It returns the ledger's entry for key if
// another channel terminal committed one, or if the journal has pruned it. Otherwise it returns cause.
//
// On a channel terminal it first commits a station.KindRejection entry under the key, so that an
// in-doubt attempt on another terminal cannot commit after the client has been rejected.
func (s *Service) resolveKeyRace(key *keyState, cause error) (*station.Entry, error) {
	err := cause
	if s.Terminal.Kind == station.TerminalChannel && slices.Contains(racingCodes, station.GetErrorCode(cause)) {
		rejectionKey := *key
		rejectionKey.fingerprint = station.Digest{}
		_, err = s.reserveKey(&rejectionKey, station.KindRejection, station.Actor{})
		if err == nil {
			return nil, cause
		}
	}
	if !errors.Is(err, storage.ErrKeyTaken) {
		return nil, err
	}
	holder, err := s.keys.ledgerLookups.Do(key.digest)
	switch {
	case err != nil || holder == nil:
		return nil, station.NewInDoubtError()
	case holder.Kind != station.KindRejection:
		return holder, key.checkMatches(holder)
	case errors.Is(cause, storage.ErrKeyTaken):
		return nil, station.NewInDoubtError()
	}
	return nil, cause // Another terminal has rejected the request too.
}

// reserveKey records an entry of kind that has no effect except to hold key.
func (s *Service) reserveKey(key *keyState, kind station.EntryKind, actor station.Actor) (*station.Entry, error) {
	return s.execute(s.ctx, key, command{
		isKeyResolved: true,
		build: func(*catalog.Catalog, bool) (ticketing.Draft, error) {
			return ticketing.Draft{Entry: station.NewEntry(kind, s.NewMetadata(actor))}, nil
		},
	})
}

// FindOrderByKey returns the current state of the order that was sold under key.
func (s *Service) FindOrderByKey(
	ctx context.Context, actor station.Actor, key station.IdempotencyKey,
) (station.Order, error) {
	state, unlock, err := s.keys.lockKey(actor, key)
	if err != nil {
		return station.Order{}, err
	}
	defer unlock()
	previous, found, err := s.keys.findPrevious(state)
	switch {
	case err != nil:
		return station.Order{}, err
	case found && previous.OrderID != 0:
		return s.Queries.GetOrder(ctx, actor, previous.OrderID)
	case found && previous.Reservation != nil:
		return station.Order{}, station.Errorf(station.CodeWrongState,
			"this key made reservation %s, and sold nothing", previous.Reservation.ID.String())
	case found:
		return station.Order{}, newKeyCancelledError()
	case s.Terminal.Kind == station.TerminalChannel && s.Mode() == station.ModeOffline:
		return station.Order{}, station.NewNeedsLedgerError()
	}
	return station.Order{}, station.Errorf(station.CodeNotFound,
		"nothing has been sold under this key; send the sale again, or cancel the key")
}

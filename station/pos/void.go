package pos

import (
	"context"
	"errors"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/storage"
	"wicket/station/ticketing"
)

// Void ends tickets that were sold by mistake. Offline, it works only for this
// terminal's own sales that were never sent, which no other terminal can refund.
func (s *Service) Void(ctx context.Context, request ticketing.VoidRequest) (station.Receipt, error) {
	build := func(snapshot *catalog.Catalog, order station.Order) (ticketing.Draft, error) {
		metadata := s.NewMetadata(request.Actor)
		draft, err := ticketing.BuildVoid(snapshot, order, request, metadata)
		if err != nil {
			return draft, err
		}
		return draft, s.Shifts.checkOperator(metadata)
	}
	keyed := keyedRequest{actor: request.Actor, key: request.Key, kind: station.KindVoid, body: request}
	return newReceipt(s.executeIdempotent(ctx, keyed, s.newVoidCommand(request.Selection().OrderQuery(), build)))
}

// CancelKey makes sure that key has no sale and never will. If it had one,
// that is voided, and the receipt says what to pay back. It is idempotent.
func (s *Service) CancelKey(
	_ context.Context, actor station.Actor, key station.IdempotencyKey,
) (station.Receipt, error) {
	state, unlock, err := s.keys.lockKey(actor, key)
	if err != nil {
		return station.Receipt{}, err
	}
	defer unlock()
	// The sale may commit on another channel terminal between the look-up and the commit here.
	const maxAttempts = 3
	for range maxAttempts {
		entry, err := s.cancelOnce(actor, *state)
		if !errors.Is(err, storage.ErrKeyTaken) {
			return newReceipt(entry, err)
		}
	}
	return station.Receipt{}, station.NewInDoubtError()
}

func (s *Service) cancelOnce(actor station.Actor, key keyState) (*station.Entry, error) {
	previous, found, err := s.keys.findPrevious(&key)
	switch {
	case err != nil:
		return nil, err
	case !found:
		return s.reserveKey(&key, station.KindCancel, actor)
	case previous.Kind == station.KindCancel:
		return previous, nil
	case previous.Kind != station.KindSale:
		return nil, station.Errorf(station.CodeWrongState,
			"this key belongs to a %s, and only a sale can be cancelled", string(previous.Kind))
	}
	key.supersedes = true
	build := func(snapshot *catalog.Catalog, order station.Order) (ticketing.Draft, error) {
		if order.ID == 0 {
			return ticketing.Draft{}, station.NewInDoubtError() // The sale is being uploaded.
		}
		return ticketing.BuildCancellation(snapshot, order, s.NewMetadata(actor))
	}
	cmd := s.newVoidCommand(station.OrderQuery{ID: previous.OrderID, Limit: 1}, build)
	cmd.isKeyResolved = true
	return s.execute(s.ctx, &key, cmd)
}

type buildVoidFunc func(*catalog.Catalog, station.Order) (ticketing.Draft, error)

// newVoidCommand voids tickets of the order that filter finds: in the
// journal alone if its sale was never sent, and otherwise through the ledger.
func (s *Service) newVoidCommand(filter station.OrderQuery, build buildVoidFunc) command {
	return command{
		applyLocally: func(key *keyState) (*station.Entry, bool, error) {
			return s.voidQueuedSale(key, filter, build)
		},
		build: func(snapshot *catalog.Catalog, isOffline bool) (ticketing.Draft, error) {
			order, err := s.findLedgerOrder(s.ctx, filter, isOffline)
			if err != nil {
				return ticketing.Draft{}, err
			}
			return build(snapshot, order)
		},
	}
}

// voidQueuedSale reports false if filter finds no sale in storage.StateQueued.
func (s *Service) voidQueuedSale(
	key *keyState, filter station.OrderQuery, build buildVoidFunc,
) (entry *station.Entry, isApplied bool, err error) {
	if s.pipeline.UnsyncedCount() == 0 {
		return nil, false, nil
	}
	resumeUploads := s.pipeline.PauseUploads()
	defer resumeUploads()
	order, state, err := s.Queries.FindJournalOrder(s.ctx, filter)
	if err != nil || state != storage.StateQueued {
		return nil, false, err
	}
	draft, err := build(s.Catalog(), order)
	if err != nil {
		return nil, false, err
	}
	entry = draft.Entry
	// The ledger still has these seats as this terminal's allotment, so they return to the inventory.
	for _, claim := range entry.RemovedClaims {
		claim.Kind = station.ClaimAllotted
		claim.Owner = int64(s.Terminal.ID)
		entry.AddedClaims = append(entry.AddedClaims, claim)
	}
	key.writeTo(entry)
	if err := s.pipeline.Enqueue(entry); err != nil {
		return nil, false, err
	}
	return entry, true, nil
}

package transfer

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"wicket/station"
	"wicket/station/peer"
)

// bulkTimeout limits a transfer for which no buyer waits.
const bulkTimeout = 5 * time.Second

// transferRequest asks a terminal for those legs of Seats that it has.
type transferRequest struct {
	Receiver peer.Incarnation `json:"receiver"`
	Seats    []station.Claim  `json:"seats"`
	// ConfirmedHold is the token of a hold on the sender's allotment that ends with this request.
	ConfirmedHold int64 `json:"hold,omitempty"`
}

const transferRoute peer.Route[transferRequest, []station.Claim] = "seats/transfer"

// Fetch asks the owner of each of claims for it, and adds what it gets to the inventory. It returns an error only
// if the journal cannot be written. A holder may be unreachable, or may no longer have a seat.
func (s *Service) Fetch(ctx context.Context, claims []station.Claim, confirmedHold int64) error {
	claimsByHolder := map[station.TerminalID][]station.Claim{}
	for _, claim := range claims {
		if claim.Holder() != s.terminal.ID {
			claimsByHolder[claim.Holder()] = append(claimsByHolder[claim.Holder()], claim)
		}
	}
	var calls errgroup.Group // Concurrent receipts share a journal write.
	for holder, seats := range claimsByHolder {
		calls.Go(func() error {
			request := transferRequest{Receiver: s.network.Incarnation, Seats: seats, ConfirmedHold: confirmedHold}
			transferred, err := s.network.Call(ctx, holder, transferRoute, request)
			if err != nil {
				s.client.Log.Debug("fetching seats", "cause", err)
				return nil
			}
			return s.receiveSeats(transferred)
		})
	}
	return calls.Wait()
}

// FetchInBulk is Fetch for many seats, for which no buyer waits.
func (s *Service) FetchInBulk(ctx context.Context, claims []station.Claim) error {
	ctx, cancel := context.WithTimeout(ctx, bulkTimeout)
	defer cancel()
	return s.Fetch(ctx, claims, 0)
}

// serveTransfer is rule 1.
func (s *Service) serveTransfer(
	ctx context.Context, receiver station.Terminal, request transferRequest,
) ([]station.Claim, error) {
	if err := s.pipeline.Session.HaltError(); err != nil {
		return nil, err
	}
	if receiver.ID == s.terminal.ID || !receiver.Kind.Sells() {
		return nil, fmt.Errorf("terminal %s cannot receive seats", receiver.Name)
	}
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("the receiver has stopped waiting: %w", err)
	}
	s.inventory.BeginCheckout()
	defer s.inventory.FinishCheckout()
	s.inventory.ReleaseHold(request.ConfirmedHold)
	removed := s.inventory.RemoveTransferable(request.Seats, s.client.Now())
	if len(removed) == 0 {
		return nil, nil
	}
	transferred := slices.Clone(removed)
	for i := range transferred {
		transferred[i].Owner = int64(receiver.ID)
		transferred[i].Lease = transferred[i].Lease.NextHop()
	}
	if err := s.journalTransfer(transferred); err != nil {
		s.inventory.Add(station.ReservedResources{Seats: removed})
		return nil, err
	}
	s.outbox.add(receiver.ID, delivery{Receiver: request.Receiver, Seats: transferred})
	return transferred, nil
}

// receiveSeats is rule 2. If the journal cannot be written, the seats stay unused until rule 5 releases them.
func (s *Service) receiveSeats(claims []station.Claim) error {
	s.inventory.BeginCheckout()
	defer s.inventory.FinishCheckout()
	unseen := s.inventory.MarkSeen(claims)
	if len(unseen) == 0 {
		return nil
	}
	return s.journalTransfer(unseen)
}

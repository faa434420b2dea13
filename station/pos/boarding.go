package pos

import (
	"context"
	"errors"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/internal/sliceutil"
	"wicket/station/storage"
	"wicket/station/ticketing"
)

// Board uses a ticket up. Offline it trusts a code's signature, and rejects what a gate in reach has seen before.
// The ticket that it returns then has only its number and departure, unless it was sold here.
func (s *Service) Board(_ context.Context, request ticketing.BoardRequest) (station.Ticket, error) {
	code, key, unlock, err := s.lockBoarding(request.Code)
	if err != nil {
		return station.Ticket{}, err
	}
	defer unlock()
	previous, err := s.pipeline.FindByKey(key.digest)
	if err != nil {
		return station.Ticket{}, err
	}
	// If this terminal has boarded the ticket before, only the ledger can show that this was undone.
	var duplicateErr error
	if previous.State.IsEffective() && previous.Kind == station.KindBoard {
		duplicateErr = ticketing.CheckIssued(s.Catalog(), sliceutil.First(previous.Receipt().Changed))
		isUploaded := previous.State == storage.StateUnacknowledged || previous.State == storage.StateCommitted
		if s.Mode() == station.ModeOffline || !isUploaded {
			return station.Ticket{}, duplicateErr
		}
	}
	key.supersedes = previous.Entry != nil && previous.State != storage.StatePending

	defer s.gates.endScan(code.Number)
	needsSharing := false
	build := func(snapshot *catalog.Catalog, isOffline bool) (ticketing.Draft, error) {
		draft, err := s.buildBoarding(snapshot, request, code, isOffline)
		if err == nil && draft.SkipLedger {
			err = duplicateErr
		}
		if err != nil {
			return draft, err
		}
		needsSharing = draft.SkipLedger
		return draft, s.checkOtherGates(snapshot, draft)
	}
	cmd := command{build: build, isKeyResolved: true}
	entry, err := s.execute(s.ctx, key, cmd)
	if station.GetErrorCode(err) == station.CodeInDoubt {
		// The passenger cannot wait, and a second entry for one boarding is harmless.
		key.supersedes = true
		entry, err = s.execute(s.ctx, key, cmd)
	}
	if errors.Is(err, storage.ErrKeyTaken) {
		err = station.NewInDoubtError()
	}
	if err == nil && needsSharing {
		s.gates.shareBoarding(newBoardingEvent(entry, code.Number))
	}
	return getChangedTicket(entry, err)
}

// checkOtherGates returns an error if another gate has boarded the ticket of draft, or is about to.
func (s *Service) checkOtherGates(snapshot *catalog.Catalog, draft ticketing.Draft) error {
	ticket := draft.Entry.Changes[0].Ticket
	other, err := s.gates.claimTicket(ticket, !draft.SkipLedger)
	if err != nil || !other.isBoarding() {
		return err
	}
	ticket.Changed.Metadata = station.Metadata{Terminal: other.Terminal, At: other.At}
	return ticketing.CheckIssued(snapshot, ticket)
}

func (s *Service) buildBoarding(
	snapshot *catalog.Catalog, request ticketing.BoardRequest, code catalog.TicketCode, isOffline bool,
) (ticketing.Draft, error) {
	seller := request.Seller
	if code.Departure != 0 {
		seller = "" // Whoever has the signed code may board with it, whoever sold it.
	}
	ticket, isFromLedger, err := s.findBoardingTicket(seller, code, isOffline)
	if err != nil {
		return ticketing.Draft{}, err
	}
	scan := ticketing.GateScan{
		Ticket:       ticket,
		IsFromLedger: isFromLedger,
		Code:         code,
		Station:      s.Terminal.Station,
		Departure:    request.Departure,
	}
	return ticketing.BuildBoarding(snapshot, scan, s.NewMetadata(request.Actor))
}

// UndoBoarding returns the boarded ticket that codeText names to station.TicketIssued, and logs that.
// It needs actor.Approver. It also needs the ledger, because the ticket can then be refunded.
func (s *Service) UndoBoarding(_ context.Context, actor station.Actor, codeText string) (station.Ticket, error) {
	code, key, unlock, err := s.lockBoarding(codeText)
	if err != nil {
		return station.Ticket{}, err
	}
	defer unlock()
	key.supersedes = true // The entry takes the boarding's key, so that this terminal accepts the ticket offline again.
	build := func(snapshot *catalog.Catalog, isOffline bool) (ticketing.Draft, error) {
		ticket, err := s.findLedgerTicket(actor.Seller, code.Number, isOffline)
		if err != nil {
			return ticketing.Draft{}, err
		}
		return ticketing.BuildUnboarding(snapshot, ticket, s.NewMetadata(actor))
	}
	return getChangedTicket(s.execute(s.ctx, key, command{build: build, isKeyResolved: true}))
}

// lockBoarding parses a ticket code, or a bare number, for which code.Departure is zero.
// It locks the key under which this terminal records that ticket's boardings.
func (s *Service) lockBoarding(codeText string) (code catalog.TicketCode, key *keyState, unlock func(), err error) {
	code.Number, err = station.ParseTicketNumber(codeText)
	if err != nil {
		code, err = s.Catalog().ParseTicketCode(codeText)
	}
	if err != nil {
		return code, nil, nil, err
	}
	key = &keyState{digest: newBoardingKey(s.Terminal.ID, code.Number)}
	unlock, err = s.keys.lockDigest(key.digest)
	return code, key, unlock, err
}

func getChangedTicket(entry *station.Entry, err error) (station.Ticket, error) {
	receipt, err := newReceipt(entry, err)
	return sliceutil.First(receipt.Changed), err
}

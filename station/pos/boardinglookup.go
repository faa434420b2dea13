package pos

import (
	"fmt"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/internal/ctxutil"
	"wicket/station/internal/sliceutil"
)

const (
	// onlineHeartbeatMaxAge exceeds the longest interval between the heartbeats of a terminal that is online.
	onlineHeartbeatMaxAge = 5 * time.Second
	heartbeatPollInterval = 100 * time.Millisecond
)

// findBoardingTicket returns the ticket that code names. Online, a ticket that the ledger
// lacks is accepted only if its sale can still be in a terminal's journal.
func (s *Service) findBoardingTicket(
	seller string, code catalog.TicketCode, isOffline bool,
) (ticket station.Ticket, isFromLedger bool, err error) {
	isSigned := code.Departure != 0
	ticket, ledgerErr := s.findLedgerTicket(seller, code.Number, isOffline)
	if !isOffline && (station.GetErrorCode(ledgerErr) != station.CodeNotFound || !isSigned) {
		return ticket, true, ledgerErr
	}
	order, err := s.findUnsyncedOrder(seller, code)
	if err != nil {
		return ticket, false, err
	}
	ticket, isKnown := order.Ticket(code.Number)
	switch {
	case isKnown && (!isSigned || code.Departure == ticket.Departure):
		return ticket, false, nil
	case !isSigned:
		return station.Ticket{}, false, ledgerErr
	}
	ticket = station.Ticket{Number: code.Number, Departure: code.Departure, State: station.TicketIssued}
	if isOffline {
		return ticket, false, nil
	}
	isPossible, err := s.isUnsyncedSalePossible(code)
	if err != nil || isPossible {
		return ticket, false, err
	}
	ticket, err = s.findLedgerTicket(seller, code.Number, false) // The sale may have been uploaded meanwhile.
	if station.GetErrorCode(err) == station.CodeNotFound {
		err = station.Errorf(station.CodeNotFound,
			"the ledger has no sale of ticket %s; send the passenger to a window", code.Number.String())
	}
	return ticket, true, err
}

// findUnsyncedOrder asks the other terminals only for a bare number, because a signed code boards without them.
func (s *Service) findUnsyncedOrder(seller string, code catalog.TicketCode) (station.Order, error) {
	filter := station.OrderQuery{Ticket: code.Number, Seller: seller}
	if code.Departure == 0 {
		return s.Queries.FindUnsyncedOrder(s.ctx, filter)
	}
	order, _, err := s.Queries.FindJournalOrder(s.ctx, filter)
	return order, err
}

func (s *Service) findLedgerTicket(seller string, number station.TicketNumber, isOffline bool) (station.Ticket, error) {
	order, err := s.findLedgerOrder(s.ctx, station.OrderQuery{Ticket: number, Seller: seller, Limit: 1}, isOffline)
	if err != nil {
		return station.Ticket{}, err
	}
	return order.RequireTicket(number)
}

// isUnsyncedSalePossible reports whether code's number is in the block of another terminal with unsynced sales.
func (s *Service) isUnsyncedSalePossible(code catalog.TicketCode) (bool, error) {
	for _, terminal := range s.Catalog().ListActiveTerminals() {
		if terminal.ID == s.Terminal.ID || !terminal.Kind.SellsOffline() {
			continue
		}
		block, err := s.client.Ledger.ListReservedNumbers(s.ctx, terminal.ID)
		if err != nil {
			return false, station.WrapError("read the block of terminal "+terminal.Name, err)
		}
		if slices.Contains(block, code.Number) {
			return s.mayHaveUnsyncedSale(terminal.ID, code.Departure)
		}
	}
	return false, nil
}

// mayHaveUnsyncedSale waits for the next heartbeat of terminal, because the last one may predate an outage.
func (s *Service) mayHaveUnsyncedSale(terminal station.TerminalID, id station.DepartureID) (bool, error) {
	isOther := func(heartbeat station.Heartbeat) bool { return heartbeat.Terminal != terminal }
	var firstReceivedAt time.Time
	for {
		heartbeats, err := s.client.Ledger.ListHeartbeats(s.ctx)
		if err != nil {
			return false, station.WrapError("list heartbeats", err)
		}
		heartbeat := sliceutil.First(slices.DeleteFunc(heartbeats, isOther))
		switch {
		case heartbeat.Unsynced > 0 || heartbeat.Mode == station.ModeOffline:
			return true, nil
		case !heartbeat.Running:
			// It released its seats, so after an offline start it can sell only unreserved departures.
			departure, err := s.Catalog().FindDeparture(id)
			return err == nil && departure.IsUnreserved(), nil
		case heartbeat.Age > onlineHeartbeatMaxAge:
			return true, nil
		case firstReceivedAt.IsZero():
			firstReceivedAt = heartbeat.ReceivedAt
		case !heartbeat.ReceivedAt.Equal(firstReceivedAt):
			return false, nil
		}
		if err := ctxutil.Sleep(s.ctx, heartbeatPollInterval); err != nil {
			return false, fmt.Errorf("wait for a heartbeat: %w", err)
		}
	}
}

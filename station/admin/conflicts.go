package admin

import (
	"context"
	"slices"
	"strconv"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/internal/sliceutil"
	"wicket/station/ticketing"
)

// ResolveConflict closes a conflict. A reseat takes the best free seat, on the departure target
// if that is not zero. A refund has no fee. The receipt has the ticket's new state.
func (s *Service) ResolveConflict(
	ctx context.Context,
	actor station.Actor,
	id station.ConflictID,
	resolution station.Resolution,
	target station.DepartureID,
) (station.Receipt, error) {
	var entry *station.Entry
	err := s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) error {
		conflicts, err := s.client.Ledger.ListConflicts(ctx, false)
		if err != nil {
			return station.WrapError("list the conflicts", err)
		}
		index := slices.IndexFunc(conflicts, func(conflict station.Conflict) bool { return conflict.ID == id })
		if index < 0 {
			return station.Errorf(
				station.CodeNotFound,
				"there is no open conflict %d; `wicket conflicts` lists them",
				int64(id),
			)
		}
		conflict := conflicts[index]
		entry = tx.NewEntry(station.KindAuditEvent)
		entry.ResolvedConflict = id
		entry.AuditEvent = station.AuditEvent{
			Action:  station.ActionResolveConflict,
			Subject: strconv.FormatInt(int64(id), 10),
			Detail:  string(resolution),
			Amount:  conflict.Amount,
		}
		return s.applyResolution(ctx, snapshot, entry, conflict, resolution, target)
	})
	if err != nil {
		return station.Receipt{}, err
	}
	return entry.Receipt(), nil
}

func (s *Service) applyResolution(
	ctx context.Context,
	snapshot *catalog.Catalog,
	entry *station.Entry,
	conflict station.Conflict,
	resolution station.Resolution,
	target station.DepartureID,
) error {
	if err := conflict.CheckResolution(resolution); err != nil {
		return err
	}
	if resolution == station.ResolutionAccept || conflict.Kind == station.ConflictNotBooked {
		return nil // No ticket changes.
	}
	ticket, order, err := s.Queries.GetTicket(ctx, station.Actor{}, conflict.Ticket)
	if err != nil {
		return err
	}
	if err := ticketing.CheckIssued(snapshot, ticket); err != nil {
		return err
	}
	if resolution == station.ResolutionRefund {
		entry.Kind = station.KindRefund
		entry.RefundTicket(ticket, 0, station.RefundConflict)
		ticketing.EndTicketExtras(entry, order)
		entry.Payments = snapshot.Prices.SplitRefund(order.Payments, entry.Receipt().Refunded)
		return nil
	}
	entry.Kind = station.KindMove
	if target == 0 {
		target = ticket.Departure
	}
	return s.ReseatTicket(ctx, snapshot, entry, ticket, target)
}

// ReseatTicket adds to entry the move of ticket to the best free seat of the departure target.
// It returns SeatsAllottedError if only terminals' allotments are in the way.
func (s *Service) ReseatTicket(
	ctx context.Context,
	snapshot *catalog.Catalog,
	entry *station.Entry,
	ticket station.Ticket,
	target station.DepartureID,
) error {
	ride, err := snapshot.FindRide(target, ticket.From, ticket.To)
	if err != nil {
		return err
	}
	if ride.IsCancelled() {
		return station.Errorf(station.CodeSalesClosed, "%s is cancelled; choose another departure", ride.Trip)
	}
	seatMaps, err := s.client.LoadSeatMaps(ctx, []station.DepartureID{target})
	if err != nil {
		return err
	}
	seats := seatMaps[target]
	request := snapshot.NewSeatRequest(ride, ticket.FareType)
	now := s.Now()
	bestSeats := request.FindBestSeats(seats, now)
	switch {
	case bestSeats != nil || request.IsEmpty():
	case request.FindCandidates(seats, now, station.ClaimAllotted) != nil:
		return SeatsAllottedError(target)
	default:
		return request.NewShortageError(seats, now)
	}
	seat := sliceutil.First(bestSeats)
	removeExpiredHolds(entry, seats, seat, now)
	entry.MoveTicket(ticket, ride, seat)
	return nil
}

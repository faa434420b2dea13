package admin

import (
	"context"
	"slices"
	"strconv"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/client"
	"wicket/station/seating"
)

// DispatchResult is what a supervisor's change to a departure did.
type DispatchResult struct {
	*station.Departure
	Gates          []StopGate       // that were changed
	Moved          []station.Ticket // in their new state; their passengers need new copies
	PassengerCount int              // who still hold tickets for it
	// Reservations are the open ones that are still on it, and MovedReservations those that got other seats.
	Reservations, MovedReservations []*station.Reservation
	// HasNewCarrier is set if the bus is not that of the carrier which the timetable or the previous bus had.
	HasNewCarrier bool
	// UnreachableTerminals names the terminals that hold its seats and cannot be told, so they may go on selling them.
	UnreachableTerminals []string
	// IsOffline means that the change was made without the ledger. Its passengers and reservations are then unknown.
	IsOffline bool
}

// departureUpdate is a departure while it is being changed. No sale commits meanwhile.
type departureUpdate struct {
	*station.Departure // a copy
	catalog            *catalog.Catalog
	tx                 *Tx
	now                time.Time

	seats      *seating.SeatMap
	tickets    []station.Ticket // those that are valid for travel
	moved      []station.Ticket
	auditEntry *station.Entry // is applied first

	reservations, movedReservations []*station.Reservation // as in DispatchResult
}

// updateDeparture stores the departure id as edit leaves it. edit returns the detail for the audit log.
func (s *Service) updateDeparture(
	ctx context.Context,
	actor station.Actor,
	id station.DepartureID,
	action string,
	edit func(*departureUpdate) (string, error),
) (DispatchResult, error) {
	var u *departureUpdate
	err := s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) error {
		u = &departureUpdate{catalog: snapshot, tx: tx, now: s.Now(), auditEntry: tx.NewEntry(station.KindAuditEvent)}
		if err := u.load(ctx, s.client, id); err != nil {
			return err
		}
		var err error
		u.reservations, err = s.Queries.ListClaimReservations(ctx, u.seats.AllClaims())
		if err != nil {
			return err
		}
		subject := snapshot.FormatDeparture(u.Departure)
		detail, err := edit(u)
		if err != nil {
			return err
		}
		u.auditEntry.AuditEvent = station.AuditEvent{Action: action, Subject: subject, Detail: detail}
		tx.PutDeparture(u.Departure)
		return nil
	})
	if err != nil {
		return DispatchResult{}, err
	}
	result := DispatchResult{Departure: u.Departure, Moved: u.moved, PassengerCount: len(u.tickets)}
	result.Reservations = u.reservations
	result.MovedReservations = u.movedReservations
	for _, claim := range station.FilterAllotted(u.seats.AllClaims()) {
		holder := u.catalog.Terminal(station.TerminalID(claim.Owner))
		if !s.client.ListAliveTerminals(ctx)[holder.ID] && !slices.Contains(result.UnreachableTerminals, holder.Name) {
			result.UnreachableTerminals = append(result.UnreachableTerminals, holder.Name)
		}
	}
	return result, nil
}

// findUnfinishedDeparture returns the departure id, unless it is too long ago to be changed.
func findUnfinishedDeparture(
	snapshot *catalog.Catalog, id station.DepartureID, now time.Time,
) (*station.Departure, error) {
	departure, err := snapshot.FindDeparture(id)
	if err == nil && now.Sub(departure.FullRoute().Arrives()) > station.MaxDelay {
		return nil, station.Errorf(station.CodeTooLate,
			"%s has finished its run; check the date", snapshot.FormatDeparture(departure))
	}
	return departure, err
}

func (u *departureUpdate) load(ctx context.Context, storeClient *client.Client, id station.DepartureID) error {
	departure, err := findUnfinishedDeparture(u.catalog, id, u.now)
	if err != nil {
		return err
	}
	seatMaps, err := storeClient.LoadSeatMaps(ctx, []station.DepartureID{id})
	if err != nil {
		return err
	}
	tickets, err := storeClient.Ledger.ListDepartureTickets(ctx, id)
	if err != nil {
		return station.WrapError("list the departure's tickets", err)
	}
	u.Departure = departure.Clone()
	u.seats = seatMaps[id]
	u.tickets = slices.DeleteFunc(tickets, func(t station.Ticket) bool { return !t.State.IsValidForTravel() })
	return nil
}

// StopSales pauses a departure's sales.
func (s *Service) StopSales(ctx context.Context, actor station.Actor, id station.DepartureID) (DispatchResult, error) {
	return s.setStatus(ctx, actor, id, station.ActionSalesStop, station.DepartureStopped)
}

// ResumeSales puts a stopped departure back on sale.
func (s *Service) ResumeSales(
	ctx context.Context,
	actor station.Actor,
	id station.DepartureID,
) (DispatchResult, error) {
	return s.setStatus(ctx, actor, id, station.ActionSalesResume, station.DepartureRunning)
}

// CancelDeparture cancels a departure permanently. Its tickets can then be refunded or exchanged without a fee.
func (s *Service) CancelDeparture(
	ctx context.Context,
	actor station.Actor,
	id station.DepartureID,
) (DispatchResult, error) {
	return s.setStatus(ctx, actor, id, station.ActionDepartureCancel, station.DepartureCancelled)
}

func (s *Service) setStatus(
	ctx context.Context,
	actor station.Actor,
	id station.DepartureID,
	action string,
	status station.DepartureStatus,
) (DispatchResult, error) {
	return s.updateDispatchState(ctx, actor, id, action, func(d *station.Departure) { d.Status = status })
}

// ParseDelay reads a delay in minutes.
func ParseDelay(text string) (time.Duration, error) {
	count, err := strconv.ParseUint(station.NormalizeWidth(text), 10, 16)
	if err != nil {
		return 0, newDelayError()
	}
	return station.Minutes(int(count)), nil
}

func newDelayError() error {
	return station.Errorf(
		station.CodeInvalid,
		"a delay is from 0 to %d minutes; for a longer one, add an extra bus and move the passengers",
		int(station.MaxDelay.Minutes()),
	)
}

// SetDelay records how much later than scheduled a departure runs. Sales and refund fees follow the new time.
func (s *Service) SetDelay(
	ctx context.Context,
	actor station.Actor,
	id station.DepartureID,
	delay time.Duration,
) (DispatchResult, error) {
	if delay < 0 || delay > station.MaxDelay {
		return DispatchResult{}, newDelayError()
	}
	setDelay := func(d *station.Departure) { d.Delay = delay }
	return s.updateDispatchState(ctx, actor, id, station.ActionDepartureDelay, setDelay)
}

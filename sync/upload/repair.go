package upload

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/client"
	"wicket/station/storage"
)

const (
	// maxRepairCount is how often an entry is repaired before all of it becomes a conflict.
	maxRepairCount = 5
	// ticketUploadTimeout is how long a boarding waits for the terminal that sold its ticket to upload it.
	ticketUploadTimeout = 24 * time.Hour
)

var (
	// ErrRedundant means that an entry can be dropped, because the ledger needs nothing from it.
	ErrRedundant         = errors.New("the ledger needs nothing from the entry")
	errDependencyMissing = errors.New("the entry depends on one that another terminal has yet to upload")
)

// CheckAgainstCatalog adds conflicts for tickets that were sold offline, on a departure
// that has since been cancelled, that had left, or on a seat that it no longer has. It gives the tickets of a
// reassigned departure its carrier, and sets the attempt's revision.
func CheckAgainstCatalog(attempt *storage.Attempt, snapshot *catalog.Catalog) {
	if len(attempt.Tickets) == 0 {
		attempt.Revision = station.AnyRevision
		return
	}
	attempt.Revision = snapshot.Revision
	for i, ticket := range attempt.Tickets {
		departure, err := snapshot.FindDeparture(ticket.Departure)
		if err == nil && departure.IsReassigned {
			attempt.Tickets[i].Carrier = departure.Carrier
		}
		switch {
		case err != nil || departure.IsCancelled():
			detail := "sold offline for " + ticket.Trip + ", which does not run"
			attempt.AddConflict(station.ConflictCancelled, ticket.Number, ticket.Fare, detail)
		case departure.HadLeftBy(ticket.Legs.From, attempt.At):
			detail := "sold offline for " + ticket.Trip + ", which had left"
			attempt.AddConflict(station.ConflictCancelled, ticket.Number, ticket.Fare, detail)
		case ticket.Seat != 0 && !departure.HasSeat(ticket.Seat):
			removeSeat(attempt, &attempt.Tickets[i])
		}
	}
}

// removeSeat takes the seat from one of attempt's tickets, and adds the conflict that says so.
func removeSeat(attempt *storage.Attempt, ticket *station.Ticket) {
	detail := fmt.Sprintf("seat %s on %s was sold offline after it had been reclaimed", ticket.Seat, ticket.Trip)
	attempt.AddConflict(station.ConflictSeatLost, ticket.Number, ticket.Fare, detail)
	attempt.AddedClaims = slices.DeleteFunc(attempt.AddedClaims, func(claim station.Claim) bool {
		return claim == ticket.Claim()
	})
	ticket.Seat = 0
}

// Repairer gets entries that were already acknowledged into a ledger that rejects them.
type Repairer struct {
	client *client.Client
	orders storage.OrderReader
}

// NewRepairer returns a Repairer that reads the ledger of storeClient.
func NewRepairer(storeClient *client.Client) *Repairer {
	return &Repairer{client: storeClient, orders: storeClient.Ledger}
}

// CommitOrConflict calls send until the ledger accepts attempt. Each part that the ledger rejects becomes a
// conflict. If that is not enough, one conflict holds the whole entry. It may return ErrRedundant.
func (r *Repairer) CommitOrConflict(
	ctx context.Context, attempt *storage.Attempt, send func(context.Context, *storage.Attempt) error,
) error {
	for repairCount := 0; ; repairCount++ {
		err := send(ctx, attempt)
		if !storage.IsPermanentRejection(err) {
			return err
		}
		if attempt.ConflictOnly {
			attempt.ClearConflictMetadata(r.client.Today())
			return send(ctx, attempt)
		}
		if repairCount < maxRepairCount {
			err = r.repairEntry(ctx, attempt, err)
		}
		if storage.IsPermanentRejection(err) {
			attempt.ConvertToConflict(err)
		} else if err != nil {
			return err
		}
	}
}

// repairEntry changes attempt so that it no longer causes rejection. It returns a rejection if no change would help.
func (r *Repairer) repairEntry(ctx context.Context, attempt *storage.Attempt, rejection error) error {
	issuesTickets := len(attempt.Tickets) > 0
	switch {
	case attempt.Kind == station.KindStock:
		// A grant that a recovery replayed. Its terminal discards what the ledger does not have.
		return ErrRedundant
	case attempt.Kind == station.KindRejection:
		return ErrRedundant
	case errors.Is(rejection, storage.ErrKeyTaken):
		attempt.Supersedes = true
	case errors.Is(rejection, storage.ErrVersionMismatch) && attempt.Reservation != nil:
		return repairReservationVersion(attempt)
	case errors.Is(rejection, storage.ErrSeatTaken) && attempt.Kind == station.KindReserve:
		return r.repairReservedSeats(ctx, attempt)
	case errors.Is(rejection, storage.ErrSeatTaken) && issuesTickets:
		return r.repairSeats(ctx, attempt)
	case errors.Is(rejection, storage.ErrSeatTaken) && attempt.Kind != station.KindMove:
		attempt.AddedClaims = nil // A void, whose seats were to return to the allotment.
	case errors.Is(rejection, storage.ErrDuplicatePassenger) && issuesTickets:
		return r.flagDuplicatePassengers(ctx, attempt)
	case errors.Is(rejection, storage.ErrVersionMismatch) && attempt.Kind == station.KindBoard:
		return r.repairBoarding(ctx, attempt)
	default:
		return rejection
	}
	return nil
}

// repairSeats ends the holds and reservations on the tickets' seats, and removes the seats that something else has.
func (r *Repairer) repairSeats(ctx context.Context, attempt *storage.Attempt) error {
	seatMaps, err := r.client.LoadSeatMaps(ctx, station.ListDepartureIDs(attempt.Tickets))
	if err != nil {
		return err
	}
	isUnpaid := func(claim station.Claim) bool {
		return claim.Kind == station.ClaimHeld || claim.Kind == station.ClaimReserved
	}
	for i, ticket := range attempt.Tickets {
		if !freeSeat(attempt, seatMaps[ticket.Departure], ticket.Claim(), isUnpaid) {
			removeSeat(attempt, &attempt.Tickets[i])
		}
	}
	return nil
}

func (r *Repairer) flagDuplicatePassengers(ctx context.Context, attempt *storage.Attempt) error {
	var existing []station.Ticket
	for _, departure := range station.ListDepartureIDs(attempt.Tickets) {
		tickets, err := r.orders.ListDepartureTickets(ctx, departure)
		if err != nil {
			return err
		}
		existing = append(existing, tickets...)
	}
	for _, ticket := range attempt.Tickets {
		for _, other := range existing {
			hasSameID := !ticket.PassengerIDHash.IsZero() && other.PassengerIDHash == ticket.PassengerIDHash
			if hasSameID && other.Departure == ticket.Departure && other.State.IsValidForTravel() {
				detail := "ticket " + other.Number.String() + " has the same ID"
				attempt.AddConflict(station.ConflictDuplicateID, ticket.Number, ticket.Fare, detail)
			}
		}
	}
	return nil
}

func (r *Repairer) repairBoarding(ctx context.Context, attempt *storage.Attempt) error {
	number := attempt.Changes[0].Ticket.Number
	orders, err := r.orders.FindOrders(ctx, station.OrderQuery{Ticket: number, Limit: 1})
	switch {
	case err != nil:
		return err
	case len(orders) == 0 && !attempt.Replayed && r.client.Now().Sub(attempt.At).Abs() < ticketUploadTimeout:
		return errDependencyMissing
	case len(orders) == 0:
		return fmt.Errorf("%w: the ledger has no such ticket", storage.ErrVersionMismatch)
	}
	ticket, _ := orders[0].Ticket(number)
	switch {
	case ticket.State == station.TicketIssued:
		attempt.Changes[0].Ticket.Version = 0 // Zero matches any issued ticket.
		return nil
	case ticket.State == station.TicketBoarded && ticket.Changed.Terminal == attempt.Terminal:
		return ErrRedundant
	}
	return fmt.Errorf("%w: it was %s already", storage.ErrVersionMismatch, ticket.State)
}

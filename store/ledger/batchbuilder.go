package ledger

import (
	"cmp"
	"slices"

	"wicket/station"
	"wicket/station/storage"
)

const (
	// rideColumns are the columns of tickets that a move changes.
	rideColumns   = "departure, from_leg, to_leg, seat, departs_us, trip, route, carrier"
	ticketColumns = "number, order_id, " + rideColumns +
		", from_stop, to_stop, fare_type, fare, tax_rate, name, masked_id, rider, replaces, state, version, " +
		metadataColumns
	orderColumns = "id, total, buyer_name, buyer_phone, pickup_code, " + metadataColumns
	entryColumns = "terminal, seq, id, kind, writer, mark, day, order_id, idempotency_key, request, body"

	// tailModulus is 10 to the power of station.TailDigits.
	tailModulus = 10_000
)

// batchBuilder collects the rows that a group of entries writes, in one statement for each table.
// The statements run in the order of the fields.
type batchBuilder struct {
	fence storage.Fence

	keyReleases []statement
	entries     statement
	// changes and ticketVersions are a compare-and-set made of constraints. The version that changes inserts is
	// NULL unless the ticket is as expected, and a duplicate if another change won. ticketVersions then applies it.
	changes        statement
	ticketVersions statement
	updates        []statement
	removedClaims  []station.Claim
	// reservations deletes the reserved or skipped rows of numbers that are inserted again.
	reservations statement
	numbers      statement
	seats        statement
	orders       statement
	searchTerms  statement
	pickupCodes  statement
	tickets      statement
	passengerIDs statement
	extras       statement
	extraChanges statement
	payments     statement
	auditEvents  statement
	retention    statement
	trailing     []statement
}

// emptyBatch is copied for each batch, so that the text of its statements is built only once.
var emptyBatch = batchBuilder{
	entries: newInsert("entries", entryColumns, storage.ErrKeyTaken),
	changes: statement{
		prefix: "INSERT INTO changes (number, version, kind, state, refunded, fee, " + metadataColumns + ") VALUES ",
		rowTemplate: "(?, (SELECT version + 1 FROM tickets WHERE number = ?" +
			" AND ? IN (version + 1, CASE state WHEN 'issued' THEN 0 END)), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		onViolation: storage.ErrVersionMismatch,
	},
	ticketVersions: newInListStatement("UPDATE tickets" + primaryKeyHint +
		"SET state = (SELECT c.state FROM changes c WHERE c.number = tickets.number" +
		" AND c.version = tickets.version + 1), version = version + 1 WHERE number"),
	reservations: statement{
		prefix:      "DELETE FROM numbers WHERE state <> " + numberIssued + " AND (",
		rowTemplate: "(number = ? AND terminal IN (0, ?))",
		separator:   " OR ",
		suffix:      ")",
	},
	numbers:      newInsert("numbers", "number, state, terminal", storage.ErrNumberTaken),
	seats:        newInsert("seats", "departure, seat, leg, kind, owner, until_ms", storage.ErrSeatTaken),
	orders:       newInsert("orders", "tail, "+orderColumns, storage.ErrOrderIDTaken),
	searchTerms:  newInsert("order_terms", "term, order_id", storage.ErrOrderIDTaken),
	pickupCodes:  newInsert("codes", "pool, place, code, order_id", storage.ErrPickupCodeTaken),
	tickets:      newInsert("tickets", ticketColumns, storage.ErrNumberTaken),
	passengerIDs: newInsert("riders", "departure, rider, number", storage.ErrDuplicatePassenger),
	extras:       insertExtras,
	extraChanges: insertExtraChanges,
	payments:     newInsert("payments", "line, order_id, method, amount, reference, rounding, "+metadataColumns, ""),
	auditEvents:  newInsert("notes", "action, subject, detail, amount, approver, "+metadataColumns, ""),
	retention:    newInsert("personal", "day, id, terminal, seq, order_id", ""),
}

func newBatchBuilder(fence storage.Fence) *batchBuilder {
	builder := emptyBatch
	builder.fence = fence
	return &builder
}

func (b *batchBuilder) buildStatements() []statement {
	return removeEmpty(slices.Concat(
		b.keyReleases,
		[]statement{b.entries, b.changes, b.ticketVersions},
		b.updates,
		buildClaimDeletes(b.removedClaims),
		[]statement{
			b.reservations, b.numbers, b.seats, b.orders, b.searchTerms, b.pickupCodes,
			b.tickets, b.passengerIDs, b.extras, b.extraChanges, b.payments, b.auditEvents, b.retention,
		},
		b.trailing,
	)...)
}

// addAttempt adds all effects of attempt. Here and below, the arguments of a sale are
// converted to int64 and string, which database/sql passes on without reflection.
func (b *batchBuilder) addAttempt(attempt *storage.Attempt) {
	b.addConflicts(attempt)
	b.addRetentionRow(attempt.Entry)
	if attempt.ConflictOnly {
		return
	}
	entry := attempt.Entry
	b.addEntryRow(entry)
	for i := range entry.Changes {
		b.addChange(attempt, &entry.Changes[i])
	}
	b.addReservation(entry)
	b.addClaims(entry.RemovedClaims, entry.AddedClaims)
	if len(entry.Transfers) > 0 {
		b.updates = append(b.updates, buildTransferUpdates(entry.Transfers)...)
	}
	b.addBlockChanges(attempt)
	b.addJournalLoss(entry)
	if entry.Order != nil {
		b.addOrder(entry)
	}
	for i := range entry.Tickets {
		b.addTicket(attempt, &entry.Tickets[i])
	}
	b.addFareLimits(entry)
	b.addExtras(entry)
	b.addPayments(entry)
	if entry.Kind == station.KindCollect {
		b.addCollection(entry)
	}
	b.addAuditEvent(entry)
}

func (b *batchBuilder) addEntryRow(entry *station.Entry) {
	const releaseKey = "UPDATE entries SET idempotency_key = NULL WHERE idempotency_key = ?"
	if entry.Displaces != 0 {
		b.keyReleases = append(b.keyReleases, newStatement(releaseKey+" AND id = ?", entry.Key[:], entry.Displaces))
	}
	if entry.Supersedes {
		b.keyReleases = append(b.keyReleases, newStatement(releaseKey, entry.Key[:]))
	}
	var body any
	if entry.NeedsStoredBody() {
		body = encodeEntry(entry)
	}
	b.entries.addArgs(int64(entry.Terminal), int64(entry.Seq), int64(entry.ID), string(entry.Kind),
		int64(b.fence.Writer), int64(b.fence.CommitSeq), int64(entry.Day), int64(entry.OrderID),
		encodeDigest(&entry.Key), encodeDigest(&entry.Fingerprint), body)
}

func (b *batchBuilder) addClaims(removed, added []station.Claim) {
	b.removedClaims = append(b.removedClaims, removed...)
	for _, claim := range added {
		for leg := claim.Legs.From; leg < claim.Legs.To; leg++ {
			b.seats.addArgs(int64(claim.Departure), int64(claim.Seat), int64(leg), int64(claim.Kind),
				claim.Owner, cmp.Or(int64(claim.Lease), claim.ExpiresAtMillis))
		}
	}
}

func (b *batchBuilder) addOrder(entry *station.Entry) {
	order := entry.Order
	pickup := &order.Pickup
	id := int64(order.ID)
	b.orders.addArgs(id%tailModulus, id, int64(order.Total), order.Buyer.Name, order.Buyer.Phone, string(pickup.Code))
	b.orders.addMetadata(&entry.Metadata)
	if pickup.Code != "" {
		b.pickupCodes.addArgs(int64(pickup.Pool), int64(pickup.PoolIndex), string(pickup.Code), id)
	}
	for _, term := range append(listSearchTerms(order.Buyer, entry.Tickets), listReferenceTerms(entry.Payments)...) {
		b.searchTerms.addArgs(term, id)
	}
}

// listRideArgs returns ticket's values for rideColumns.
func listRideArgs(ticket *station.Ticket) []any {
	return []any{
		int64(ticket.Departure), int64(ticket.Legs.From), int64(ticket.Legs.To), int64(ticket.Seat),
		ticket.Departs.UnixMicro(), ticket.Trip, ticket.Route, ticket.Carrier,
	}
}

func (b *batchBuilder) addTicket(attempt *storage.Attempt, ticket *station.Ticket) {
	number := int64(ticket.Number)
	if attempt.FromBlock || attempt.Replayed {
		b.reservations.addArgs(number, int64(attempt.Terminal))
	}
	b.numbers.addArgs(number, int64(station.NumberIssued), int64(attempt.Terminal))
	b.tickets.addArgs(number, int64(ticket.Order))
	b.tickets.addArgs(listRideArgs(ticket)...)
	b.tickets.addArgs(string(ticket.From), string(ticket.To), string(ticket.FareType), int64(ticket.Fare),
		int64(ticket.TaxRate), ticket.Name, ticket.MaskedID, encodeDigest(&ticket.PassengerIDHash),
		int64(ticket.Replaces), string(ticket.State), int64(ticket.Version))
	b.tickets.addMetadata(&attempt.Metadata)
	b.addPassengerID(attempt, ticket)
}

// addPassengerID inserts the row that makes a passenger's ID unique on a departure. It skips
// a ticket whose duplicate ID is recorded as a conflict, because both tickets stay valid.
func (b *batchBuilder) addPassengerID(attempt *storage.Attempt, ticket *station.Ticket) {
	isDuplicateID := func(conflict station.Conflict) bool {
		return conflict.Kind == station.ConflictDuplicateID && conflict.Ticket == ticket.Number
	}
	if !ticket.PassengerIDHash.IsZero() && !slices.ContainsFunc(attempt.Conflicts, isDuplicateID) {
		b.passengerIDs.addArgs(int64(ticket.Departure), ticket.PassengerIDHash[:], int64(ticket.Number))
	}
}

func (b *batchBuilder) addChange(attempt *storage.Attempt, change *station.TicketChange) {
	const (
		setOrderID = "UPDATE entries SET order_id = (SELECT order_id FROM tickets WHERE number = ?)" +
			" WHERE terminal = ? AND seq = ?"
		setPreviousCarrier = "UPDATE changes SET moved_from = (SELECT carrier FROM tickets WHERE number = ?)" +
			" WHERE number = ? AND version = ?"
		setRide = "UPDATE tickets SET departure = ?, from_leg = ?, to_leg = ?, seat = ?, departs_us = ?," +
			" trip = ?, route = ?, carrier = ? WHERE number = ?"
	)
	ticket := &change.Ticket
	number := ticket.Number
	b.changes.addArgs(number, number, ticket.Version, attempt.Kind, ticket.State, change.Refunded, change.Fee)
	b.changes.addMetadata(&attempt.Metadata)
	b.ticketVersions.addArgs(number)
	if change.ReleasesPassengerID() {
		b.updates = append(b.updates, newStatement("DELETE FROM riders WHERE number = ?", number))
	}
	if attempt.OrderID == 0 { // An offline gate does not know the order, and the event stream needs it.
		b.updates = append(b.updates, newStatement(setOrderID, number, attempt.Terminal, attempt.Seq))
	}
	if ticket.State == station.TicketIssued || attempt.Kind == station.KindMove {
		b.updates = append(b.updates,
			newStatement(setPreviousCarrier, number, number, ticket.Version),
			newStatement(setRide, append(listRideArgs(ticket), number)...))
		b.addPassengerID(attempt, ticket)
	}
}

func (b *batchBuilder) addPayments(entry *station.Entry) {
	for line, payment := range entry.Payments {
		b.payments.addArgs(int64(line), int64(entry.OrderID), string(payment.Method), int64(payment.Amount),
			payment.Reference, int64(payment.Rounding))
		b.payments.addMetadata(&entry.Metadata)
	}
}

func (b *batchBuilder) addCollection(entry *station.Entry) {
	insert := newInsert("collections", "order_id, "+metadataColumns, storage.ErrVersionMismatch)
	insert.addArgs(entry.OrderID)
	insert.addMetadata(&entry.Metadata)
	b.trailing = append(b.trailing, insert)
}

func (b *batchBuilder) addAuditEvent(entry *station.Entry) {
	if event := entry.BuildAuditEvent(); event.Action != "" {
		b.auditEvents.addArgs(event.Action, event.Subject, event.Detail, int64(event.Amount), entry.Approver)
		b.auditEvents.addMetadata(&entry.Metadata)
	}
}

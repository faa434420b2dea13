package faulttest

import (
	"cmp"
	"slices"

	"wicket/cmd/wicketlab/internal/harness"
)

// The methods in this file do not lock h.mu, so no client may be running concurrently.

// compareWithLedger reports each difference between the responses that clients received and snapshot.
func (h *clientHistory) compareWithLedger(snapshot ledgerSnapshot) {
	h.compareTickets(snapshot.tickets)
	h.compareExtras(snapshot.reportedExtras)
	h.checkDoubleSoldSeats()
	for _, number := range snapshot.listUnexplainedNumbers() {
		h.report.addViolation(ViolationUnexplainedNumber, "%08d is neither issued, reserved nor skipped", number)
	}
	if snapshot.paymentSum != h.netPaid || snapshot.reportedNet != h.netPaid {
		h.report.addViolation(ViolationUnbalancedMoney,
			"buyers paid %d, the ledger's payments are %d, the daily report says %d",
			h.netPaid, snapshot.paymentSum, snapshot.reportedNet)
	}
}

func (h *clientHistory) compareTickets(ledgerTickets []harness.Ticket) {
	ledgerTicketsByNumber := make(map[string]harness.Ticket, len(ledgerTickets))
	for _, ticket := range ledgerTickets {
		if _, isDuplicate := ledgerTicketsByNumber[ticket.Number]; isDuplicate {
			h.report.addViolation(ViolationRepeatedNumber, "the ledger has ticket %s twice", ticket.Number)
		}
		ledgerTicketsByNumber[ticket.Number] = ticket
		if h.tickets[ticket.Number] == nil && ticket.State != "void" {
			response := cmp.Or(h.rejectedRetries[ticket.Name], "no buyer got it")
			h.report.addViolation(ViolationUnacknowledgedTicket, "the ledger has %v; %s", ticket, response)
		}
	}
	for number, expected := range h.tickets {
		actual, ok := ledgerTicketsByNumber[number]
		switch {
		case !ok:
			h.report.addViolation(ViolationLostSale, "the ledger lacks %v", expected.Ticket)
		case actual != expected.Ticket:
			h.report.addViolation(ViolationLostSale, "the buyer has %v and the ledger %v", expected.Ticket, actual)
		}
	}
}

// checkDoubleSoldSeats reports two tickets that had one seat on one leg at the same time,
// even if one of them was refunded or exchanged later.
func (h *clientHistory) checkDoubleSoldSeats() {
	type seatKey struct{ departure, seat string }
	ticketsBySeat := map[seatKey][]*acknowledgedTicket{}
	for _, ticket := range h.tickets {
		key := seatKey{departure: ticket.Departure, seat: ticket.Seat}
		for _, other := range ticketsBySeat[key] {
			overlapsInTime := ticket.startsBeforeEnd(other) && other.startsBeforeEnd(ticket)
			if overlapsInTime && haveCommonLeg(ticket.Ride, other.Ride) {
				h.report.addViolation(ViolationDoubleSoldSeat, "%v and %v", other.Ticket, ticket.Ticket)
			}
		}
		ticketsBySeat[key] = append(ticketsBySeat[key], ticket)
	}
}

// startsBeforeEnd reports whether t.heldFrom precedes the end of other.
func (t *acknowledgedTicket) startsBeforeEnd(other *acknowledgedTicket) bool {
	return other.heldUntil.IsZero() || t.heldFrom.Before(other.heldUntil)
}

// haveCommonLeg reports whether two rides cover a common leg of the same departure.
func haveCommonLeg(a, b harness.Ride) bool {
	return a.Departure == b.Departure &&
		slices.Index(harness.Stops, a.From) < slices.Index(harness.Stops, b.To) &&
		slices.Index(harness.Stops, b.From) < slices.Index(harness.Stops, a.To)
}

// countPassengers returns the number of tickets that cover leg and have not ended.
func (h *clientHistory) countPassengers(leg harness.Ride) int {
	count := 0
	for _, ticket := range h.tickets {
		if ticket.heldUntil.IsZero() && haveCommonLeg(ticket.Ride, leg) {
			count++
		}
	}
	return count
}

package faulttest

import (
	"slices"
	"sync"
	"time"

	"wicket/cmd/wicketlab/internal/harness"
)

// clientHistory records the responses that clients received. It reports a response that contradicts
// its request or an earlier response when it is recorded. Its record methods are safe for concurrent use.
type clientHistory struct {
	report         *Report
	responseCounts counterSet

	mu               sync.Mutex
	tickets          map[string]*acknowledgedTicket // by number
	keysByOrderID    map[string]string
	keysByPickupCode map[string]string
	rejectedRetries  map[string]string        // by key, a description of the final response
	extrasByOwner    map[string]harness.Cents // of those not refunded, by ticket number or else order ID
	netPaid          harness.Cents            // payments minus refunds
}

// acknowledgedTicket is a ticket as its client knows it. The client certainly had the seat from heldFrom to heldUntil.
type acknowledgedTicket struct {
	harness.Ticket
	heldFrom  time.Time // when the response with the ticket was recorded
	heldUntil time.Time // when the refund or exchange that ended it was requested; zero if none did
}

func newClientHistory(report *Report) *clientHistory {
	return &clientHistory{
		report:           report,
		tickets:          map[string]*acknowledgedTicket{},
		keysByOrderID:    map[string]string{},
		keysByPickupCode: map[string]string{},
		extrasByOwner:    map[string]harness.Cents{},
		rejectedRetries:  map[string]string{},
	}
}

func (h *clientHistory) countSales() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.keysByOrderID)
}

func (h *clientHistory) recordSale(key string, request harness.OrderRequest, order harness.Order) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.addUniqueID(h.keysByOrderID, "order ID", order.ID, key)
	if request.Pickup {
		h.addUniqueID(h.keysByPickupCode, "pickup code", order.PickupCode, key)
	}
	expectedTotal := h.addExtras(request, order)
	rides := request.ListRides()
	for i, ticket := range order.Tickets {
		h.addTicket(ticket, rides[min(i/len(request.Passengers), len(rides)-1)], key)
		expectedTotal += ticket.Fare
	}
	if len(order.Tickets) != len(rides)*len(request.Passengers) || expectedTotal != order.Total {
		h.report.addViolation(ViolationIncorrectResponse, "key %s asked for %v and got %v", key, request, order)
	}
	h.netPaid += order.Total
}

func (h *clientHistory) recordRefund(ticket harness.Ticket, requestedAt time.Time, refund harness.Refund) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.endTicket(ticket.Number, "refunded", requestedAt)
	if expected := ticket.Fare + h.takeExtras(ticket.Number); refund.Refunded+refund.Fee != expected {
		h.report.addViolation(ViolationUnbalancedMoney, "ticket %s cost %d, and its refund was %+v",
			ticket.Number, expected, refund)
	}
	h.netPaid -= refund.Refunded
}

const (
	centsPerUnit harness.Cents = 100
	// exchangeFee is the group's fee for exchanging one ticket.
	exchangeFee = 1 * centsPerUnit
)

// recordExchange adds only the fee to h.netPaid, because a ride has the same fare on every departure.
func (h *clientHistory) recordExchange(
	original harness.Ticket, requestedAt time.Time, departure string, order harness.Order,
) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.endTicket(original.Number, "exchanged", requestedAt)
	h.netPaid += exchangeFee
	newTickets := slices.DeleteFunc(order.Tickets, func(ticket harness.Ticket) bool {
		recorded := h.tickets[ticket.Number]
		return recorded != nil && recorded.Order == order.ID
	})
	if len(newTickets) != 1 {
		h.report.addViolation(ViolationIncorrectResponse, "exchanging ticket %s gave %d new tickets",
			original.Number, len(newTickets))
		return
	}
	expectedRide := harness.Ride{Departure: departure, From: original.From, To: original.To}
	h.addTicket(newTickets[0], expectedRide, original.Name)
	h.extrasByOwner[newTickets[0].Number] = h.takeExtras(original.Number)
}

// recordRejectedRetry records that a request was rejected after an attempt with an unknown outcome.
func (h *clientHistory) recordRejectedRetry(key, terminalName string, rejection error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.rejectedRetries[key] = terminalName + " answered " + rejection.Error()
}

// addUniqueID adds id to keysByID, and reports a violation if it is there already. h.mu must be held.
func (h *clientHistory) addUniqueID(keysByID map[string]string, label, id, key string) {
	if previousKey, ok := keysByID[id]; ok {
		h.report.addViolation(ViolationRepeatedNumber, "%s %q went to keys %s and %s", label, id, previousKey, key)
	}
	keysByID[id] = key
}

// addTicket adds a new ticket, whose passenger's name must be key. h.mu must be held.
func (h *clientHistory) addTicket(ticket harness.Ticket, expectedRide harness.Ride, key string) {
	if ticket.Ride != expectedRide || ticket.Name != key || ticket.State != "issued" || ticket.Seat == "" {
		h.report.addViolation(ViolationIncorrectResponse, "%s asked for %v and got %v", key, expectedRide, ticket)
	}
	if previous, ok := h.tickets[ticket.Number]; ok {
		h.report.addViolation(ViolationRepeatedNumber, "ticket %s went to keys %s and %s",
			ticket.Number, previous.Name, key)
		return
	}
	h.tickets[ticket.Number] = &acknowledgedTicket{Ticket: ticket, heldFrom: time.Now()}
}

// endTicket sets the final state of the ticket with number. h.mu must be held.
func (h *clientHistory) endTicket(number, state string, requestedAt time.Time) {
	ticket := h.tickets[number]
	if !ticket.heldUntil.IsZero() {
		h.report.addViolation(ViolationUnbalancedMoney, "ticket %s was %s, and then %s too",
			number, ticket.State, state)
	}
	ticket.State = state
	ticket.heldUntil = requestedAt
}

// reportTotals copies the counts to h.report. All clients must have stopped.
func (h *clientHistory) reportTotals() {
	h.report.SaleCount = len(h.keysByOrderID)
	h.report.TicketCount = len(h.tickets)
	h.report.ResponseCounts = h.responseCounts.snapshot()
}

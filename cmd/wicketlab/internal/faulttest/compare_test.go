package faulttest

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wicketlab/internal/harness"
)

// compareFixture is a history and a ledger snapshot, which its methods change consistently.
type compareFixture struct {
	history *clientHistory
	ledger  ledgerSnapshot
}

// newCompareFixture starts with ticket 1, from A to B.
func newCompareFixture() *compareFixture {
	f := &compareFixture{
		history: newClientHistory(&Report{}),
		ledger:  ledgerSnapshot{accountedNumbers: map[int]bool{1: true}, highestAllocated: 1},
	}
	f.sellTicket("1", "A", "B")
	return f
}

// sellTicket always sells the same seat on the same departure.
func (f *compareFixture) sellTicket(number, from, to string) {
	key := "key-" + number + from
	ticket := harness.Ticket{
		Number: number,
		Order:  "order-" + key,
		Ride:   harness.Ride{Departure: "bus", From: from, To: to},
		Seat:   "5",
		Name:   key,
		Fare:   1000,
		State:  "issued",
	}
	request := harness.OrderRequest{Ride: ticket.Ride, Passengers: make([]harness.Passenger, 1)}
	order := harness.Order{ID: ticket.Order, Total: ticket.Fare, Tickets: []harness.Ticket{ticket}}
	f.history.recordSale(key, request, order)
	f.ledger.tickets = append(f.ledger.tickets, ticket)
	f.ledger.paymentSum += ticket.Fare
	f.ledger.reportedNet += ticket.Fare
}

func (f *compareFixture) refundFirstTicket(requestedAt time.Time) {
	refund := harness.Refund{Refunded: 900, Fee: 100}
	f.history.recordRefund(f.ledger.tickets[0], requestedAt, refund)
	f.ledger.tickets[0].State = "refunded"
	f.ledger.paymentSum -= refund.Refunded
	f.ledger.reportedNet -= refund.Refunded
}

func TestCompareWithLedger_Violations(t *testing.T) {
	tests := map[string]struct {
		mutate   func(*compareFixture)
		expected []Violation
	}{
		"seat resold on the next leg": {
			mutate: func(f *compareFixture) { f.sellTicket("2", "B", "C") },
		},
		"seat resold after a refund": {
			mutate: func(f *compareFixture) {
				f.refundFirstTicket(time.Now())
				f.sellTicket("2", "A", "C")
			},
		},
		"seat resold before a refund": {
			mutate: func(f *compareFixture) {
				f.sellTicket("2", "A", "C")
				f.refundFirstTicket(time.Now().Add(time.Second))
			},
			expected: []Violation{ViolationDoubleSoldSeat},
		},
		"number issued twice": {
			mutate:   func(f *compareFixture) { f.sellTicket("1", "B", "C") },
			expected: []Violation{ViolationLostSale, ViolationRepeatedNumber},
		},
		"ticket missing from the ledger": {
			mutate:   func(f *compareFixture) { f.ledger.tickets = nil },
			expected: []Violation{ViolationLostSale},
		},
		"ticket void in the ledger": {
			mutate:   func(f *compareFixture) { f.ledger.tickets[0].State = "void" },
			expected: []Violation{ViolationLostSale},
		},
		"unacknowledged ticket is void": {
			mutate: func(f *compareFixture) {
				f.ledger.tickets = append(f.ledger.tickets, harness.Ticket{Number: "2", State: "void"})
			},
		},
		"unacknowledged ticket is issued": {
			mutate: func(f *compareFixture) {
				f.ledger.tickets = append(f.ledger.tickets, harness.Ticket{Number: "2", State: "issued"})
			},
			expected: []Violation{ViolationUnacknowledgedTicket},
		},
		"number without a row": {
			mutate:   func(f *compareFixture) { f.ledger.highestAllocated = 2 },
			expected: []Violation{ViolationUnexplainedNumber},
		},
		"payment recorded twice": {
			mutate:   func(f *compareFixture) { f.ledger.paymentSum *= 2 },
			expected: []Violation{ViolationUnbalancedMoney},
		},
		"ticket refunded twice": {
			mutate: func(f *compareFixture) {
				f.refundFirstTicket(time.Now())
				f.refundFirstTicket(time.Now())
			},
			expected: []Violation{ViolationUnbalancedMoney},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			fixture := newCompareFixture()
			test.mutate(fixture)
			fixture.history.compareWithLedger(fixture.ledger)

			violations := fixture.history.report.violations
			actual := slices.Sorted(maps.Keys(violations))
			require.Equal(t, test.expected, actual, "details: %v", violations)
		})
	}
}

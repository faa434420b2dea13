package station

import (
	"math/rand/v2"
	"slices"
	"time"
)

// ExtraID names a kind of extra, such as luggage.
type ExtraID string

// MaxExtraCount is the most units of one kind of extra in a sale.
const MaxExtraCount = 999

// Extra is a line of an order that is not a ticket. It keeps the terms on which it was sold, and has no personal data.
// It is sold whole, and ends whole and at most once. An exchange of its ticket ends it, and adds a line like it.
type Extra struct {
	Line          int     `json:"line"` // from 1, unique in the order
	ID            ExtraID `json:"id"`
	Count         int     `json:"count"`
	Amount        Money   `json:"amount"` // of all Count units
	TaxRate       Rate    `json:"tax_rate,omitempty"`
	NonRefundable bool    `json:"non_refundable,omitempty"`
	ForCarrier    bool    `json:"for_carrier,omitempty"`

	// Ticket is zero for an extra that was sold alone. In the entry that sells the extra it may be zero too,
	// because numbers are allocated later; TicketPosition, from 1, then names an element of the entry's Tickets.
	Ticket         TicketNumber `json:"ticket,omitempty"`
	TicketPosition int          `json:"ticket_position,omitempty"`
	// Departure and Carrier are set only for an extra that was sold alone for a departure.
	Departure DepartureID `json:"departure,omitempty"`
	Carrier   string      `json:"carrier,omitempty"`

	Replaces int         `json:"replaces,omitempty"` // the line that an exchange ended for this one
	State    TicketState `json:"state"`              // never TicketBoarded

	// These two come from the entries that sold and ended the extra.
	Sold  Metadata `json:"-"`
	Ended Metadata `json:"-"`
}

// SumExtras adds up the amounts of extras.
func SumExtras(extras []Extra) Money {
	var sum Money
	for i := range extras {
		sum += extras[i].Amount
	}
	return sum
}

// ListSoldExtras returns the extras that the entry sells, with the numbers of their tickets.
func (e *Entry) ListSoldExtras() []Extra {
	extras := slices.Clone(e.Extras)
	for i := range extras {
		extra := &extras[i]
		extra.Sold = e.Metadata
		if extra.TicketPosition > 0 {
			extra.Ticket = e.Tickets[extra.TicketPosition-1].Number
			extra.TicketPosition = 0
		}
	}
	return extras
}

// EndExtra adds the change that ends extra, whose whole amount is paid back or credited.
func (e *Entry) EndExtra(extra Extra, state TicketState) {
	extra.State = state
	e.EndedExtras = append(e.EndedExtras, extra)
}

// ListTicketExtras returns the extras of a ticket that have not ended.
func (o Order) ListTicketExtras(number TicketNumber) []Extra {
	var extras []Extra
	for _, extra := range o.Extras {
		if extra.Ticket == number && extra.State == TicketIssued {
			extras = append(extras, extra)
		}
	}
	return extras
}

// ticketlessSequenceStart marks the sequence of an order without tickets.
// It is above every sequence of NewOrderIDFromTicket, because a ticket number has 27 bits.
const ticketlessSequenceStart = LocalSequenceStart | 1<<30

// NewTicketlessOrderID returns an ID for an order of extras alone. It has 30 random bits, and so needs no server.
func NewTicketlessOrderID(timestamp time.Time) OrderID {
	return NewOrderID(timestamp, ticketlessSequenceStart|rand.Uint32N(1<<30))
}

// IsTicketless reports whether id came from NewTicketlessOrderID.
func (id OrderID) IsTicketless() bool { return id&ticketlessSequenceStart == ticketlessSequenceStart }

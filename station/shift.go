package station

import "time"

// The audit log's actions that make up a shift. Their events' amounts are the float, the drop and the count.
const (
	ActionShiftOpen  = "shift_open"
	ActionCashDrop   = "cash_drop"
	ActionShiftClose = "shift_close"
)

// Shift is one operator's time at a drawer.
type Shift struct {
	Terminal TerminalID
	ID       ShiftID
	Operator string
	Opened   time.Time
	Float    Money
}

// TicketTotal is a number of tickets and their money.
type TicketTotal struct {
	Tickets int   `json:"tickets"`
	Amount  Money `json:"amount"`
}

func (c *TicketTotal) add(amount Money) {
	c.Tickets++
	c.Amount += amount
}

// ShiftSheet is a shift's cash-up.
type ShiftSheet struct {
	Shift
	Closed    time.Time // zero while it is open
	Numbers   []NumberRange
	Sold      TicketTotal // every ticket issued, voided ones too
	Voided    TicketTotal
	Refunded  TicketTotal
	Exchanged TicketTotal // credited towards new tickets
	Fees      Money
	Extras    Money                   // sold less paid back
	Rounding  Money                   // of cash
	ByMethod  map[PaymentMethod]Money // taken less paid back
	Dropped   Money
	Counted   Money
	Unsynced  int
}

// Expected returns the cash that the drawer should hold.
func (s ShiftSheet) Expected() Money { return s.Float + s.ByMethod[MethodCash] - s.Dropped }

// Difference is negative for a drawer that is short.
func (s ShiftSheet) Difference() Money { return s.Counted - s.Expected() }

// AddChange counts a ticket's change to a state.
func (s *ShiftSheet) AddChange(state TicketState, refunded, fee Money) {
	s.Fees += fee
	switch state {
	case TicketVoid:
		s.Voided.add(refunded)
	case TicketRefunded:
		s.Refunded.add(refunded)
	case TicketExchanged:
		s.Exchanged.add(refunded)
	default:
	}
}

// AddAuditEvent counts an audit event, if it is one of the shift's events.
func (s *ShiftSheet) AddAuditEvent(metadata Metadata, event AuditEvent) {
	switch event.Action {
	case ActionShiftOpen:
		s.Operator = metadata.Operator
		s.Opened = metadata.At
		s.Float = event.Amount
	case ActionCashDrop:
		s.Dropped += event.Amount
	case ActionShiftClose:
		s.Closed = metadata.At
		s.Counted = event.Amount
	}
}

// GetEventShift returns the shift that an audit event belongs to. An opening names its own.
func GetEventShift(metadata Metadata, event AuditEvent) ShiftID {
	if event.Action == ActionShiftOpen {
		return ShiftID(metadata.Seq)
	}
	return metadata.Shift
}

// AddEntry counts the tickets, changes, extras, payments and audit event of entry.
func (s *ShiftSheet) AddEntry(entry *Entry) {
	s.AddAuditEvent(entry.Metadata, entry.AuditEvent)
	for _, ticket := range entry.Tickets {
		s.Sold.add(ticket.Fare)
	}
	for _, change := range entry.Changes {
		s.AddChange(change.Ticket.State, change.Refunded, change.Fee)
	}
	for _, payment := range entry.Payments {
		s.ByMethod[payment.Method] += payment.Amount
	}
	s.Extras += SumExtras(entry.Extras) - SumExtras(entry.EndedExtras)
	s.Rounding += SumRounding(entry.Payments)
}

// ActionCashDropRejected is the log action of a cash drop that exceeded the limit. Its amount is what was typed.
const ActionCashDropRejected = "cash_drop_refused"

package station

// AuditCheck is one of the ways in which the ledger's rows can contradict each other.
type AuditCheck string

// The checks that go by business day.
const (
	CheckTicketUnregistered AuditCheck = "ticket_unregistered" // a ticket's number is not registered as issued
	CheckSeatUnclaimed      AuditCheck = "seat_unclaimed"      // a ticket does not hold all the legs of its seat
	CheckSeatWithoutTicket  AuditCheck = "seat_without_ticket" // a seat is sold to a ticket that does not travel on it
	CheckEntryUnbalanced    AuditCheck = "entry_unbalanced"    // fares less refunds differ from payments
	CheckOrderUnbalanced    AuditCheck = "order_unbalanced"    // an order's total differs from its fares
	CheckRefundUnbalanced   AuditCheck = "refund_unbalanced"   // refund and fee differ from the fare
	CheckHistoryBroken      AuditCheck = "history_broken"      // a ticket's state is not that of its last change
)

// The checks that go by service date. Their findings' Other is a ReservationID.
const (
	CheckSeatWithoutReservation  AuditCheck = "seat_without_reservation"  // an ended reservation still has a seat
	CheckReservationWithoutOrder AuditCheck = "reservation_without_order" // a paid reservation has no order
)

// The checks that go by range of numbers.
const (
	CheckNumberRepeated      AuditCheck = "number_repeated"
	CheckNumberWithoutTicket AuditCheck = "number_without_ticket"
)

// AuditFinding is a row that fails a check.
type AuditFinding struct {
	Ticket   TicketNumber
	Other    int64 // the other ticket, the order, or the entry's Seq
	Terminal TerminalID
	Amount   Money // the difference
}

package audit

import (
	"fmt"

	"wicket/station"
	"wicket/station/catalog"
)

// Report is the result of an audit.
type Report struct {
	Violations        []Violation // sorted by Detail; never nil
	OpenConflictCount int
	TicketCount       int           // of the tickets that were issued, in any state
	Net               station.Money // the sum of the payments
	Counter           station.TicketNumber
	ReservedCount     int // of the numbers in terminals' offline blocks
	Skipped           []SkippedRange
	// Pending has the numbers that were allocated recently and are not in the ledger yet.
	Pending []station.NumberRange
}

// OK reports whether there is no violation. An open conflict is a violation only if it reports lost entries.
func (r *Report) OK() bool { return len(r.Violations) == 0 }

// Violation is one case in which a guarantee does not hold.
type Violation struct {
	Check  station.AuditCheck `json:"check"`
	Detail string             `json:"detail"`
}

// SkippedRange is a range of numbers that were skipped for one reason.
type SkippedRange struct {
	station.NumberRange
	Reason   station.SkipReason `json:"reason"`
	Terminal string             `json:"terminal,omitempty"` // the name of the terminal that had reserved them
}

// DescribeReason returns s.Reason as text for the user.
func (s SkippedRange) DescribeReason() string {
	switch s.Reason {
	case station.SkippedRetired:
		return fmt.Sprintf("in the block of %s when it was retired; it may have been sold offline there", s.Terminal)
	case station.SkippedReturned:
		return fmt.Sprintf("given back by %s after the counter had passed it", s.Terminal)
	case station.SkippedDamaged:
		return fmt.Sprintf("in the block of %s when its journal lost entries; it may have been sold there", s.Terminal)
	case station.SkippedLost:
		return "after the backup that this ledger was restored from; it may have been sold"
	default:
		return "drawn by a sale that never finished; no ticket was handed over"
	}
}

// describeFinding returns the Violation.Detail of a row that fails check, which determines what finding.Other is.
func describeFinding(snapshot *catalog.Catalog, check station.AuditCheck, finding station.AuditFinding) string {
	ticket := finding.Ticket
	amount := snapshot.Group.Currency.Format(finding.Amount)
	switch check {
	case station.CheckTicketUnregistered:
		return fmt.Sprintf("ticket %s is not in the register as issued, so its number could be used again", ticket)
	case station.CheckSeatUnclaimed:
		if finding.Other != 0 {
			return fmt.Sprintf("tickets %s and %08d have the same seat on the same leg", ticket, finding.Other)
		}
		return fmt.Sprintf("the seat of ticket %s is not held for it, so it could be sold again", ticket)
	case station.CheckSeatWithoutTicket:
		return fmt.Sprintf("a seat on departure %s is taken by ticket %s, which does not travel on it",
			station.DepartureID(finding.Other), ticket)
	case station.CheckEntryUnbalanced:
		return fmt.Sprintf("payments differ from tickets by %s in entry %d of %s",
			amount, finding.Other, snapshot.Terminal(finding.Terminal).Name)
	case station.CheckOrderUnbalanced:
		return fmt.Sprintf("order %d, with ticket %s, is missing or differs from its fares by %s",
			finding.Other, ticket, amount)
	case station.CheckRefundUnbalanced:
		return fmt.Sprintf("the refund and fee of ticket %s differ from its fare by %s", ticket, amount)
	case station.CheckHistoryBroken:
		return fmt.Sprintf("the state of ticket %s does not follow from its history", ticket)
	case station.CheckSeatWithoutReservation:
		return fmt.Sprintf("reservation %s has ended, but still takes a seat", station.ReservationID(finding.Other))
	case station.CheckReservationWithoutOrder:
		return fmt.Sprintf("reservation %s is paid, but its order is missing", station.ReservationID(finding.Other))
	case station.CheckNumberRepeated:
		return fmt.Sprintf("number %s is on %d tickets", ticket, finding.Other)
	default: // station.CheckNumberWithoutTicket
		return fmt.Sprintf("number %s is registered as issued, but its ticket is missing", ticket)
	}
}

package audit

import (
	"cmp"
	"context"
	"fmt"

	"wicket/station"
	"wicket/station/catalog"
)

// NumberStatus is the state of one ticket number.
type NumberStatus struct {
	Number station.TicketNumber `json:"number"`
	// Status is issued, reserved, skipped, pending, not_drawn or unexplained.
	Status string `json:"status"`
	Detail string `json:"detail"`
	// Conflicts describes each conflict that concerns Number, whether it is open or resolved.
	Conflicts []string `json:"conflicts,omitempty"`
}

// StatusUnexplained is the status of a number that the ledger cannot account for.
const StatusUnexplained = "unexplained"

// The other values of NumberStatus.Status.
const (
	statusIssued       = "issued"
	statusReserved     = "reserved"
	statusSkipped      = "skipped"
	statusPending      = "pending"
	statusNotAllocated = "not_drawn"
)

// GetNumberStatus looks number up in the ledger.
func (a Auditor) GetNumberStatus(ctx context.Context, number station.TicketNumber) (NumberStatus, error) {
	result := NumberStatus{Number: number}
	conflicts, err := a.Client.Ledger.ListConflicts(ctx, true)
	if err != nil {
		return result, err
	}
	for _, conflict := range conflicts {
		if conflict.Concerns(number) {
			resolution := cmp.Or(conflict.Resolution, "open")
			description := fmt.Sprintf("%d (%s): %s", conflict.ID, resolution, conflict.Detail)
			result.Conflicts = append(result.Conflicts, description)
		}
	}
	result.Status, result.Detail, err = a.classifyNumber(ctx, number)
	return result, err
}

// classifyNumber reads the register before the ticket, so that a sale between the two reads counts as issued.
func (a Auditor) classifyNumber(ctx context.Context, number station.TicketNumber) (status, detail string, err error) {
	sequence, err := a.readSequenceStatus(ctx)
	if err != nil {
		return "", "", err
	}
	singleNumber := station.NumberRange{First: number, Last: number}
	gaps, err := a.Ledger.ListNumberGaps(ctx, singleNumber)
	if err != nil {
		return "", "", err
	}
	snapshot := a.Client.Catalog()
	for record, err := range a.Ledger.ListUnissued(ctx, singleNumber) { // at most one record
		if err != nil {
			return "", "", err
		}
		status, detail = classifyUnissued(record, snapshot.Terminal(record.Terminal).Name)
		return status, detail, nil
	}
	skippedRanges, err := a.Ledger.ListSkippedRanges(ctx, singleNumber)
	if err != nil {
		return "", "", err
	}
	if len(skippedRanges) > 0 {
		return statusSkipped, SkippedRange{Reason: skippedRanges[0].Reason}.DescribeReason(), nil
	}
	orders, err := a.Client.Ledger.FindOrders(ctx, station.OrderQuery{Ticket: number, Limit: 1})
	if err != nil {
		return "", "", err
	}

	isRegistered := len(gaps) == 0
	switch {
	case len(orders) > 0:
		ticket, _ := orders[0].Ticket(number)
		return statusIssued, describeTicket(snapshot, ticket), nil
	case number < sequence.First:
		return statusNotAllocated, "before this group's first number, " + sequence.First.String(), nil
	case isRegistered || number <= sequence.Swept:
		return StatusUnexplained, "it should have a ticket or a reason, and has neither", nil
	case number <= sequence.HighestAllocated:
		return statusPending, "drawn lately; it becomes a ticket or is skipped within the grace period", nil
	default:
		return statusNotAllocated, "the counter is at " + sequence.HighestAllocated.String(), nil
	}
}

func classifyUnissued(record station.NumberRecord, terminalName string) (status, detail string) {
	if record.State == station.NumberReserved {
		const format = "in the offline block of %[1]s; if it was sold there, it appears when %[1]s syncs"
		return statusReserved, fmt.Sprintf(format, terminalName)
	}
	return statusSkipped, SkippedRange{Reason: record.Reason, Terminal: terminalName}.DescribeReason()
}

// describeTicket returns the sale of ticket and its last change, as text for the user.
func describeTicket(snapshot *catalog.Catalog, ticket station.Ticket) string {
	text := fmt.Sprintf("sold at %s on %s for %s, order %s, %s to %s on %s",
		snapshot.FormatTime(ticket.Sold.At), snapshot.Terminal(ticket.Sold.Terminal).Name,
		snapshot.Group.Currency.Format(ticket.Fare), ticket.Order,
		snapshot.StopName(ticket.From), snapshot.StopName(ticket.To), ticket.Trip)
	if ticket.Seat != 0 {
		text += ", seat " + ticket.Seat.String()
	}
	if ticket.State != station.TicketIssued {
		text += fmt.Sprintf("; %s at %s on %s",
			ticket.State, snapshot.FormatTime(ticket.Changed.At), snapshot.Terminal(ticket.Changed.Terminal).Name)
	}
	return text
}

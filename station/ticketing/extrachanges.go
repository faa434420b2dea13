package ticketing

import (
	"slices"

	"wicket/station"
	"wicket/station/catalog"
)

// EndTicketExtras ends the extras of the tickets that entry voids or refunds. A refund keeps those that are
// not refundable, unless its reason is no fault of the passenger's.
func EndTicketExtras(entry *station.Entry, order station.Order) {
	for _, change := range entry.Changes {
		endsAll := change.Ticket.State == station.TicketVoid || change.Reason.IsInvoluntary()
		for _, extra := range order.ListTicketExtras(change.Ticket.Number) {
			if endsAll || !extra.NonRefundable {
				entry.EndExtra(extra, change.Ticket.State)
			}
		}
	}
}

// transferExtras moves the extras of the tickets that entry exchanges to their replacements, at the price paid.
func transferExtras(entry *station.Entry, order station.Order) {
	for i, replacement := range entry.Tickets {
		for _, extra := range order.ListTicketExtras(replacement.Replaces) {
			entry.EndExtra(extra, station.TicketExchanged)
			extra.Replaces = extra.Line
			extra.Line = len(order.Extras) + len(entry.Extras) + 1
			extra.Ticket = 0
			extra.TicketPosition = i + 1
			entry.Extras = append(entry.Extras, extra)
		}
	}
}

// selectItems returns the tickets that selection names, and the extras that it names and that do not end with them.
// A selection of a whole order that has no tickets is all of its extras.
func selectItems(
	snapshot *catalog.Catalog, order station.Order, selection Selection,
) (tickets []station.Ticket, extras []station.Extra, err error) {
	lines := selection.ExtraLines
	isWholeOrder := len(lines) == 0 && len(selection.Numbers) == 0
	switch {
	case isWholeOrder && order.ID.IsTicketless():
		lines = listRemainingLines(order)
	case len(lines) == 0 || len(selection.Numbers) > 0 || order.ID == 0:
		tickets, err = SelectTickets(snapshot, order, selection)
		if err != nil {
			return nil, nil, err
		}
	}
	for i, line := range lines {
		if line < 1 || line > len(order.Extras) || slices.Contains(lines[:i], line) {
			return nil, nil, station.Errorf(station.CodeInvalid,
				"name each extra once, by its line in order %s", order.ID.String())
		}
		extra := order.Extras[line-1]
		if extra.State != station.TicketIssued {
			return nil, nil, newExtraEndedError(snapshot, extra)
		}
		extras = append(extras, extra)
	}
	return tickets, extras, nil
}

// listRemainingLines returns the lines of the extras that have not ended, or else the last line, whose state says why.
func listRemainingLines(order station.Order) []int {
	var lines []int
	for _, extra := range order.Extras {
		if extra.State == station.TicketIssued {
			lines = append(lines, extra.Line)
		}
	}
	if lines == nil {
		return []int{len(order.Extras)}
	}
	return lines
}

func newExtraEndedError(snapshot *catalog.Catalog, extra station.Extra) error {
	code := station.CodeWrongState
	if extra.State == station.TicketRefunded {
		code = station.CodeAlreadyRefunded
	}
	return station.Errorf(code, "%s on line %d is %s since %s, on %s", string(extra.ID), extra.Line, extra.State,
		snapshot.FormatTime(extra.Ended.At), snapshot.Terminal(extra.Ended.Terminal).Name)
}

// endNamedExtras ends those of extras that entry has not ended with their tickets, if check allows each.
func endNamedExtras(
	entry *station.Entry, extras []station.Extra, state station.TicketState, check func(station.Extra) error,
) error {
	for _, extra := range extras {
		if slices.ContainsFunc(entry.EndedExtras, func(ended station.Extra) bool { return ended.Line == extra.Line }) {
			continue
		}
		if err := check(extra); err != nil {
			return err
		}
		entry.EndExtra(extra, state)
	}
	return nil
}

// checkExtraRefund returns why extra cannot be refunded without its ticket. A supervisor can allow any refund.
func checkExtraRefund(
	snapshot *catalog.Catalog, order station.Order, extra station.Extra, metadata station.Metadata,
) error {
	ticket, hasTicket := order.Ticket(extra.Ticket)
	departureID := extra.Departure
	if hasTicket {
		departureID = ticket.Departure
	}
	departure, err := snapshot.FindDeparture(departureID)
	isCancelled := err == nil && departure.IsCancelled()
	definition, _ := station.FindItem(snapshot.PriceList.Extras, extra.ID)
	id := string(extra.ID)
	switch {
	case metadata.Approver != "" || isCancelled:
		return nil
	case extra.NonRefundable:
		return station.Errorf(station.CodeNeedsApproval, "%s is not refundable; only a supervisor can allow it", id)
	case definition.Automatic:
		return station.Errorf(station.CodeNeedsApproval,
			"%s is refunded with its ticket; only a supervisor can refund it alone", id)
	case ticket.State == station.TicketBoarded || metadata.Day > max(extra.Sold.Day, departureID.Date()):
		return station.Errorf(station.CodeTooLate,
			"%s has been used, or its day is over; only a supervisor can allow a refund now", id)
	}
	return nil
}

// checkExtraVoid returns why extra cannot be voided without its ticket.
func checkExtraVoid(snapshot *catalog.Catalog, order station.Order, extra station.Extra) error {
	definition, _ := station.FindItem(snapshot.PriceList.Extras, extra.ID)
	ticket, hasTicket := order.Ticket(extra.Ticket)
	switch {
	case extra.Replaces != 0:
		return station.Errorf(station.CodeWrongState,
			"%s came from an exchange and cannot be voided; refund it", string(extra.ID))
	case definition.Automatic:
		return station.Errorf(station.CodeInvalid, "%s is voided only with its ticket", string(extra.ID))
	case hasTicket:
		return CheckIssued(snapshot, ticket)
	}
	return nil
}

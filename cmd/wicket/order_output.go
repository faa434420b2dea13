package main

import (
	"fmt"
	"strings"

	"wicket/cmd/internal/httpapi"
	"wicket/station"
)

// labeledValue is a line of a command's summary.
type labeledValue struct{ label, value string }

func (o *orderCommand) printOrder(order station.Order) error {
	view := o.presenter().PresentOrder(order)
	var summary []labeledValue
	if len(view.Tickets) == 0 {
		summary = append(summary, labeledValue{"Order", view.ID})
	}
	summary = append(appendExtras(summary, view.Extras), labeledValue{"Total", view.Total})
	if station.SumRounding(order.Payments) != 0 {
		summary = appendPayments(summary, view.Payments)
	}
	return o.printResult(view, view.Tickets, append(summary, labeledValue{"Pickup code", view.PickupCode}))
}

func (o *orderCommand) printOrderPage(page httpapi.OrderPage) error {
	var tickets []httpapi.Ticket
	for _, order := range page.Orders {
		tickets = append(tickets, order.Tickets...)
	}
	return o.printResult(page, tickets, []labeledValue{{"Next page: --before", page.Next}})
}

func (o *orderCommand) printReceipt(receipt station.Receipt) error {
	return o.printReceiptView(o.presenter().PresentReceipt(receipt))
}

func (o *orderCommand) printReceiptView(view httpapi.Receipt) error {
	summary := append(
		appendExtras(nil, view.Extras),
		labeledValue{"Refunded", view.Refunded},
		labeledValue{"Fee", view.Fee},
	)
	summary = append(appendPayments(summary, view.Payments), labeledValue{"Slip not printed", view.SlipError})
	return o.printResult(view, view.Tickets, summary)
}

func appendExtras(summary []labeledValue, extras []httpapi.Extra) []labeledValue {
	for _, extra := range extras {
		label := fmt.Sprintf("Line %d: %s x%d, %s", extra.Line, extra.ID, extra.Count, extra.State)
		summary = append(summary, labeledValue{label, extra.Amount})
	}
	return summary
}

func appendPayments(summary []labeledValue, payments []httpapi.Payment) []labeledValue {
	for _, payment := range payments {
		summary = append(summary, labeledValue{"By " + payment.Method, payment.Amount})
	}
	return summary
}

// printResult prints value as JSON with --json. Otherwise it prints tickets, and the lines of summary
// that have a value.
func (o *orderCommand) printResult(value any, tickets []httpapi.Ticket, summary []labeledValue) error {
	if isJSONRequested(o.cmd) {
		return printJSON(o.cmd, value)
	}
	if len(tickets) > 0 {
		if err := printTable(o.cmd, buildTicketRows(tickets)); err != nil {
			return err
		}
	}
	var rows [][]string
	for _, line := range summary {
		if line.value != "" {
			rows = append(rows, []string{line.label, line.value})
		}
	}
	return printTable(o.cmd, rows)
}

func buildTicketRows(tickets []httpapi.Ticket) [][]string {
	rows := [][]string{{"Ticket", "Order", "From", "To", "Leaves", "Trip", "Seat", "Fare", "State", "Name"}}
	for _, ticket := range tickets {
		rows = append(rows, []string{
			ticket.Number, ticket.Order, ticket.From, ticket.To, shortenTimestamp(ticket.DepartureTime),
			ticket.Trip, ticket.Seat, ticket.Fare, ticket.State, ticket.Name,
		})
	}
	return rows
}

// shortenTimestamp returns the date, hour and minute of an RFC 3339 timestamp.
func shortenTimestamp(timestamp string) string {
	date, timeOfDay, _ := strings.Cut(timestamp, "T")
	return date + " " + timeOfDay[:len("15:04")]
}

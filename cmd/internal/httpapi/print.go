package httpapi

import (
	"cmp"
	"context"

	"wicket/station"
	"wicket/station/pos"
	"wicket/tui/printer"
)

// Paper is a ticket that was sent to the printer.
type Paper struct {
	Number string `json:"number"`
	IsCopy bool   `json:"copy" doc:"It is marked as a copy, and logged as a reprint"`
}

// Printed lists what was sent to the printer. A printer cannot confirm that the printout is legible.
type Printed struct {
	Tickets  []Paper `json:"papers" nullable:"false"`
	PaperLow bool    `json:"paper_low"`
}

// PrintTickets makes one attempt to print the tickets of an order: those in numbers or, if that is empty, all
// that are valid for travel. spooler may be nil, which means that the terminal has no printer.
func PrintTickets(
	ctx context.Context, sales *pos.Service, spooler *printer.Spooler,
	actor station.Actor, orderID station.OrderID, numbers []station.TicketNumber,
) (Printed, error) {
	if err := checkHasPrinter(spooler); err != nil {
		return Printed{}, err
	}
	loggedPrints, err := sales.LogPrints(ctx, actor, orderID, numbers)
	if err != nil {
		return Printed{}, err
	}
	var job printer.Job
	var printed Printed
	language := spooler.Language()
	for _, logged := range loggedPrints {
		tickets := []station.Ticket{logged.Ticket}
		documents := printer.BuildTicketDocuments(sales.Catalog(), language, tickets, logged.Copy, logged.Extras...)
		job.Documents = append(job.Documents, documents...)
		printed.Tickets = append(printed.Tickets, Paper{Number: logged.Number.String(), IsCopy: logged.Copy})
	}
	result := <-spooler.Submit(job)
	printed.PaperLow = result.PaperLow
	return printed, result.Err
}

type printInput struct {
	TargetPath
	Body *Choice // optional
}

func (s *server) printTickets(ctx context.Context, caller principal, input *printInput) (Printed, error) {
	orderID, numbers, err := input.selectTickets(cmp.Or(input.Body, &Choice{}).Tickets)
	if err != nil {
		return Printed{}, err
	}
	return PrintTickets(ctx, s.sales, s.spooler, caller.actor(), orderID, numbers)
}

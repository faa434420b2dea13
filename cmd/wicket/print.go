package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/httpapi"
	"wicket/station"
	"wicket/station/pos"
	"wicket/tui/printer"
)

func (c *cli) newPrintCommand() *cobra.Command {
	return c.configureSalesCommand(&cobra.Command{
		Use:   "print ORDER [NUMBER...]",
		Short: "Print an order's tickets. A second print is a logged copy",
		Args:  cobra.MinimumNArgs(1),
	}, c.printTickets)
}

func (c *cli) printTickets(o *orderCommand, sales *pos.Service) error {
	orderID, err := station.ParseOrderID(o.args[0])
	if err != nil {
		return err
	}
	numbers, err := httpapi.ParseTicketNumbers(o.args[1:])
	if err != nil {
		return err
	}
	spooler := printer.NewSpooler(o.app.Dir, c.language)
	defer spooler.Close()
	result, err := httpapi.PrintTickets(o.cmd.Context(), sales, spooler, o.actor, orderID, numbers)
	if err != nil {
		return err
	}
	var summary []labeledValue
	for _, ticket := range result.Tickets {
		label := "Original"
		if ticket.IsCopy {
			label = "Copy"
		}
		summary = append(summary, labeledValue{label, ticket.Number})
	}
	return o.printResult(result, nil, summary)
}

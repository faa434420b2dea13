package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/httpapi"
	"wicket/station/pos"
)

func (c *cli) newAdmitCommand() *cobra.Command {
	var body httpapi.BoardingRequest
	var isUndo bool
	command := &cobra.Command{
		Use:   "admit CODE",
		Short: "Let a passenger board, by a ticket's QR code or number",
		Args:  cobra.ExactArgs(1),
	}
	c.configureSalesCommand(command, func(o *orderCommand, sales *pos.Service) error {
		body.Code = o.args[0]
		if isUndo {
			return o.undoBoarding(sales, body.Code)
		}
		return o.boardPassenger(sales, body)
	})
	command.Flags().StringVar(&body.Departure, "departure", "", "the bus at this gate")
	command.Flags().BoolVar(&isUndo, "undo", false, "undo the ticket's boarding, as a supervisor; needs the ledger")
	command.MarkFlagsMutuallyExclusive("undo", "departure")
	command.MarkFlagsMutuallyExclusive("undo", "seller")
	return command
}

func (o *orderCommand) boardPassenger(sales *pos.Service, body httpapi.BoardingRequest) error {
	request, err := body.Parse()
	if err != nil {
		return err
	}
	request.Actor = o.actor
	ticket, err := sales.Board(o.cmd.Context(), request)
	if err != nil {
		return err
	}
	view := httpapi.NewBoarding(ticket)
	summary := []labeledValue{{"Boarded", view.Number}, {"Seat", view.Seat}, {"Name", view.Name}, {"ID", view.MaskedID}}
	return o.printResult(view, nil, summary)
}

func (o *orderCommand) undoBoarding(sales *pos.Service, ticketCode string) error {
	supervisor := getShellActor()
	supervisor.Approver = supervisor.Operator
	ticket, err := sales.UndoBoarding(o.cmd.Context(), supervisor, ticketCode)
	if err != nil {
		return err
	}
	view := httpapi.NewBoarding(ticket)
	return o.printResult(view, nil, []labeledValue{{"Ticket", view.Number}, {"State", view.State}})
}

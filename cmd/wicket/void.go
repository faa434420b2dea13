package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/httpapi"
	"wicket/station/pos"
	"wicket/station/ticketing"
)

func (c *cli) newVoidCommand() *cobra.Command {
	var choice httpapi.EndingChoice
	command := &cobra.Command{
		Use:   "void [NUMBER...]",
		Short: "Erase tickets that were just sold by mistake, without a fee",
	}
	addKeyFlag(command)
	addOrderFlag(command)
	addEndingFlags(command, &choice)
	return c.configureSalesCommand(command, func(o *orderCommand, sales *pos.Service) error {
		receipt, err := sales.Void(o.cmd.Context(), ticketing.VoidRequest{
			Actor: o.actor, Key: o.key, Order: o.orderID, Tickets: o.ticketNumbers, ExtraLines: choice.Extras,
		})
		if err != nil {
			return err
		}
		return o.printEnding(receipt, choice, c.language)
	})
}

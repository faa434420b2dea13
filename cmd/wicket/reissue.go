package main

import (
	"github.com/spf13/cobra"

	"wicket/station/pos"
	"wicket/station/ticketing"
)

func (c *cli) newReissueCommand() *cobra.Command {
	command := addOrderFlag(addKeyFlag(&cobra.Command{
		Use:     "reissue [NUMBER...]",
		Short:   "Replace lost tickets with new ones for the same seats; the lost ones no longer board",
		Example: "  wicket reissue 00001234",
	}))
	return c.configureSalesCommand(command, func(o *orderCommand, sales *pos.Service) error {
		return o.exchangeTickets(sales, ticketing.ExchangeRequest{
			Actor: o.actor, Key: o.key, Order: o.orderID, Tickets: o.ticketNumbers, IsReissue: true,
		})
	})
}

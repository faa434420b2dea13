package main

import (
	"github.com/spf13/cobra"

	"wicket/station"
	"wicket/station/pos"
	"wicket/station/ticketing"
)

func (c *cli) newPickupCommand() *cobra.Command {
	command := addKeyFlag(&cobra.Command{
		Use:   "pickup CODE PHONE_LAST4",
		Short: "Hand over an order's tickets, once",
		Args:  cobra.ExactArgs(2),
	})
	return c.configureSalesCommand(command, (*orderCommand).collectOrder)
}

func (o *orderCommand) collectOrder(sales *pos.Service) error {
	order, err := sales.Collect(o.cmd.Context(), ticketing.CollectRequest{
		Actor: o.actor, Key: o.key, Code: station.PickupCode(o.args[0]), PhoneLast4: o.args[1],
	})
	if err != nil {
		return err
	}
	return o.printOrder(order)
}

package main

import (
	"github.com/spf13/cobra"

	"wicket/station"
	"wicket/station/pos"
)

func (c *cli) newKeyCommand() *cobra.Command {
	find := c.configureSalesCommand(&cobra.Command{
		Use:   "find KEY",
		Short: "Show the order that a key sold",
		Args:  cobra.ExactArgs(1),
	}, (*orderCommand).findOrderByKey)
	cancel := c.configureSalesCommand(&cobra.Command{
		Use:   "cancel KEY",
		Short: "Void a key's sale, if it has one, and end the key",
		Args:  cobra.ExactArgs(1),
	}, (*orderCommand).cancelKey)
	return newParentCommand("key", "Settle a sale that gave no answer, by its idempotency key", find, cancel)
}

func (o *orderCommand) findOrderByKey(sales *pos.Service) error {
	order, err := sales.FindOrderByKey(o.cmd.Context(), o.actor, station.IdempotencyKey(o.args[0]))
	if err != nil {
		return err
	}
	return o.printOrder(order)
}

func (o *orderCommand) cancelKey(sales *pos.Service) error {
	receipt, err := sales.CancelKey(o.cmd.Context(), o.actor, station.IdempotencyKey(o.args[0]))
	if err != nil {
		return err
	}
	return o.printReceipt(receipt)
}

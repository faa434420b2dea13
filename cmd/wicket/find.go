package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"wicket/station"
)

func (c *cli) newFindCommand() *cobra.Command {
	return c.configureOrderCommand(&cobra.Command{
		Use: "find TEXT",
		Short: "Find orders by a ticket's number or QR code, an order ID or its tail, " +
			"a pickup code, a phone or ID number, part of a name, a payment's reference or a trip",
		Example: "  wicket find 00001234\n  wicket find Passenger A",
		Args:    cobra.MinimumNArgs(1),
	}, (*orderCommand).searchOrders)
}

func (o *orderCommand) searchOrders() error {
	orders, err := o.app.Queries.Search(o.cmd.Context(), strings.Join(o.args, " "))
	if err != nil {
		return err
	}
	if seller := o.actor.Seller; seller != "" {
		orders = slices.DeleteFunc(orders, func(order station.Order) bool { return order.Sold.Seller != seller })
	}
	if len(orders) == 0 {
		return station.Errorf(station.CodeNotFound, "no order matches; check the spelling, or try a ticket's number")
	}
	return o.printOrderPage(o.presenter().PresentOrderPage(orders, 0))
}

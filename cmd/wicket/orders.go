package main

import (
	"github.com/spf13/cobra"

	"wicket/station/kiosk"
)

func (a *app) ordersCommand() *cobra.Command {
	var filter kiosk.OrderFilter
	var carrier string
	command := a.errand(&cobra.Command{
		Use:   "orders",
		Short: "List orders a page at a time, newest first: all, a buyer's or a carrier's",
		Args:  cobra.NoArgs,
	}, func(e *errand) error {
		query, err := filter.Parse()
		if err != nil {
			return err
		}
		query.Seller, query.Carrier = e.by.Seller, carrier
		orders, err := e.f.FilterOrders(e.cmd.Context(), query)
		if err != nil {
			return err
		}
		return e.showOrders(e.view().OrderPage(orders, query.Limit))
	})
	command.Flags().StringVar(&filter.Phone, "phone", "", "the buyer's phone")
	command.Flags().StringVar(&filter.Name, "name", "", "the buyer's or a passenger's name")
	command.Flags().StringVar(&carrier, "carrier", "", "orders with a ticket of this carrier")
	command.Flags().StringVar(&filter.Before, "before", "", "the last order ID of the page before")
	command.Flags().IntVar(&filter.Limit, "limit", 50, "orders on a page")
	return command
}

package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/httpapi"
	"wicket/station/pos"
	"wicket/station/ticketing"
)

func (c *cli) newExchangeCommand() *cobra.Command {
	var body httpapi.ExchangeRequest
	var paymentText string
	var isQuote bool
	command := &cobra.Command{
		Use:     "exchange [NUMBER...]",
		Short:   "Exchange tickets of one order for another departure, or quote the difference",
		Example: "  wicket exchange 00001234 --departure ID --pay card",
	}
	addKeyFlag(command)
	addOrderFlag(command)
	addRideFlags(command, &body.Departure, &body.From, &body.To, &body.Seats)
	flags := command.Flags()
	flags.BoolVar(&isQuote, "quote", false, "show the difference, and change nothing")
	flags.StringVar(&body.Hold, "hold", "", "a hold to confirm")
	flags.StringVar(&body.MaxFee, "max-fee", "", "refuse the exchange if its fee is higher")
	flags.StringVar(&paymentText, "pay", "", paymentSyntax+" for the difference (default as the order was paid)")

	return c.configureSalesCommand(command, func(o *orderCommand, sales *pos.Service) error {
		payment, err := parsePaymentFlag(o.currency(), paymentText)
		if err != nil {
			return err
		}
		body.Payment = payment
		body.MaxFee, err = normalizeAmount(o.currency(), body.MaxFee)
		if err != nil {
			return err
		}
		request, err := body.Parse(o.currency())
		if err != nil {
			return err
		}
		request.Actor = o.actor
		request.Key = o.key
		request.Order = o.orderID
		request.Tickets = o.ticketNumbers
		if isQuote {
			return o.quoteExchange(sales, request)
		}
		return o.exchangeTickets(sales, request)
	})
}

func (o *orderCommand) exchangeTickets(sales *pos.Service, request ticketing.ExchangeRequest) error {
	order, err := httpapi.ExchangeTickets(o.cmd.Context(), sales, request)
	if err != nil {
		return err
	}
	return o.printResult(order, order.Tickets, summarizeDifference(order.Difference))
}

func (o *orderCommand) quoteExchange(sales *pos.Service, request ticketing.ExchangeRequest) error {
	receipt, err := sales.QuoteExchange(o.cmd.Context(), request)
	if err != nil {
		return err
	}
	difference := o.presenter().PresentDifference(receipt)
	return o.printResult(difference, nil, summarizeDifference(difference))
}

func summarizeDifference(difference httpapi.Difference) []labeledValue {
	var summary []labeledValue
	if difference.Fee != "" {
		summary = append(summary, labeledValue{"Fee", difference.Fee})
	}
	return appendPayments(append(summary, labeledValue{"Due", difference.Due}), difference.Payments)
}

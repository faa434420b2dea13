package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/httpapi"
	"wicket/station/i18n"
	"wicket/station/ticketing"
)

func (c *cli) newRefundCommand() *cobra.Command {
	var body httpapi.RefundRequest
	var isQuote bool
	command := &cobra.Command{
		Use:   "refund [NUMBER...]",
		Short: "Refund tickets of one order, or quote the refund",
		Example: `  wicket refund 00001234 --quote
  wicket refund 00001234 --max-fee 4.50
  wicket refund --order 949187772415000001`,
	}
	addKeyFlag(command)
	addOrderFlag(command)
	addEndingFlags(command, &body.EndingChoice)
	flags := command.Flags()
	flags.BoolVar(&isQuote, "quote", false, "show what the refund would be, and change nothing")
	flags.StringVar(&body.Method, "method", "", "a payment method (default as the order was paid)")
	flags.StringVar(&body.MaxFee, "max-fee", "", "refuse the refund if its fee is higher")

	return c.configureOrderCommand(command, func(o *orderCommand) error {
		maxFee, err := normalizeAmount(o.currency(), body.MaxFee)
		if err != nil {
			return err
		}
		body.MaxFee = maxFee
		request, err := body.Parse(o.currency())
		if err != nil {
			return err
		}
		request.Actor = o.actor
		request.Key = o.key
		request.Order = o.orderID
		request.Tickets = o.ticketNumbers
		if isQuote {
			return o.quoteRefund(request, c.language)
		}
		return o.refundTickets(request, body.EndingChoice, c.language)
	})
}

// quoteRefund needs no sales service, so it works while another process sells from the data directory.
func (o *orderCommand) quoteRefund(request ticketing.RefundRequest, language i18n.Language) error {
	receipt, err := o.app.Queries.QuoteRefund(o.cmd.Context(), request)
	if err != nil {
		return err
	}
	printMessage(o.cmd, "%s", language.T("This is a quote. Nothing has changed."))
	return o.printReceipt(receipt)
}

func (o *orderCommand) refundTickets(
	request ticketing.RefundRequest,
	choice httpapi.EndingChoice,
	language i18n.Language,
) error {
	sales, err := o.app.StartOneShotSales()
	if err != nil {
		return err
	}
	receipt, err := sales.Refund(o.cmd.Context(), request)
	if err != nil {
		return err
	}
	return o.printEnding(receipt, choice, language)
}

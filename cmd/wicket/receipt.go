package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/httpapi"
	"wicket/station"
	"wicket/station/i18n"
	"wicket/tui/printer"
)

func (c *cli) newReceiptCommand() *cobra.Command {
	command := &cobra.Command{Use: "receipt ORDER", Short: "Show or print an order's receipt", Args: cobra.ExactArgs(1)}
	command.Flags().Bool("print", false, "print it on this terminal's printer too")
	return c.configureOrderCommand(command, func(o *orderCommand) error {
		id, err := station.ParseOrderID(o.args[0])
		if err != nil {
			return err
		}
		order, err := o.app.Queries.GetOrder(o.cmd.Context(), o.actor, id)
		if err != nil {
			return err
		}
		snapshot := o.app.Client.Catalog()
		if getBoolFlag(o.cmd, "print") {
			spooler := printer.NewSpooler(o.app.Dir, c.language)
			defer spooler.Close()
			if _, err := httpapi.PrintReceipt(snapshot, spooler, order); err != nil {
				return err
			}
		}
		receipt := httpapi.NewReceiptText(snapshot, c.language, order)
		if isJSONRequested(o.cmd) {
			return printJSON(o.cmd, receipt)
		}
		_, err = fmt.Fprint(o.cmd.OutOrStdout(), receipt.Text)
		return station.WrapError("write the receipt", err)
	})
}

// addEndingFlags adds the flags that a refund shares with a void.
func addEndingFlags(command *cobra.Command, choice *httpapi.EndingChoice) {
	flags := command.Flags()
	flags.IntSliceVar(&choice.Extras, "extra-line", nil, "with --order, only these extras, by their lines")
	flags.BoolVar(&choice.PrintSlip, "print-slip", false, "print the slip on this terminal's printer")
}

// printEnding writes the result of a refund or a void, and prints its slip if choice asks for that.
func (o *orderCommand) printEnding(receipt station.Receipt, choice httpapi.EndingChoice, language i18n.Language) error {
	var spooler *printer.Spooler
	if choice.PrintSlip {
		spooler = printer.NewSpooler(o.app.Dir, language)
		defer spooler.Close()
	}
	return o.printReceiptView(o.presenter().PresentEnding(receipt, choice, spooler))
}

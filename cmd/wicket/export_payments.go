package main

import (
	"github.com/spf13/cobra"

	"wicket/station"
	"wicket/station/report"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

func (c *cli) newExportPaymentsCommand() *cobra.Command {
	command := c.newPeriodCommand("payments",
		"Write each payment of a day or a range of days, for matching against a bank's statement", c.loadPayments)
	command.Example = "  wicket export payments --from 2027-02-01 --to 2027-02-28 --method card -o card.csv"
	command.Flags().String("method", "", "only those of this payment method")
	return command
}

func (c *cli) loadPayments(cmd *cobra.Command, reports report.Service, period report.Period) (tabular.Document, error) {
	snapshot := reports.Queries.Catalog()
	method := station.NormalizeID[station.PaymentMethod](getStringFlag(cmd, "method"))
	if _, wasDefined := station.FindItem(snapshot.PriceList.Methods, method); method != "" && !wasDefined {
		if _, err := snapshot.Prices.FindMethod(method); err != nil {
			return tabular.Document{}, err
		}
	}
	unreported, err := reports.ListUnreportedTerminals(cmd.Context(), period)
	if err != nil {
		return tabular.Document{}, err
	}
	c.warnAboutUnreported(cmd, unreported)
	payments := reports.ScanPayments(cmd.Context(), period, method)
	return tabular.NewListDocument(reportview.BuildPaymentTable(snapshot, payments)), nil
}

package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/sync/audit"
)

func (c *cli) newAuditCommand() *cobra.Command {
	var dateText string
	command := addJSONFlag(&cobra.Command{
		Use:   "audit [NUMBER]",
		Short: "Prove that numbers, seats and money add up, or say what became of a number",
		Long:  "Checks the ledger's rows against each other while selling goes on. Exits with 1 if anything is wrong.",
		Args:  cobra.MaximumNArgs(1),
		RunE: c.withApp(func(cmd *cobra.Command, application *app.App, args []string) error {
			auditor := audit.Auditor{Client: application.Client, Ledger: application.Ledger}
			if len(args) == 1 {
				return printNumberStatus(cmd, auditor, args[0])
			}
			return runAudit(cmd, auditor, dateText)
		}),
	})
	command.Flags().StringVar(&dateText, "date", "", "audit one business day, as 2027-02-01, and not the whole ledger")
	return command
}

func printNumberStatus(cmd *cobra.Command, auditor audit.Auditor, numberText string) error {
	number, err := station.ParseTicketNumber(numberText)
	if err != nil {
		return err
	}
	result, err := auditor.GetNumberStatus(cmd.Context(), number)
	if err != nil {
		return err
	}
	rows := [][]string{{result.Number.String(), result.Status, result.Detail}}
	for _, conflict := range result.Conflicts {
		rows = append(rows, []string{"", "conflict", conflict})
	}
	return printCheckResult(cmd, result, rows, result.Status != audit.StatusUnexplained)
}

// runAudit audits one business day, or the whole ledger if dateText is empty.
func runAudit(cmd *cobra.Command, auditor audit.Auditor, dateText string) error {
	var days []station.Date
	if dateText != "" {
		day, err := station.ParseDate(dateText)
		if err != nil {
			return err
		}
		days = append(days, day)
	}
	result, err := auditor.Run(cmd.Context(), days...)
	if err != nil {
		return err
	}
	netAmount := auditor.Client.Catalog().Group.Currency.Format(result.Net)
	view := map[string]any{
		"ok":             result.OK(),
		"problems":       result.Violations,
		"open_conflicts": result.OpenConflictCount,
		"tickets":        result.TicketCount,
		"net":            netAmount,
		"counter":        result.Counter,
		"reserved":       result.ReservedCount,
		"skipped":        nilToEmpty(result.Skipped),
		"pending":        nilToEmpty(result.Pending),
	}
	return printCheckResult(cmd, view, buildAuditRows(result, netAmount), result.OK())
}

func buildAuditRows(result *audit.Report, netAmount string) [][]string {
	rows := [][]string{
		{"Tickets", strconv.Itoa(result.TicketCount)},
		{"Net", netAmount},
		{"Counter", result.Counter.String()},
		{"Reserved", fmt.Sprintf("%d numbers in terminals' blocks", result.ReservedCount)},
	}
	for _, skipped := range result.Skipped {
		rows = append(rows, []string{"Skipped", skipped.String() + ": " + skipped.DescribeReason()})
	}
	for _, pending := range result.Pending {
		rows = append(rows, []string{"Pending", pending.String()})
	}
	if count := result.OpenConflictCount; count > 0 {
		rows = append(rows, []string{"Conflicts", fmt.Sprintf("%d open; see `wicket conflicts`", count)})
	}
	for _, violation := range result.Violations {
		rows = append(rows, []string{"PROBLEM", violation.Detail})
	}
	if result.OK() {
		rows = append(rows, []string{"OK", "no number or seat twice, every number accounted for, money balances"})
	}
	return rows
}

package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/report"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

func (c *cli) newStatementCommand() *cobra.Command {
	issue := addYesFlag(&cobra.Command{
		Use:   "issue",
		Short: "Issue a carrier's next statement, and print its number",
		Example: `  wicket statement issue --carrier "Blue Coach" --from 2027-01-01 --to 2027-01-31
  wicket statement issue --carrier "Blue Coach" --to 2027-02-28`,
		Args: cobra.NoArgs,
		RunE: c.withApp(c.issueStatement),
	})
	issue.Flags().String("carrier", "", "the carrier")
	issue.Flags().String("from", "", "the first service date (default the day after its last statement)")
	issue.Flags().String("to", "", "the last service date (default today)")
	issue.Flags().String("date", "", "one service date, as both --from and --to")
	issue.MarkFlagsMutuallyExclusive("date", "from")
	issue.MarkFlagsMutuallyExclusive("date", "to")
	markFlagsRequired(issue, "carrier")

	list := c.newDocumentCommand("list", "List the statements, newest first", cobra.NoArgs, loadStatementList)
	list.Flags().String("carrier", "", "only this carrier's")

	show := c.newDocumentCommand("show NUMBER", "A statement with its lines", cobra.ExactArgs(1), loadStatement)

	pay := addYesFlag(&cobra.Command{
		Use:   "pay NUMBER",
		Short: "Mark a statement as paid. A second try is refused",
		Args:  cobra.ExactArgs(1),
		RunE:  c.withApp(c.payStatement),
	})
	pay.Flags().String("reference", "", "the bank transfer's or the cheque's reference")

	cancel := &cobra.Command{
		Use:   "cancel NUMBER",
		Short: "Cancel an unpaid statement. Its lines go on the next one",
		Args:  cobra.ExactArgs(1),
		RunE:  c.withApp(c.cancelStatement),
	}
	return newParentCommand("statement", "Issue carriers' numbered statements, and mark them as paid",
		issue, list, show, pay, cancel)
}

func (c *cli) issueStatement(cmd *cobra.Command, application *app.App, _ []string) error {
	date := getStringFlag(cmd, "date")
	period, err := report.ParseStatementPeriod(
		cmp.Or(getStringFlag(cmd, "from"), date), cmp.Or(getStringFlag(cmd, "to"), date), application.Client.Today())
	if err != nil {
		return err
	}
	draft, err := application.Reports.DraftStatement(cmd.Context(), getStringFlag(cmd, "carrier"), period)
	if err != nil {
		return err
	}
	c.warnAboutUnreported(cmd, draft.UnreportedTerminals)
	var issued report.ItemizedStatement
	err = c.applyOrConfirm(cmd, func(actor station.Actor) (err error) {
		issued, err = application.Reports.IssueStatement(cmd.Context(), actor, draft)
		return err
	})
	if err != nil {
		return err
	}
	printMessage(cmd, "%s", reportview.FormatIssueNotice(c.language, application.Client.Catalog(), issued.Statement))
	printLine(cmd, issued.Label)
	return nil
}

func loadStatementList(cmd *cobra.Command, application *app.App, _ []string) (tabular.Document, error) {
	statements, err := application.Reports.ListStatements(cmd.Context(), getStringFlag(cmd, "carrier"))
	if err != nil {
		return tabular.Document{}, err
	}
	return tabular.NewListDocument(reportview.BuildStatementTable(statements)), nil
}

func loadStatement(cmd *cobra.Command, application *app.App, args []string) (tabular.Document, error) {
	statement, err := application.Reports.GetStatement(cmd.Context(), args[0])
	if err != nil {
		return tabular.Document{}, err
	}
	return reportview.BuildStatementDocument(statement, application.Client.Catalog()), nil
}

func (c *cli) payStatement(cmd *cobra.Command, application *app.App, args []string) error {
	statement, err := application.Reports.CheckPayable(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	question := reportview.FormatPaymentQuestion(c.language, application.Client.Catalog(), statement)
	if err := confirm(cmd, question); err != nil {
		return err
	}
	reference := getStringFlag(cmd, "reference")
	if err := application.Reports.PayStatement(cmd.Context(), getShellActor(), statement.Label, reference); err != nil {
		return err
	}
	printMessage(cmd, "%s", c.language.T("Statement %s is marked as paid.", statement.Label))
	return nil
}

func (c *cli) cancelStatement(cmd *cobra.Command, application *app.App, args []string) error {
	if err := application.Reports.CancelStatement(cmd.Context(), getShellActor(), args[0]); err != nil {
		return err
	}
	printMessage(cmd, "%s", c.language.T("Done."))
	return nil
}

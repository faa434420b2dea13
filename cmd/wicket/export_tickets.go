package main

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/cmd/internal/httpapi"
	"wicket/station"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

func (c *cli) newExportTicketsCommand() *cobra.Command {
	return addOutputFlags(&cobra.Command{
		Use:   "tickets",
		Short: "Write all the ledger's tickets. As JSON, each line is a ticket as the API shows it",
		Args:  cobra.NoArgs,
		RunE:  c.withApp(c.exportTickets),
	})
}

func (c *cli) exportTickets(cmd *cobra.Command, application *app.App, _ []string) error {
	if !application.Client.LedgerBreaker.IsUp() {
		return station.ErrUnreachable
	}
	return c.writeOutput(cmd, func(writer io.Writer, format tabular.Format) error {
		if format == tabular.FormatJSON {
			return writeTicketLines(cmd.Context(), writer, application)
		}
		snapshot := application.Client.Catalog()
		table := reportview.BuildTicketTable(snapshot, application.Ledger.ScanTickets(cmd.Context()))
		return tabular.NewFormatter(snapshot, c.language).Write(writer, format, tabular.NewListDocument(table))
	})
}

// writeTicketLines streams every ticket as one line of the API's JSON.
func writeTicketLines(ctx context.Context, writer io.Writer, application *app.App) error {
	presenter := httpapi.Presenter{Catalog: application.Client.Catalog()}
	buffered := bufio.NewWriter(writer)
	encoder := newJSONEncoder(buffered)
	for ticket, err := range application.Ledger.ScanTickets(ctx) {
		if err != nil {
			return err
		}
		if err := encoder.Encode(presenter.PresentTicket(ticket)); err != nil {
			return fmt.Errorf("write ticket %s: %w", ticket.Number, err)
		}
	}
	return station.WrapError("write tickets", buffered.Flush())
}

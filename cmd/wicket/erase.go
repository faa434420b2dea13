package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
)

func (c *cli) newEraseCommand() *cobra.Command {
	return addYesFlag(&cobra.Command{
		Use:   "erase",
		Short: "Erase the personal data that is past its time. Running terminals do this by themselves",
		Long: "Removes names, phones and IDs from rides older than the personal_days rule, " +
			"in the ledger and in this data directory.\n" +
			"Tickets, seats and money stay as they are.",
		Args: cobra.NoArgs,
		RunE: c.withApp(erasePersonalData),
	})
}

func erasePersonalData(cmd *cobra.Command, application *app.App, _ []string) error {
	job := application.NewRetentionJob()
	cutoff, err := job.GetCutoff(cmd.Context())
	if err != nil {
		return err
	}
	question := fmt.Sprintf("Erase, for good, the names, phones and IDs of rides before %s?", cutoff)
	if err := confirm(cmd, question); err != nil {
		return err
	}
	erasedCount, err := job.EraseBefore(cmd.Context(), cutoff)
	if err != nil {
		return err
	}
	printMessage(cmd, "Erased %d sales and changes. Rides before %s have no personal data.", erasedCount, cutoff)
	return nil
}

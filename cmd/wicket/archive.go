package main

import (
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/time/rate"

	"wicket/cmd/internal/app"
	"wicket/store/ledger"
	"wicket/sync/archive"
)

const archiveProgressInterval = 10 * time.Second

func (c *cli) newArchiveCommand() *cobra.Command {
	var throughYear int
	command := addJSONFlag(&cobra.Command{
		Use:   "archive",
		Short: "Move the orders of closed years to cold tables, while selling goes on",
		Long: "A year closes on 1 February. Archived orders are still found, exported, reported on and audited.\n" +
			"If it is interrupted, run it again.",
		Args: cobra.NoArgs,
		RunE: c.withApp(func(cmd *cobra.Command, application *app.App, _ []string) error {
			return runArchive(cmd, application, throughYear)
		}),
	})
	command.Flags().IntVar(&throughYear, "through", 0, "the last year to move (default: the latest that is closed)")
	command.AddCommand(c.newArchiveShardCommand())
	return command
}

func (c *cli) newArchiveShardCommand() *cobra.Command {
	return addJSONFlag(&cobra.Command{
		Use:   "shard SERVER...",
		Short: "Spread the cold tables over several servers, with MariaDB's Spider engine",
		Long: "Each SERVER is a name from CREATE SERVER on the ledger's server, for an empty database.\n" +
			"Selling goes on. If it is interrupted, run it again.",
		Args: cobra.MinimumNArgs(1),
		RunE: c.withApp(runArchiveShard),
	})
}

func runArchiveShard(cmd *cobra.Command, application *app.App, shards []string) error {
	var tables []ledger.ShardedTable
	var rows [][]string
	err := application.Ledger.ShardArchive(cmd.Context(), shards, func(table ledger.ShardedTable) {
		printMessage(cmd, "%s is on the shards.", table.Name)
		tables = append(tables, table)
		rows = append(rows, []string{table.Name, strconv.FormatInt(table.RowCount, 10) + " rows"})
	})
	if err != nil {
		return err
	}
	return printResult(cmd, map[string]any{"tables": tables}, rows)
}

func runArchive(cmd *cobra.Command, application *app.App, throughYear int) error {
	throttle := rate.Sometimes{Interval: archiveProgressInterval}
	archiver := archive.Archiver{
		Client: application.Client,
		Ledger: application.Ledger,
		OnProgress: func(progress archive.Result) {
			throttle.Do(func() { printMessage(cmd, "%d orders moved so far.", progress.ArchivedCount) })
		},
	}
	if !cmd.Flags().Changed("through") {
		throughYear = archiver.LastClosedYear()
	}
	result, err := archiver.Run(cmd.Context(), throughYear)
	if err != nil {
		return err
	}
	return printResult(cmd, result, [][]string{
		{"Through", strconv.Itoa(result.ThroughYear)},
		{"Moved", strconv.Itoa(result.ArchivedCount) + " orders"},
		{"Kept", strconv.Itoa(result.RetainedCount) + " orders that travel in a later year or have a conflict"},
	})
}

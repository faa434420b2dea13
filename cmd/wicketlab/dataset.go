package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"wicket/cmd/wicketlab/internal/bench"
)

func newDatasetCommand(globals *globalFlags) *cobra.Command {
	var config bench.Config
	cmd := &cobra.Command{
		Use:   "large DIR...",
		Short: "Measure sales, searches and reports on ledgers that `wicketlab generate` made",
		Long: "Measure sales, searches and reports on generated ledgers, with every commit synced. " +
			"The sales stay in them.\n\n" + bench.BackgroundLoadDescription,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return runDatasetBench(cmd, globals, config, args) },
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&config.Scenarios, "run", bench.DatasetScenarios, "what to measure")
	flags.IntVar(&config.RoundCount, "rounds", 3, "turns of selling on each ledger; the median counts")
	flags.DurationVar(&config.IterationDuration, "turn", 2*time.Second, "how long each measurement lasts")
	return cmd
}

func runDatasetBench(cmd *cobra.Command, globals *globalFlags, config bench.Config, datasetDirs []string) error {
	if config.RoundCount < 1 || config.IterationDuration <= 0 {
		return errors.New("counts and times must be above zero")
	}
	workspace, err := createWorkspace(cmd.Context(), globals)
	if err != nil {
		return err
	}
	defer workspace.remove()
	config.Binary = workspace.binary
	config.Dir = workspace.dir
	config.Output = cmd.OutOrStdout()
	return bench.RunOnDatasets(cmd.Context(), config, datasetDirs)
}

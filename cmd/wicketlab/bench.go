package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"wicket/cmd/wicketlab/internal/bench"
	"wicket/cmd/wicketlab/internal/harness"
)

func newBenchCommand(globals *globalFlags) *cobra.Command {
	const summary = "Measure Wicket against the textbook recipe, in turns on the same servers"
	var config bench.Config
	var profilePath string
	cmd := &cobra.Command{
		Use:   "bench",
		Short: summary,
		Long:  summary + ".\n\nScenarios:\n" + bench.DescribeScenarios(),
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return runBench(cmd, globals, config, profilePath) },
	}
	flags := cmd.Flags()
	defaultScenarios := []string{"http", "process", "outage"}
	flags.StringSliceVar(&config.Scenarios, "run", defaultScenarios, "the scenarios to run, or all")
	flags.IntSliceVar(&config.ClientCounts, "buyers", []int{1, 50, 200},
		"how many buyers at once; a scenario with one size uses the largest")
	flags.IntVar(&config.RoundCount, "rounds", 3, "turns for each side; the median counts")
	flags.DurationVar(&config.IterationDuration, "turn", 3*time.Second, "the length of a turn")
	flags.DurationVar(&config.SoakDuration, "soak", time.Minute, "the length of the soak scenario")
	flags.IntVar(&config.LegCount, "legs", 2, "legs that each ticket covers, 1 to 3")
	flags.IntVar(&config.TerminalCount, "terminals", 50, "terminals in the terminals scenario")
	flags.IntVar(&config.BacklogSize, "backlog", 10_000, "offline sales in the offline scenario")
	flags.BoolVar(&config.SkipBaselines, "alone", false, "skip the baseline's turns, for a clean profile")
	flags.StringVar(&profilePath, "cpuprofile", "",
		"write this process's CPU profile to a file; it has Wicket's in the process scenario")
	return cmd
}

func validateBenchConfig(config bench.Config) error {
	hasClients := len(config.ClientCounts) > 0 && slices.Min(config.ClientCounts) > 0
	hasPositiveCounts := min(config.RoundCount, config.LegCount, config.TerminalCount, config.BacklogSize) > 0
	hasPositiveDurations := min(config.IterationDuration, config.SoakDuration) > 0
	if !hasClients || !hasPositiveCounts || !hasPositiveDurations || config.LegCount > harness.MaxLegCount {
		return errors.New("counts and times must be above zero, and --legs at most 3")
	}
	return nil
}

func runBench(cmd *cobra.Command, globals *globalFlags, config bench.Config, profilePath string) error {
	if err := validateBenchConfig(config); err != nil {
		return err
	}
	workspace, err := createWorkspace(cmd.Context(), globals)
	if err != nil {
		return err
	}
	defer workspace.remove()
	config.Binary = workspace.binary
	config.Dir = workspace.dir
	config.Engine = workspace.engine
	config.Output = cmd.OutOrStdout()
	config.LabBinary, err = os.Executable()
	if err != nil {
		return fmt.Errorf("find the wicketlab binary: %w", err)
	}
	if profilePath != "" {
		file, err := os.Create(profilePath)
		if err != nil {
			return fmt.Errorf("create the CPU profile: %w", err)
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return fmt.Errorf("start the CPU profile: %w", err)
		}
		defer pprof.StopCPUProfile()
	}
	return bench.Run(cmd.Context(), config)
}

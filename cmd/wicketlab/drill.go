package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/spf13/cobra"

	"wicket/cmd/wicketlab/internal/faulttest"
)

func newDrillCommand(globals *globalFlags) *cobra.Command {
	var config faulttest.Config
	cmd := &cobra.Command{
		Use:   "drill",
		Short: "Sell while servers and terminals fail, then check what buyers were told against the ledger",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return runDrill(cmd, globals, config) },
	}
	flags := cmd.Flags()
	flags.Uint64Var(&config.Seed, "seed", 0, "repeat the faults of an earlier drill (default: a new seed)")
	flags.IntVar(&config.MinFaults, "faults", 100, "go on until this many faults")
	flags.IntVar(&config.MinSales, "sales", 5000, "go on until this many sales")
	flags.IntVar(&config.MaxRate, "rate", 1500, "the most buyers' visits in a second")
	flags.DurationVar(&config.Timeout, "limit", time.Hour, "give up after this long")
	flags.StringVar((*string)(&config.Topology), "topology", string(faulttest.TopologySingle),
		fmt.Sprint("the servers' layout: one of ", faulttest.Topologies))
	flags.StringSliceVar(&config.ExcludedFaults, "without", nil,
		"kinds of fault to leave out, as the report names them")
	return cmd
}

// runDrill prints the report. It keeps the workspace of a run that fails, unless the user interrupted it.
func runDrill(cmd *cobra.Command, globals *globalFlags, config faulttest.Config) error {
	if min(config.MinFaults, config.MinSales, config.MaxRate) < 1 {
		return errors.New("--faults, --sales and --rate must each be at least 1")
	}
	workspace, err := createWorkspace(cmd.Context(), globals)
	if err != nil {
		return err
	}
	config.Binary = workspace.binary
	config.Dir = workspace.dir
	config.Engine = workspace.engine
	config.Progress = cmd.ErrOrStderr()
	if config.Seed == 0 {
		config.Seed = uint64(rand.Uint32())
	}
	cmd.PrintErrf("Seed %d, topology %s, engine %s\n", config.Seed, config.Topology, config.Engine)

	report, err := faulttest.Run(cmd.Context(), config)
	if report != nil && (err == nil || !report.OK()) {
		fmt.Fprint(cmd.OutOrStdout(), report)
	}
	if err == nil && !report.OK() {
		err = errors.New("a promise was broken")
	}
	if err != nil && cmd.Context().Err() == nil {
		return fmt.Errorf("%w; the logs, journals and ledger are kept in %s", err, workspace.dir)
	}
	workspace.remove()
	return err
}

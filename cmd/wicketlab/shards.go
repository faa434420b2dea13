package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"wicket/cmd/wicketlab/internal/shardtest"
)

func newShardsCommand(globals *globalFlags) *cobra.Command {
	var config shardtest.Config
	cmd := &cobra.Command{
		Use:   "shards",
		Short: "Shard a generated archive with MariaDB Spider, and check the commands on it, also without a shard",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return runShards(cmd, globals, config) },
	}
	cmd.Flags().IntVar(&config.OrderCount, "orders", 1_000_000, "the number of archived orders")
	cmd.Flags().StringVar(&config.ManualPath, "manual", "docs/scaling.md", "the page whose instructions are run")
	return cmd
}

// runShards keeps the workspace of a run that fails, unless the user interrupted it.
func runShards(cmd *cobra.Command, globals *globalFlags, config shardtest.Config) error {
	if config.OrderCount < shardtest.MinOrderCount {
		return fmt.Errorf("--orders must be at least %d", shardtest.MinOrderCount)
	}
	workspace, err := createWorkspace(cmd.Context(), globals)
	if err != nil {
		return err
	}
	config.Binary = workspace.binary
	config.Dir = workspace.dir
	config.Output = cmd.OutOrStdout()
	err = shardtest.Run(cmd.Context(), config)
	if err != nil && cmd.Context().Err() == nil {
		return fmt.Errorf("%w; the servers' files are kept in %s", err, workspace.dir)
	}
	workspace.remove()
	return err
}

// Command wicketlab runs Wicket's benchmarks and its fault drill, on servers that it starts itself.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata"

	"github.com/spf13/cobra"

	"wicket/store/testserver"
)

// globalFlags holds the flags that every command has.
type globalFlags struct {
	engineName string
	binaryPath string // empty to build wicket from the source tree
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // Restore the default handler, so that a second Ctrl-C exits immediately.
	if err := newRootCommand().ExecuteContext(ctx); err != nil {
		os.Exit(1)
	}
}

func newRootCommand() *cobra.Command {
	var globals globalFlags
	root := &cobra.Command{Use: "wicketlab", Short: "Benchmarks and the fault drill", SilenceUsage: true}
	root.CompletionOptions.DisableDefaultCmd = true
	flags := root.PersistentFlags()
	flags.StringVar(&globals.engineName, "engine", string(testserver.EngineMySQL84),
		"the ledger's server: mysql or mariadb; for drill and servers, also galera or group-replication")
	flags.StringVar(&globals.binaryPath, "wicket", "",
		"the wicket program to run (default: build it from this source tree)")
	root.AddCommand(
		newDrillCommand(&globals),
		newBenchCommand(&globals),
		newBaselineCommand(),
		newServersCommand(&globals),
		newShardsCommand(&globals),
		newGenerateCommand(),
		newDatasetCommand(&globals),
	)
	return root
}

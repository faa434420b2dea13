package main

import (
	"bufio"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"wicket/cmd/wicketlab/internal/harness"
	"wicket/store/testserver"
)

const serversHelp = `Redis and MySQL are running, with a group of four stations (A to D) and a timetable.
Open each window in a terminal of its own:

  %[1]s --dir %[2]s/W1 join --name W1 --station A --kind window %[3]s
  %[1]s --dir %[2]s/W1

  %[1]s --dir %[2]s/W2 join --name W2 --station A --kind window %[3]s
  %[1]s --dir %[2]s/W2

The supervisor's screen:

  %[1]s --dir %[2]s/office board

To see an outage, freeze a server and thaw it again:

  kill -STOP %[4]d; sleep 20; kill -CONT %[4]d    # Redis
  kill -STOP %[5]d; sleep 20; kill -CONT %[5]d    # MySQL

Ctrl-C stops the servers and removes all of it.
`

const clusterHelp = `
The ledger is on %d nodes of %s. Kill or freeze one to see a failover, and press Enter here to bring it back.

`

func newServersCommand(globals *globalFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "servers",
		Short: "Start a local Redis and MySQL, and print the commands that join windows to them",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return runServers(cmd, globals) },
	}
}

func runServers(cmd *cobra.Command, globals *globalFlags) error {
	workspace, err := createWorkspace(cmd.Context(), globals)
	if err != nil {
		return err
	}
	defer workspace.remove()
	redis, err := testserver.StartRedis(filepath.Join(workspace.dir, "redis"))
	if err != nil {
		return err
	}
	defer redis.Close()
	ledger, err := harness.StartLedgerServers(workspace.dir, workspace.engine)
	if err != nil {
		return err
	}
	defer ledger.Close()
	servers := harness.Servers{MySQL: ledger.DSN, Redis: redis.URL()}
	group, err := harness.CreateGroup(cmd.Context(), workspace.binary, workspace.dir, servers, harness.TimetableSize{
		DeparturesToday:        12,
		DeparturesPerFutureDay: 12,
		SeatCount:              45,
		LegCount:               harness.MaxLegCount,
	})
	if err != nil {
		return err
	}
	joinFlags := fmt.Sprintf("--mysql '%s' --redis %s", group.Servers.MySQL, group.Servers.Redis)
	fmt.Fprintf(cmd.OutOrStdout(), serversHelp,
		workspace.binary, workspace.dir, joinFlags, redis.Pid(), ledger.Nodes[0].Pid())
	if ledger.Cluster == nil {
		<-cmd.Context().Done()
		return nil
	}
	fmt.Fprintf(cmd.OutOrStdout(), clusterHelp, len(ledger.Nodes), workspace.engine)
	repairOnEnter(cmd, ledger.Cluster)
	return nil
}

// repairOnEnter repairs cluster after each line of the standard input, until the command's context ends.
func repairOnEnter(cmd *cobra.Command, cluster *testserver.MySQLCluster) {
	requests := make(chan struct{})
	go func() {
		for lines := bufio.NewScanner(cmd.InOrStdin()); lines.Scan(); {
			requests <- struct{}{}
		}
	}()
	for {
		for _, node := range cluster.Nodes {
			fmt.Fprintf(cmd.OutOrStdout(), "  %s is process %d\n", node.Addr(), node.Pid())
		}
		select {
		case <-cmd.Context().Done():
			return
		case <-requests:
		}
		if err := cluster.Repair(); err != nil {
			cmd.PrintErrln(err)
		}
	}
}

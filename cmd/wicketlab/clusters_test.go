package main

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wicketlab/internal/harness"
	"wicket/cmd/wicketlab/internal/shardtest"
	"wicket/store/testserver"
)

const manualPath = "../../docs/scaling.md"

func buildTestBinary(t *testing.T) harness.Binary {
	t.Helper()
	binary, err := harness.BuildBinary(t.Context(), t.TempDir())
	require.NoError(t, err)
	return binary
}

func TestShards_DocumentedSetup(t *testing.T) {
	testserver.SkipUnlessEngine(t, testserver.EngineSpider)
	require.NoError(t, shardtest.Run(t.Context(), shardtest.Config{
		Binary:     buildTestBinary(t),
		Dir:        t.TempDir(),
		ManualPath: manualPath,
		OrderCount: shardtest.MinOrderCount,
		Output:     t.Output(),
	}))
}

// clusterFixture is a group on a MySQL cluster.
type clusterFixture struct {
	cluster *testserver.MySQLCluster
	group   *harness.Group
	manual  harness.Manual
}

func TestCluster_ManualAndRefundRace(t *testing.T) {
	cluster := testserver.NewTestMySQLCluster(t)
	dsn, err := cluster.NewDatabase()
	require.NoError(t, err)
	servers := harness.Servers{MySQL: dsn, Redis: testserver.NewTestRedis(t).URL()}
	size := harness.TimetableSize{DeparturesToday: 1, DeparturesPerFutureDay: 1, SeatCount: 45, LegCount: 1}
	group, err := harness.CreateGroup(t.Context(), buildTestBinary(t), t.TempDir(), servers, size)
	require.NoError(t, err)
	manual, err := harness.ReadManual(manualPath)
	require.NoError(t, err)

	f := clusterFixture{cluster: cluster, group: group, manual: manual}
	t.Run("DocumentedSettings", f.testDocumentedSettings)
	t.Run("DocumentedCommands", f.testDocumentedCommands)
	t.Run("RefundRaceAcrossNodes", f.testRefundRace)
}

// The manual's settings are those of the tested cluster, except for each machine's own addresses and ID.
func (f clusterFixture) testDocumentedSettings(t *testing.T) {
	heading := "### MySQL Group Replication"
	if f.cluster.Engine == testserver.EngineGalera {
		heading = "### MariaDB Galera"
	}
	options := f.manual.ListServerOptions(heading)
	require.NotEmpty(t, options)
	for _, option := range options {
		name, expected, _ := strings.Cut(strings.TrimPrefix(option, "--"), "=")
		if name == "plugin_load_add" { // It is no variable, but the plugin's variables exist only with it.
			continue
		}
		actual, err := f.cluster.Nodes[0].QueryText(t.Context(), "SELECT @@GLOBAL."+name)
		require.NoError(t, err)
		if name != "server_id" && !strings.Contains(expected, "db1") && (expected != "ON" || actual != "1") {
			require.Equal(t, expected, actual, name)
		}
	}
}

func (f clusterFixture) testDocumentedCommands(t *testing.T) {
	const documentedDSN = "till@tcp(db1:3306,db2:3306,db3:3306)/wicket"
	commands := f.manual.ListCommands("## Several MySQL servers")
	require.NotEmpty(t, commands)
	var output []byte
	for _, args := range commands {
		if index := slices.Index(args, documentedDSN); index >= 0 {
			args[index] = f.group.Servers.MySQL
		}
		var err error
		output, err = f.group.AdminDir.Run(t.Context(), args...)
		require.NoError(t, err, "%s", output)
	}
	for _, node := range f.cluster.Nodes {
		require.Contains(t, string(output), node.Addr(), "the doctor names each node")
	}
}

// startChannel starts a channel terminal that uses only node. It creates a seller unless token is set.
func (f clusterFixture) startChannel(
	t *testing.T,
	name string,
	node *testserver.MySQL,
	token string,
) *harness.Terminal {
	servers := f.group.Servers
	servers.MySQL = node.DSN(path.Base(servers.MySQL))
	dataDir, err := f.group.AddTerminal(t.Context(), name, harness.Stops[0], harness.TerminalChannel, servers)
	require.NoError(t, err)
	if token == "" {
		token, err = dataDir.AddToken(t.Context(), "shop")
		require.NoError(t, err)
	}
	terminal, err := dataDir.StartTerminal(token)
	require.NoError(t, err)
	t.Cleanup(terminal.Close)
	require.NoError(t, testserver.WaitUntil(time.Minute, func() error {
		status, err := terminal.GetStatus(t.Context())
		if err == nil && status.Mode != "online" {
			return fmt.Errorf("%s is %s", name, status.Mode)
		}
		return err
	}))
	return terminal
}

func (f clusterFixture) testRefundRace(t *testing.T) {
	testserver.SkipUnlessEngine(t, testserver.EngineGalera)
	const raceCount = 56
	first := f.startChannel(t, "C1", f.cluster.Nodes[0], "")
	terminals := []*harness.Terminal{first, f.startChannel(t, "C2", f.cluster.Nodes[1], first.Token)}
	_, departures, err := f.group.ListDepartures(t.Context())
	require.NoError(t, err)
	for race := range raceCount {
		order, err := terminals[race%2].CreateOrder(t.Context(), fmt.Sprint("sale-", race), harness.OrderRequest{
			Ride:       harness.Ride{Departure: departures[0], From: harness.Stops[0], To: harness.Stops[1]},
			Passengers: []harness.Passenger{{FareType: "full"}},
			Payment:    harness.Payment{Method: "card"},
		})
		require.NoError(t, err)

		errs := make([]error, len(terminals))
		var refunds sync.WaitGroup
		for i, terminal := range terminals {
			refunds.Go(func() {
				_, errs[i] = terminal.RefundTicket(
					t.Context(),
					fmt.Sprint("refund-", race, "-", i),
					order.Tickets[0].Number,
				)
			})
		}
		refunds.Wait()
		actual := []string{harness.GetErrorCode(errs[0]), harness.GetErrorCode(errs[1])}
		require.ElementsMatch(t, []string{"", "already_refunded"}, actual, "race %d: %v", race, errs)
	}
}

package ledger

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/store/testserver"
)

func TestSplitDSN_AddressLists(t *testing.T) {
	for dsn, expected := range map[string][]string{
		"u@tcp(a:1)/w":                  {"u@tcp(a:1)/w"},
		"u:p,(q)/@tcp(a)/w":             {"u:p,(q)/@tcp(a)/w"},
		"u@unix(/a,b)/w":                {"u@unix(/a,b)/w"},
		"u:p@ss@tcp(a:1, [::1]:2,c)/w":  {"u:p@ss@tcp(a:1)/w", "u:p@ss@tcp([::1]:2)/w", "u:p@ss@tcp(c)/w"},
		"tcp(a,b)/w?tls-ca=/etc/ca.pem": {"tcp(a)/w?tls-ca=/etc/ca.pem", "tcp(b)/w?tls-ca=/etc/ca.pem"},
		"u@tcp(a,)/w":                   nil,
		"u@tcp(a,b,a)/w":                nil,
		"u@tcp(a,b,c,d,e,f,g,h,i,j)/w":  nil,
	} {
		actual, err := splitDSN(dsn)
		require.Equal(t, expected, actual, dsn)
		if expected == nil {
			require.Equal(t, station.CodeInvalid, station.GetErrorCode(err), dsn)
		}
	}
}

// fakeState is what a fakeServer reports, and how it fails.
type fakeState struct {
	isDown, isFrozen, isLagging bool
	isReadOnly                  bool
	galeraStatus                string // empty unless it is a Galera node
	isGroupMember               bool
	isOutsideGroup              bool
	loginDuration               time.Duration
	heartbeatMillis             int64
}

// fakeServer is a driver.Connector that answers the queries of nodeConn.
type fakeServer struct {
	driver.Connector
	mu         sync.Mutex
	state      fakeState
	loginCount int
	openCount  int
}

func (s *fakeServer) setState(state fakeState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state = state
}

func (s *fakeServer) Connect(ctx context.Context) (driver.Conn, error) {
	s.mu.Lock()
	state := s.state
	s.loginCount++
	s.mu.Unlock()
	time.Sleep(state.loginDuration)
	switch {
	case state.isDown:
		return nil, errors.New("connection refused")
	case state.isFrozen:
		<-ctx.Done()
		return nil, ctx.Err()
	}
	s.addOpenCount(1)
	return &fakeConn{server: s, state: state}, nil
}

func (s *fakeServer) addOpenCount(delta int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.openCount += delta
}

type fakeConn struct {
	driverConn
	server *fakeServer
	state  fakeState
}

func (c *fakeConn) Close() error {
	c.server.addOpenCount(-1)
	return nil
}

func (*fakeConn) IsValid() bool { return true }

func (*fakeConn) ResetSession(context.Context) error { return nil }

func (c *fakeConn) ExecContext(ctx context.Context, query string, _ []driver.NamedValue) (driver.Result, error) {
	switch {
	case query == waitForCluster && c.state.isLagging:
		<-ctx.Done()
		return nil, ctx.Err()
	case strings.Contains(query, requireGroupMajority) && c.state.isOutsideGroup:
		return nil, errors.New("member must be ONLINE and in the majority partition")
	}
	return driver.ResultNoRows, nil
}

func (c *fakeConn) QueryContext(context.Context, string, []driver.NamedValue) (driver.Rows, error) {
	formatSwitch := map[bool]string{false: "OFF", true: "ON"}
	rows := &fakeRows{
		{"read_only", formatSwitch[c.state.isReadOnly]},
		{"wsrep_on", formatSwitch[c.state.galeraStatus != ""]},
		{"wsrep_ready", "ON"},
		{"wsrep_cluster_status", c.state.galeraStatus},
		{"wsrep_local_state_comment", "Synced"},
		{"seen_ms", c.state.heartbeatMillis},
	}
	if c.state.isGroupMember {
		*rows = append(*rows, []driver.Value{"group_replication_group_name", "g"},
			[]driver.Value{"group_replication_single_primary_mode", "ON"})
	}
	return rows, nil
}

type fakeRows [][]driver.Value

func (*fakeRows) Columns() []string { return []string{"name", "value"} }

func (*fakeRows) Close() error { return nil }

func (r *fakeRows) Next(row []driver.Value) error {
	if len(*r) == 0 {
		return io.EOF
	}
	copy(row, (*r)[0])
	*r = (*r)[1:]
	return nil
}

func newFakeCluster(states ...fakeState) (*nodeConnector, []*fakeServer) {
	connector := &nodeConnector{failbackInterval: defaultFailbackInterval}
	var servers []*fakeServer
	for i, state := range states {
		servers = append(servers, &fakeServer{state: state})
		connector.nodes = append(connector.nodes, &node{index: i, address: fmt.Sprint("db", i), connector: servers[i]})
	}
	return connector, servers
}

func requireConnection(t *testing.T, connector *nodeConnector, expectedIndex int) *selectedConn {
	t.Helper()
	conn, err := connector.Connect(t.Context())
	require.NoError(t, err)
	require.Equal(t, expectedIndex, conn.(*selectedConn).node.index)
	return conn.(*selectedConn)
}

// waitForAbandonedAttempts advances the fake clock until every attempt has ended.
func waitForAbandonedAttempts() {
	time.Sleep(2 * nodeLoginTimeout)
	synctest.Wait()
}

var (
	galeraNode     = fakeState{galeraStatus: "Primary"}
	groupPrimary   = fakeState{isGroupMember: true}
	groupSecondary = fakeState{isGroupMember: true, isReadOnly: true}
)

func TestNodeConnector_SelectsFirstWritableNode(t *testing.T) {
	slowerGaleraNode := fakeState{galeraStatus: "Primary", loginDuration: nodeGracePeriod / 2}
	slowGaleraNode := fakeState{galeraStatus: "Primary", loginDuration: 5 * time.Second}
	for name, test := range map[string]struct {
		states        []fakeState
		expectedIndex int
	}{
		"all writable":      {[]fakeState{galeraNode, galeraNode, galeraNode}, 0},
		"down":              {[]fakeState{{isDown: true}, galeraNode, galeraNode}, 1},
		"frozen":            {[]fakeState{{isFrozen: true}, galeraNode, galeraNode}, 1},
		"no quorum":         {[]fakeState{{galeraStatus: "non-Primary"}, galeraNode, galeraNode}, 1},
		"lagging":           {[]fakeState{{galeraStatus: "Primary", isLagging: true}, galeraNode}, 1},
		"slow link":         {[]fakeState{slowGaleraNode, slowGaleraNode}, 0},
		"slower node":       {[]fakeState{{isDown: true}, slowerGaleraNode, galeraNode}, 1},
		"secondaries":       {[]fakeState{groupSecondary, groupSecondary, groupPrimary}, 2},
		"distant primary":   {[]fakeState{groupSecondary, {isGroupMember: true, loginDuration: 5 * time.Second}}, 1},
		"outside its group": {[]fakeState{{isGroupMember: true, isOutsideGroup: true}, groupPrimary}, 1},
		"replica":           {[]fakeState{{isReadOnly: true}, {}}, 1},
		"one server twice":  {[]fakeState{{heartbeatMillis: 60_000}, {heartbeatMillis: 60_100}}, 0},
		"former primary":    {[]fakeState{{heartbeatMillis: 1000}, {heartbeatMillis: 60_000}}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				connector, servers := newFakeCluster(test.states...)
				require.NoError(t, requireConnection(t, connector, test.expectedIndex).Close())
				waitForAbandonedAttempts()
				for _, server := range servers {
					require.Zero(t, server.openCount)
				}
			})
		})
	}
}

func TestNodeConnector_FailsOverAndBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		connector, servers := newFakeCluster(galeraNode, galeraNode, galeraNode)
		first := requireConnection(t, connector, 0)
		require.Zero(t, servers[1].loginCount, "a healthy first node needs no comparison")

		servers[0].setState(fakeState{isFrozen: true})
		second := requireConnection(t, connector, 1)
		require.ErrorIs(t, first.ResetSession(t.Context()), driver.ErrBadConn)
		for range 3 {
			time.Sleep(2 * defaultFailbackInterval)
			require.NoError(t, second.ResetSession(t.Context()))
		}
		waitForAbandonedAttempts()
		require.Equal(t, 2, servers[0].loginCount, "a frozen node gets one login at a time")

		servers[0].setState(galeraNode)
		require.NoError(t, second.ResetSession(t.Context()))
		synctest.Wait()
		require.False(t, second.IsValid())
		require.False(t, first.IsValid(), "a connection stays invalid when its node is selected again")
		requireConnection(t, connector, 0)
	})
}

func TestNodeConnector_WaitsForElection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		connector, servers := newFakeCluster(fakeState{isDown: true}, groupSecondary, groupSecondary)
		_, err := connector.Connect(t.Context())
		require.ErrorContains(t, err, "db0: connection refused; db1: "+roleGroupReadOnly)

		servers[0].setState(fakeState{isFrozen: true})
		time.AfterFunc(nodeRaceTimeout/2, func() { servers[2].setState(groupPrimary) })
		requireConnection(t, connector, 2)
		waitForAbandonedAttempts()
	})
}

// The two addresses are proxies of one real server.
func TestOpenMySQL_SeveralAddresses(t *testing.T) {
	t.Parallel()
	dsn := testserver.NewTestDatabase(t, testserver.EngineMariaDB)
	preferred := testserver.NewTestDatabaseProxy(t, dsn)
	l := openTestLedger(t, strings.Replace(dsn, "tcp(", "tcp("+preferred.Addr()+",", 1))
	l.nodes.failbackInterval = 0
	l.createTestGroup()
	l.waitForNode(isFirstNode)

	preferred.Disconnect()
	l.waitForNode(isOtherNode)
	require.NoError(t, l.applyEntries(l.newSale(1)))
	statuses, err := l.InspectNodes(t.Context())
	require.NoError(t, err)
	require.Error(t, statuses[0].Err)
	require.Equal(t, NodeStatus{statuses[1].Address, roleWritable, true, true, nil}, statuses[1])

	preferred.Restore()
	l.waitForNode(isFirstNode)
	require.Equal(t, 1, l.countTickets())
}

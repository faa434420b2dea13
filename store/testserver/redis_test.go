package testserver

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

const counterKey = "counter"

// getCounter returns the value of counterKey, or zero if it does not exist.
func getCounter(t *testing.T, server *Redis) int {
	t.Helper()
	value, err := server.runCommand("GET", counterKey).Int()
	if !errors.Is(err, redis.Nil) {
		require.NoError(t, err)
	}
	return value
}

func waitForCounter(t *testing.T, server *Redis, expected int) {
	t.Helper()
	require.NoError(t, WaitUntil(adminTimeout, func() error {
		if actual := getCounter(t, server); actual != expected {
			return fmt.Errorf("the counter is %d, expected %d", actual, expected)
		}
		return nil
	}))
}

// incrementWithoutResponse sends INCR to addr, requires that reading the response times out,
// and returns the open connection.
func incrementWithoutResponse(t *testing.T, addr string) net.Conn {
	t.Helper()
	const readTimeout = 100 * time.Millisecond
	conn, err := net.Dial("tcp", addr)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = io.WriteString(conn, "INCR "+counterKey+"\r\n")
	require.NoError(t, err)
	require.NoError(t, conn.SetReadDeadline(time.Now().Add(readTimeout)))
	_, err = conn.Read(make([]byte, 1))
	require.ErrorIs(t, err, os.ErrDeadlineExceeded)
	return conn
}

func TestRedis_RestartLoadsSnapshot(t *testing.T) {
	server := NewTestRedis(t)
	require.NoError(t, server.runCommand("SET", counterKey, 900).Err())
	require.NoError(t, server.SaveSnapshot())
	require.NoError(t, server.runCommand("SET", counterKey, 1200).Err())
	server.Kill()
	require.NoError(t, server.Start())
	require.Equal(t, 900, getCounter(t, server))
	require.NoError(t, server.Flush())
	require.Zero(t, getCounter(t, server))
}

func TestRedis_SuspendAndResume(t *testing.T) {
	server := NewTestRedis(t)
	server.Suspend()
	incrementWithoutResponse(t, server.Addr())
	server.Resume()
	waitForCounter(t, server, 1)
}

func TestSentinel_FailoverPromotesReplica(t *testing.T) {
	t.Parallel()
	deployment := NewTestSentinel(t)
	previousMaster, err := deployment.GetMaster()
	require.NoError(t, err)
	require.NoError(t, deployment.Failover())
	newMaster, err := deployment.GetMaster()
	require.NoError(t, err)
	require.NotSame(t, previousMaster, newMaster)
	require.NoError(t, newMaster.runCommand("SET", counterKey, 7).Err())
	waitForCounter(t, previousMaster, 7)
}

func TestCluster_RestartedNodeKeepsSlots(t *testing.T) {
	t.Parallel()
	node := NewTestCluster(t).Nodes[1]
	node.Kill()
	require.NoError(t, node.Start())
	require.NoError(t, node.waitForResponse("cluster_state:ok", "CLUSTER", "INFO"))
}

package testserver

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestProxy_StallDeliversAfterClientCloses(t *testing.T) {
	server := NewTestRedis(t)
	proxy := NewTestProxy(t, server.Addr())
	proxy.Stall()
	require.NoError(t, incrementWithoutResponse(t, proxy.Addr()).Close())
	require.Zero(t, getCounter(t, server), "the request passed a stalled proxy")
	proxy.Restore()
	waitForCounter(t, server, 1)
}

func TestProxy_DropsOneDirection(t *testing.T) {
	server := NewTestRedis(t)
	proxy := NewTestProxy(t, server.Addr())
	proxy.DropRequests()
	incrementWithoutResponse(t, proxy.Addr())
	require.Zero(t, getCounter(t, server), "a dropped request arrived")
	proxy.DropResponses()
	incrementWithoutResponse(t, proxy.Addr())
	waitForCounter(t, server, 1)
}

func TestProxy_DisconnectRefusesUntilRestore(t *testing.T) {
	proxy := NewTestProxy(t, NewTestRedis(t).Addr())
	proxy.Disconnect()
	require.Error(t, proxy.port.CheckListening())
	proxy.Restore()
	require.NoError(t, proxy.port.CheckListening())
}

package peer

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"log/slog"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/catalog"
)

const echoRoute Route[string, string] = "echo"

// testGroup is terminals on loopback that share one catalog.
type testGroup struct {
	t        *testing.T
	snapshot atomic.Pointer[catalog.Catalog]
}

func newTestGroup(t *testing.T) *testGroup {
	group := &testGroup{t: t}
	group.putRecords(station.NewRecord(station.RecordGroup, "", station.Group{Timezone: "UTC"}))
	return group
}

func (g *testGroup) putRecords(records ...station.Record) {
	past := catalog.NewDepartureCache(0, nil)
	snapshot, err := g.snapshot.Load().WithRecords(records, station.CatalogVersion{}, past)
	require.NoError(g.t, err)
	g.snapshot.Store(snapshot)
}

// newNetwork returns a network with a new key, and that key.
func (g *testGroup) newNetwork(id station.TerminalID) (*Network, ed25519.PublicKey) {
	publicKey, key, err := ed25519.GenerateKey(nil)
	require.NoError(g.t, err)
	network := New(Config{Catalog: g.snapshot.Load, Log: slog.New(slog.DiscardHandler)})
	require.NoError(g.t, network.SetIdentity(station.Terminal{ID: id, Name: fmt.Sprint("K", id), Station: "A"}, key))
	network.Handle(echoRoute, func(_ context.Context, caller station.Terminal, text string) (string, error) {
		return caller.Name + ": " + text, nil
	})
	g.t.Cleanup(network.Close)
	return network, publicKey
}

// addTerminal publishes a terminal with the address of the returned listener, on which nothing is served yet.
func (g *testGroup) addTerminal(id station.TerminalID) (*Network, net.Listener) {
	network, publicKey := g.newNetwork(id)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(g.t, err)
	g.t.Cleanup(func() { _ = listener.Close() })
	published := station.Peer{Terminal: id, PublicKey: publicKey, Address: listener.Addr().String()}
	g.putRecords(network.terminal.Record(), published.Record())
	return network, listener
}

func (g *testGroup) serve(network *Network, listener net.Listener) {
	g.t.Cleanup(network.Serve(listener, listener.Addr().String(), func() Status { return Status{} }))
}

func callEcho(t *testing.T, caller *Network, callee station.TerminalID) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	return caller.Call(ctx, callee, echoRoute, "hello")
}

func TestCall_OnlyActiveTerminalsGetAResponse(t *testing.T) {
	group := newTestGroup(t)
	group.serve(group.addTerminal(1))
	member, _ := group.addTerminal(2)
	response, err := callEcho(t, member, 1)
	require.NoError(t, err)
	require.Equal(t, "K2: hello", response)

	unknown, _ := group.newNetwork(2)
	_, err = callEcho(t, unknown, 1)
	require.ErrorIs(t, err, ErrUnreachable)

	retired := member.terminal
	retired.Retired = true
	group.putRecords(retired.Record())
	_, err = callEcho(t, member, 1)
	require.ErrorIs(t, err, errUnknownKey, "the open connection is refused too")
}

func TestCall_RejectsAServerWithAnotherTerminalsKey(t *testing.T) {
	group := newTestGroup(t)
	caller, _ := group.addTerminal(1)
	_, listener := group.addTerminal(2)
	other, _ := group.addTerminal(3)
	group.serve(other, listener)

	_, err := callEcho(t, caller, 2)

	require.ErrorIs(t, err, errUnknownKey)
}

func TestCall_HungPeerIsSkippedUntilItResponds(t *testing.T) {
	group := newTestGroup(t)
	caller, _ := group.addTerminal(1)
	hung, listener := group.addTerminal(2)

	_, err := caller.Call(t.Context(), 2, echoRoute, "hello")
	require.ErrorIs(t, err, ErrUnreachable)
	require.Empty(t, caller.ListReachable(caller.IsLocal))

	group.serve(hung, listener)
	require.Eventually(t, func() bool { return caller.IsReachable(2) }, time.Minute, 10*time.Millisecond)
}

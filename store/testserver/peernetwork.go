package testserver

import (
	"bytes"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// peerNetwork relays the connections between the nodes of a replication group, so that it can partition them.
// All nodes have one IP address, so a connection's source is told by the user name in its login packet.
type peerNetwork struct {
	ports      []*Port // the address of each node, as the other nodes see it
	isIsolated [mysqlClusterSize]atomic.Bool
	isClosed   atomic.Bool

	mu        sync.Mutex
	listeners []net.Listener
}

// formatPeerUser returns the account with which the node at index logs in to the others.
func formatPeerUser(index int) string { return fmt.Sprint("wicket_peer", index) }

func newPeerNetwork() (*peerNetwork, error) {
	ports, err := reservePorts(mysqlClusterSize)
	if err != nil {
		return nil, err
	}
	return &peerNetwork{ports: ports}, nil
}

// startRelay forwards the port of the node at index to upstream (host:port).
func (n *peerNetwork) startRelay(index int, upstream string) error {
	listener, err := net.Listen("tcp", n.ports[index].Addr())
	if err != nil {
		return fmt.Errorf("start the relay of node %d: %w", index, err)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.listeners = append(n.listeners, listener)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go n.relayConnection(client, index, upstream)
		}
	}()
	return nil
}

func (n *peerNetwork) relayConnection(client net.Conn, targetIndex int, upstream string) {
	defer client.Close()
	server, err := net.Dial("tcp", upstream)
	if err != nil {
		return
	}
	link := &peerLink{network: n, targetIndex: targetIndex}
	link.sourceIndex.Store(unknownSource)
	go link.copyStream(client, server)
	link.copyStream(server, client)
}

func (n *peerNetwork) setIsolated(index int, isIsolated bool) { n.isIsolated[index].Store(isIsolated) }

func (n *peerNetwork) close() {
	n.isClosed.Store(true)
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, listener := range n.listeners {
		_ = listener.Close()
	}
	releasePorts(n.ports)
}

const unknownSource = -1

// peerLink is one connection between two nodes.
type peerLink struct {
	network     *peerNetwork
	targetIndex int
	sourceIndex atomic.Int32
}

// copyStream forwards one direction until it ends. A partition delays the bytes, as TCP's retransmission does.
func (l *peerLink) copyStream(destination, source net.Conn) {
	defer destination.Close()
	const bufferBytes = 64 << 10
	buffer := make([]byte, bufferBytes)
	for {
		byteCount, err := source.Read(buffer)
		if err != nil {
			return
		}
		l.identifySource(buffer[:byteCount])
		for l.isPartitioned() {
			time.Sleep(pollInterval)
		}
		if _, err := destination.Write(buffer[:byteCount]); err != nil {
			return
		}
	}
}

func (l *peerLink) identifySource(packet []byte) {
	for index := 0; index < mysqlClusterSize && l.sourceIndex.Load() == unknownSource; index++ {
		if bytes.Contains(packet, []byte(formatPeerUser(index))) {
			l.sourceIndex.Store(int32(index))
		}
	}
}

func (l *peerLink) isPartitioned() bool {
	sourceIndex := int(l.sourceIndex.Load())
	if sourceIndex == unknownSource || sourceIndex == l.targetIndex || l.network.isClosed.Load() {
		return false
	}
	return l.network.isIsolated[sourceIndex].Load() || l.network.isIsolated[l.targetIndex].Load()
}

package peer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"wicket/station"
)

// peerState is what this process has learned of another terminal. One that was never called counts as reachable.
type peerState struct {
	address       string // as the peer last announced it; if empty, the catalog's applies
	status        Status // as the peer last reported it
	isUnreachable bool   // the last call or probe got no response
	probedAt      time.Time
}

// Info describes another terminal.
type Info struct {
	station.Terminal
	// Status is the last that it reported, and is zero if it has reported none.
	Status      Status
	IsReachable bool
}

// updateState calls change with the state of terminal, under the lock.
func (n *Network) updateState(terminal station.TerminalID, change func(*peerState)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.peers[terminal] == nil {
		n.peers[terminal] = &peerState{}
	}
	change(n.peers[terminal])
}

func (n *Network) getState(terminal station.TerminalID) (state peerState) {
	n.updateState(terminal, func(current *peerState) { state = *current })
	return state
}

func (n *Network) getAddress(terminal station.TerminalID) string {
	published, _ := n.config.Catalog().FindPeer(terminal)
	return cmp.Or(n.getState(terminal).address, published.Address)
}

// listPeers returns the other active terminals that have ever served calls, by name.
func (n *Network) listPeers() []station.Terminal {
	if n.terminal.ID == 0 {
		return nil // Without an identity every call would fail.
	}
	snapshot := n.config.Catalog()
	return slices.DeleteFunc(snapshot.ListActiveTerminals(), func(terminal station.Terminal) bool {
		published, _ := snapshot.FindPeer(terminal.ID)
		return terminal.ID == n.terminal.ID || published.Address == ""
	})
}

// List describes the other terminals that have ever served calls and for which isMatch is true. It does no I/O.
func (n *Network) List(isMatch func(station.Terminal) bool) []Info {
	var infos []Info
	for _, terminal := range n.listPeers() {
		if isMatch(terminal) {
			state := n.getState(terminal.ID)
			infos = append(infos, Info{Terminal: terminal, Status: state.status, IsReachable: !state.isUnreachable})
		}
	}
	return infos
}

// IsReachable reports whether terminal is another one that serves calls, and did not fail the last. If it did, this
// starts a probe now and then, so that a process that does not serve also learns of its return.
func (n *Network) IsReachable(terminal station.TerminalID) (isReachable bool) {
	published, isActive := n.config.Catalog().FindPeer(terminal)
	if !isActive || published.Address == "" || terminal == n.terminal.ID {
		return false
	}
	n.updateState(terminal, func(state *peerState) {
		isReachable = !state.isUnreachable
		if state.isUnreachable && time.Since(state.probedAt) > reachableInterval {
			state.probedAt = time.Now()
			go n.Probe(context.Background(), []station.TerminalID{terminal})
		}
	})
	return isReachable
}

// ListReachable returns the IDs of the reachable terminals among those of List.
func (n *Network) ListReachable(isMatch func(station.Terminal) bool) []station.TerminalID {
	var terminals []station.TerminalID
	for _, terminal := range n.listPeers() {
		if isMatch(terminal) && n.IsReachable(terminal.ID) {
			terminals = append(terminals, terminal.ID)
		}
	}
	return terminals
}

// IsLocal reports whether terminal is at this terminal's station.
func (n *Network) IsLocal(terminal station.Terminal) bool {
	return terminal.Station == n.terminal.Station
}

package peer

import (
	"context"
	"sync"
	"time"

	"wicket/station"
	"wicket/station/wakeup"
)

// The intervals between the probes of one peer.
const (
	unreachableInterval = 500 * time.Millisecond // it is at this station, and unreachable
	reachableInterval   = 2 * time.Second        // it is at this station, and reachable
	remoteInterval      = 5 * time.Second        // it is at another station, and unreachable
	// peersPerInterval is how many peers those intervals suit. With more they grow, so the rate of probes does not.
	peersPerInterval = 16
)

// Status is what a terminal tells the others of itself.
type Status struct {
	Incarnation Incarnation `json:"incarnation"`
	NumberCount int         `json:"numbers"` // in its block
	// SeatCounts is the size of its allotment on each service date.
	SeatCounts map[station.Date]int `json:"seats"`
	// Unreachable is the terminals of its station that it cannot call.
	Unreachable []station.TerminalID `json:"unreachable,omitempty"`
}

// MayHaveSeats reports whether the terminal had seats on date when it last reported, or has never reported.
func (s Status) MayHaveSeats(date station.Date) bool {
	return s.Incarnation == 0 || s.SeatCounts[date] > 0
}

// probeRequest has the caller's address if it serves calls. That may be newer than the catalog's.
type probeRequest struct {
	Address string `json:"address,omitempty"`
	Status  Status `json:"status"`
}

const probeRoute Route[probeRequest, Status] = "probe"

// Probe calls each of terminals once, whether or not it was reachable, and returns the status of those that are.
func (n *Network) Probe(ctx context.Context, terminals []station.TerminalID) map[station.TerminalID]Status {
	return n.sendProbes(ctx, terminals, probeRequest{})
}

func (n *Network) sendProbes(
	ctx context.Context, terminals []station.TerminalID, request probeRequest,
) map[station.TerminalID]Status {
	statuses := n.CallAll(ctx, terminals, probeRoute, request)
	for terminal, status := range statuses {
		n.updateState(terminal, func(state *peerState) {
			state.status = status
			state.isUnreachable = false
		})
	}
	return statuses
}

// monitor announces a serving terminal, and keeps its view of the others current.
type monitor struct {
	network   *Network
	address   string
	getStatus func() Status
	signal    wakeup.Signal
}

func newMonitor(network *Network, address string, getStatus func() Status) *monitor {
	m := &monitor{network: network, address: address, getStatus: getStatus, signal: wakeup.New()}
	network.updateState(network.terminal.ID, func(state *peerState) { state.address = address })
	network.Handle(probeRoute, m.serveProbe)
	return m
}

func (m *monitor) getOwnStatus() Status {
	status := m.getStatus()
	status.Incarnation = m.network.Incarnation
	for _, info := range m.network.List(m.network.IsLocal) {
		if !info.IsReachable {
			status.Unreachable = append(status.Unreachable, info.ID)
		}
	}
	return status
}

// serveProbe notes the caller's address. An unreachable caller is probed at once, and is not simply
// taken for reachable, because a firewall may let calls through in one direction only.
func (m *monitor) serveProbe(_ context.Context, caller station.Terminal, request probeRequest) (Status, error) {
	if request.Address == "" {
		return m.getOwnStatus(), nil
	}
	m.network.updateState(caller.ID, func(state *peerState) {
		if state.isUnreachable && state.status.Incarnation != request.Status.Incarnation {
			state.probedAt = time.Time{}
			m.signal.Notify()
		}
		state.address = request.Address
		state.status = request.Status
	})
	return m.getOwnStatus(), nil
}

func (m *monitor) run(ctx context.Context) {
	var probes sync.WaitGroup
	defer probes.Wait()
	for ctx.Err() == nil {
		if due := m.takeDuePeers(); len(due) > 0 {
			request := probeRequest{Address: m.address, Status: m.getOwnStatus()}
			probes.Go(func() { m.network.sendProbes(ctx, due, request) })
		}
		select {
		case <-ctx.Done():
		case <-m.signal:
		case <-time.After(unreachableInterval):
		}
	}
}

// announceStop gives the station's terminals the final status, so that they know which seats stay with this one.
func (m *monitor) announceStop() {
	request := probeRequest{Address: m.address, Status: m.getOwnStatus()}
	m.network.CallAll(context.Background(), m.network.ListReachable(m.network.IsLocal), probeRoute, request)
}

// takeDuePeers returns the peers whose probe is due, and records that they are probed now.
// A reachable peer at another station is probed only once, which spares the links between stations.
func (m *monitor) takeDuePeers() []station.TerminalID {
	var due []station.TerminalID
	localCount := len(m.network.List(m.network.IsLocal))
	for _, terminal := range m.network.listPeers() {
		isLocal := terminal.Station == m.network.terminal.Station
		m.network.updateState(terminal.ID, func(state *peerState) {
			var interval time.Duration
			switch {
			case isLocal && state.isUnreachable:
				interval = unreachableInterval
			case isLocal:
				interval = reachableInterval
			case state.isUnreachable:
				interval = remoteInterval
			case !state.probedAt.IsZero():
				return
			}
			if time.Since(state.probedAt) >= interval*time.Duration(1+localCount/peersPerInterval) {
				state.probedAt = time.Now()
				due = append(due, terminal.ID)
			}
		})
	}
	return due
}

package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// nodeGracePeriod is how much slower than expected a preferred node may be before another one is used.
	nodeGracePeriod = time.Second
	// nodeRetryInterval is the time between attempts on a node that is not writable, while another has yet to respond.
	nodeRetryInterval = 500 * time.Millisecond
	// nodeRaceTimeout covers a TLS login and the checks of the role at a round trip of 600 ms.
	nodeRaceTimeout = 15 * time.Second
	// nodeLoginTimeout is long, because a server blocks a host that abandons too many handshakes.
	nodeLoginTimeout = 2 * time.Minute
	// nodeConfirmTimeout limits nodeConn.confirmWritable.
	nodeConfirmTimeout = 3 * time.Second
	// maxHeartbeatLag is how far a writable server's last heartbeat may be behind another one's.
	// Beyond it, the server is a former primary that has come back after its replica was promoted.
	maxHeartbeatLag = 5 * time.Second
)

var errNodeTimeout = errors.New("no response")

// nodeAttempt is the result of connecting to a node. conn is nil unless the node is writable.
type nodeAttempt struct {
	node     *node
	conn     *nodeConn
	err      error
	duration time.Duration
}

// connectIfWritable does not take a context, so that no caller's timeout interrupts the handshake.
func (n *node) connectIfWritable() nodeAttempt {
	start := time.Now()
	loginCtx, cancelLogin := context.WithTimeout(context.Background(), nodeLoginTimeout)
	defer cancelLogin()
	conn, err := n.connect(loginCtx)
	if err != nil {
		return nodeAttempt{node: n, err: err}
	}
	confirmCtx, cancelConfirm := context.WithTimeout(context.Background(), nodeConfirmTimeout)
	defer cancelConfirm()
	if err := conn.confirmWritable(confirmCtx); err != nil {
		_ = conn.Close()
		return nodeAttempt{node: n, err: err}
	}
	return nodeAttempt{node: n, conn: conn, duration: time.Since(start)}
}

func (a nodeAttempt) isWritable() bool { return a.conn != nil }

// nodeRace is the state of one call of raceNodes. Its slices are indexed like nodes.
type nodeRace struct {
	nodes      []*node
	current    *node // the node in use, or nil
	results    chan nodeAttempt
	isPending  []bool
	startTimes []time.Time   // of the last attempt on each node
	attempts   []nodeAttempt // the last result for each node
}

// raceNodes returns a connection to the node of current, which may be nil, or else to the first writable one of nodes.
// It tries the expected node alone, and the others only if that one fails, is slow or proves nothing about them.
func raceNodes(ctx context.Context, nodes []*node, current *nodeSelection) (nodeAttempt, error) {
	race := &nodeRace{
		nodes:      nodes,
		results:    make(chan nodeAttempt, len(nodes)),
		isPending:  make([]bool, len(nodes)),
		startTimes: make([]time.Time, len(nodes)),
		attempts:   make([]nodeAttempt, len(nodes)),
	}
	for i, node := range nodes {
		race.attempts[i] = nodeAttempt{node: node, err: errNodeTimeout}
	}
	expected := nodes[0]
	headStart := nodeGracePeriod
	if current != nil {
		race.current = current.node
		expected = current.node
		headStart += 2 * current.connectDuration
	}
	ctx, cancel := context.WithTimeout(ctx, nodeRaceTimeout)
	defer cancel()

	race.startAttempt(expected)
	race.collectResults(ctx, headStart)
	if !race.isDecided() {
		race.tryAllNodes(ctx, expected)
	}
	winner, hasWinner := race.findWinner()
	race.closeLosers(winner)
	if !hasWinner {
		return nodeAttempt{}, race.newError()
	}
	return winner, nil
}

// tryAllNodes returns once a node is writable and the preferred ones have had time to respond, or all have failed.
func (r *nodeRace) tryAllNodes(ctx context.Context, alreadyTried *node) {
	for ctx.Err() == nil {
		for _, node := range r.nodes {
			if node != alreadyTried && !r.attempts[node.index].isWritable() {
				r.startAttempt(node)
			}
		}
		alreadyTried = nil
		if _, hasWinner := r.findWinner(); !hasWinner {
			r.collectResults(ctx, nodeRetryInterval)
		}
		if winner, hasWinner := r.findWinner(); hasWinner {
			r.collectResults(ctx, r.getRemainingGrace(winner))
			return
		}
		if !slices.Contains(r.isPending, true) {
			return
		}
	}
}

// getRemainingGrace returns the time until each pending attempt has taken nodeGracePeriod longer than winner.
func (r *nodeRace) getRemainingGrace(winner nodeAttempt) time.Duration {
	var remaining time.Duration
	for i, isPending := range r.isPending {
		if isPending && (i < winner.node.index || !winner.conn.isClustered()) {
			remaining = max(remaining, winner.duration+nodeGracePeriod-time.Since(r.startTimes[i]))
		}
	}
	return remaining
}

// startAttempt does nothing while an earlier attempt on node is running, so that a frozen node gets no more of them.
func (r *nodeRace) startAttempt(node *node) {
	if r.isPending[node.index] || node.abandonedCount.Load() > 0 {
		return
	}
	r.isPending[node.index] = true
	r.startTimes[node.index] = time.Now()
	go func() { r.results <- node.connectIfWritable() }()
}

// collectResults waits up to timeout, until no attempt is pending or the pending ones cannot change the winner.
func (r *nodeRace) collectResults(ctx context.Context, timeout time.Duration) {
	deadline := time.After(timeout)
	for slices.Contains(r.isPending, true) && !r.isDecided() {
		select {
		case attempt := <-r.results:
			r.isPending[attempt.node.index] = false
			r.attempts[attempt.node.index] = attempt
		case <-deadline:
			return
		case <-ctx.Done():
			return
		}
	}
}

// isDecided reports whether there is a winner that no further result can replace.
func (r *nodeRace) isDecided() bool {
	winner, hasWinner := r.findWinner()
	if !hasWinner {
		return false
	}
	isPreferredPending := slices.Contains(r.isPending[:winner.node.index], true)
	return winner.node == r.current || winner.conn.isSinglePrimary || (winner.conn.isClustered() && !isPreferredPending)
}

// findWinner returns the attempt on the node in use if that is writable, and else the first that is up to date.
func (r *nodeRace) findWinner() (winner nodeAttempt, hasWinner bool) {
	if r.current != nil && r.attempts[r.current.index].isWritable() {
		return r.attempts[r.current.index], true
	}
	for _, candidate := range r.attempts {
		isAhead := func(other nodeAttempt) bool {
			return other.isWritable() && other.conn.lastHeartbeat.Sub(candidate.conn.lastHeartbeat) > maxHeartbeatLag
		}
		if candidate.isWritable() && (candidate.conn.isClustered() || !slices.ContainsFunc(r.attempts, isAhead)) {
			return candidate, true
		}
	}
	return nodeAttempt{}, false
}

// closeLosers closes every connection but that of winner, including those that pending attempts will open.
func (r *nodeRace) closeLosers(winner nodeAttempt) {
	for i, attempt := range r.attempts {
		if attempt.isWritable() && attempt.conn != winner.conn {
			_ = attempt.conn.Close()
		}
		if !r.isPending[i] {
			continue
		}
		r.nodes[i].abandonedCount.Add(1)
		go func() {
			late := <-r.results
			if late.isWritable() {
				_ = late.conn.Close()
			}
			late.node.abandonedCount.Add(-1)
		}()
	}
}

// newError wraps the error of every node.
func (r *nodeRace) newError() error {
	var args []any
	for _, attempt := range r.attempts {
		args = append(args, attempt.node.address, attempt.err)
	}
	causes := strings.Join(slices.Repeat([]string{"%s: %w"}, len(r.attempts)), "; ")
	return fmt.Errorf("no server is writable ("+causes+")", args...)
}

package recovery

import (
	"wicket/station"
	"wicket/station/storage"
)

// ledgerView is what one terminal last saw of all terminals' rows in the ledger. It does no I/O.
type ledgerView struct {
	// Status is from the last poll outside a recovery.
	Status    storage.LedgerStatus                `json:"status"`
	Terminals map[station.TerminalID]terminalView `json:"terminals"` // nil before the first load
	// IsOutdated means that an idle terminal's row has changed since Terminals was loaded.
	IsOutdated bool `json:"outdated,omitempty"`
	// hasGap means that polls have failed since Terminals was loaded.
	hasGap bool
}

// terminalView is one terminal's row. IdleTerminal counts only if IsIdle is set.
type terminalView struct {
	station.IdleTerminal
	IsIdle          bool  `json:"idle,omitempty"`
	HeartbeatMillis int64 `json:"heartbeat_ms"`
}

// compareStatus updates the verifications from status, which follows v.Status.
func (v *ledgerView) compareStatus(status storage.LedgerStatus) {
	isRolledBack := status.HeartbeatCount < v.Status.HeartbeatCount ||
		status.CommitSeqSum < v.Status.CommitSeqSum || status.CommitSeq < v.Status.CommitSeq
	// After an outage of the ledger, each terminal may have sent two heartbeats before this one polled.
	wasUsedDuringGap := v.hasGap && status.HeartbeatCount > v.Status.HeartbeatCount+2*int64(len(v.Terminals))
	if !isRolledBack && !wasUsedDuringGap {
		return
	}
	v.hasGap = true
	for id, terminal := range v.Terminals {
		// A view from before a rollback shows what the ledger had at its end.
		terminal.IsVerified = !wasUsedDuringGap && terminal.IsIdle && !v.IsOutdated
		v.Terminals[id] = terminal
	}
}

// load replaces Terminals with heartbeats. A terminal is verified once it is seen to send a heartbeat,
// because it sends one only to a ledger that has all of its commits.
func (v *ledgerView) load(heartbeats []station.Heartbeat) {
	terminals := make(map[station.TerminalID]terminalView, len(heartbeats))
	for _, heartbeat := range heartbeats {
		previous := v.Terminals[heartbeat.Terminal]
		current := terminalView{IsIdle: !heartbeat.IsAlive(), HeartbeatMillis: heartbeat.GetReceivedMillis()}
		current.CommitSeq = max(previous.CommitSeq, heartbeat.CommitSeq)
		hasNewHeartbeat := current.HeartbeatMillis > previous.HeartbeatMillis
		switch {
		case v.Terminals == nil:
		case v.hasGap:
			current.IsVerified = previous.IsVerified && previous.IsIdle && !hasNewHeartbeat
		default:
			_, wasKnown := v.Terminals[heartbeat.Terminal]
			current.IsVerified = previous.IsVerified || hasNewHeartbeat || !wasKnown
		}
		terminals[heartbeat.Terminal] = current
	}
	v.Terminals = terminals
	v.IsOutdated = false
	v.hasGap = false
}

// listIdle returns the terminals that were idle at the last poll, as far as that is known.
func (v *ledgerView) listIdle() map[station.TerminalID]station.IdleTerminal {
	idle := map[station.TerminalID]station.IdleTerminal{}
	for id, terminal := range v.Terminals {
		if terminal.IsIdle && !v.IsOutdated {
			idle[id] = terminal.IdleTerminal
		}
	}
	return idle
}

// sumIdleRows returns the storage.LedgerStatus.IdleChecksum of a ledger that has heartbeats.
func sumIdleRows(heartbeats []station.Heartbeat) int64 {
	var sum int64
	for _, heartbeat := range heartbeats {
		if !heartbeat.IsAlive() {
			sum += heartbeat.GetReceivedMillis() + int64(heartbeat.CommitSeq)
		}
	}
	return sum
}

package query

// TerminalState is TerminalStopped, TerminalUnresponsive, or the station.Mode of a terminal that is alive.
type TerminalState string

// The states of a terminal that is not alive. `wicket status --json` prints these values.
const (
	TerminalStopped      TerminalState = "stopped" // it has shut down, or has never run
	TerminalUnresponsive TerminalState = "silent"  // it has not shut down, but its heartbeat has timed out
)

// State returns the terminal's state according to its last heartbeat.
func (t TerminalStatus) State() TerminalState {
	switch {
	case !t.Heartbeat.Running:
		return TerminalStopped
	case !t.Heartbeat.IsAlive():
		return TerminalUnresponsive
	default:
		return TerminalState(t.Heartbeat.Mode)
	}
}

package station

import "time"

// Heartbeat is a terminal's last report of its own state.
type Heartbeat struct {
	Terminal      TerminalID
	Running       bool
	Mode          Mode
	Unsynced      int
	ReceivedAt    time.Time     // by the ledger's clock
	Age           time.Duration // since ReceivedAt, by the same clock
	ReplayedEpoch Epoch
	CommitSeq     CommitSeq // of the terminal's last transaction
}

// HeartbeatTimeout is how long a running terminal may go without a heartbeat before it counts as dead.
const HeartbeatTimeout = 10 * time.Second

// IsAlive reports whether the terminal can be expected to release seats on request.
func (h Heartbeat) IsAlive() bool { return h.Running && h.Age < HeartbeatTimeout }

// Mode says where a terminal gets its numbers and seats.
type Mode string

// The modes. A terminal changes between the first three by itself.
const (
	ModeOnline     Mode = "online"
	ModeNoRedis    Mode = "no-redis"
	ModeOffline    Mode = "offline"
	ModeStandalone Mode = "standalone"
)

// GetReceivedMillis returns ReceivedAt in Unix milliseconds, or zero if the terminal has never run.
func (h Heartbeat) GetReceivedMillis() int64 {
	if h.ReceivedAt.IsZero() {
		return 0
	}
	return h.ReceivedAt.UnixMilli()
}

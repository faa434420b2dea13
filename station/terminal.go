package station

// TerminalKind says who works at a terminal.
type TerminalKind string

// The kinds of terminal.
const (
	TerminalWindow  TerminalKind = "window"
	TerminalKiosk   TerminalKind = "kiosk"
	TerminalChannel TerminalKind = "channel" // serves online sellers, whose keys work on every channel
	TerminalOffice  TerminalKind = "office"  // supervises and never sells
)

// Sells reports whether a terminal of this kind makes sales.
func (k TerminalKind) Sells() bool { return k != TerminalOffice }

// SellsOffline reports whether a terminal of this kind keeps an allotment.
func (k TerminalKind) SellsOffline() bool { return k == TerminalWindow || k == TerminalKiosk }

// Terminal is a member of the group.
type Terminal struct {
	ID      TerminalID   `json:"id"`
	Name    string       `json:"name"`
	Kind    TerminalKind `json:"kind"`
	Station StopID       `json:"station"`
	Prefix  int          `json:"prefix"` // begins its station's pickup codes
	Retired bool         `json:"retired,omitempty"`
	// ReclaimCount is how often a supervisor has taken its seats. A change makes it compare them with the ledger.
	ReclaimCount int `json:"reclaims,omitempty"`
}

// Record returns the terminal's record.
func (t Terminal) Record() Record { return NewRecord(RecordTerminal, t.ID.RecordID(), t) }

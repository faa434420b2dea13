package station

import "time"

// TerminalID identifies a terminal permanently. It is random, so a restored ledger cannot assign one twice.
type TerminalID int32

// SystemTerminalID is the terminal of supervisors' actions, which go straight to the ledger.
const SystemTerminalID TerminalID = 0

// Seq is an entry's sequence number in its terminal's journal, from 1.
type Seq int64

// ShiftID is the Seq of the entry that opened a shift. Zero is a terminal's
// unattended shift, which takes the sales that no clerk makes.
type ShiftID int64

// Actor is who asks for something: an operator at a screen or a seller with a token.
type Actor struct {
	Operator string `json:"operator,omitempty"`
	Seller   string `json:"seller,omitempty"`
	Approver string `json:"approver,omitempty"` // the supervisor who allowed an exception
}

// Metadata says where, when and by whom something was done.
type Metadata struct {
	Terminal TerminalID `json:"terminal"`
	Seq      Seq        `json:"seq"`
	At       time.Time  `json:"at"`
	Day      Date       `json:"day"` // the business day
	Shift    ShiftID    `json:"shift,omitempty"`
	Actor
}

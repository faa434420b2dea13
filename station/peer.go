package station

import "strconv"

// Peer says where other terminals reach a terminal, and by which key they know it.
type Peer struct {
	Terminal  TerminalID `json:"terminal"`
	PublicKey []byte     `json:"public_key"`        // Ed25519
	Address   string     `json:"address,omitempty"` // host:port; empty if the terminal has never listened
}

// RecordID returns the ID of the catalog's records about the terminal.
func (id TerminalID) RecordID() string { return strconv.Itoa(int(id)) }

// Record returns the peer's record.
func (p Peer) Record() Record { return NewRecord(RecordPeer, p.Terminal.RecordID(), p) }

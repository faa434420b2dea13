package catalog

import (
	"bytes"

	"wicket/station"
)

// FindPeer returns the key and the address of a terminal, unless it is retired or has published none.
func (c *Catalog) FindPeer(id station.TerminalID) (station.Peer, bool) {
	peer, isPublished := c.peers[id.RecordID()]
	terminal, isKnown := c.terminals[id]
	return peer, isPublished && isKnown && !terminal.Retired
}

// FindTerminalByKey returns the active terminal that has published publicKey.
func (c *Catalog) FindTerminalByKey(publicKey []byte) (station.Terminal, bool) {
	for id, terminal := range c.terminals {
		if peer, isActive := c.FindPeer(id); isActive && bytes.Equal(peer.PublicKey, publicKey) {
			return terminal, true
		}
	}
	return station.Terminal{}, false
}

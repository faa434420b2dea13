package storage

import "wicket/station"

// ClaimSummary has enough of some departures' claims to show the state of each seat, but not to sell one.
type ClaimSummary struct {
	// Claims have the right seats, legs, kinds and expiry times. The Owner of an allotment is one of the terminals
	// that are as alive as its real owner, and that of any other claim is arbitrary.
	Claims []station.Claim
	// IsAlive has the owners in Claims that are running and have a recent heartbeat.
	IsAlive map[station.TerminalID]bool
}

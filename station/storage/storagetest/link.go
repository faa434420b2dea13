package storagetest

import (
	"context"
	"errors"

	"wicket/station"
	"wicket/station/storage"
)

// ErrReadOnly is the error of a server that responds but cannot commit.
var ErrReadOnly = errors.New("the server is read-only")

// IsOutageError reports whether err is ErrReadOnly.
func (l *Ledger) IsOutageError(err error) bool { return errors.Is(err, ErrReadOnly) }

// GetLinkActivity implements storage.HealthChecker.
func (l *Ledger) GetLinkActivity() storage.LinkActivity {
	return storage.LinkActivity{ProgressCount: l.script.ProgressCount.Load()}
}

// GetLinkActivity implements storage.HealthChecker for a local network.
func (c *Cache) GetLinkActivity() storage.LinkActivity { return storage.LinkActivity{} }

// SetProbeTerminal does nothing.
func (l *Ledger) SetProbeTerminal(station.TerminalID) {}

// SetTerminalCount does nothing.
func (l *Ledger) SetTerminalCount(int) {}

// SummarizeClaims implements storage.SeatStore. It is recorded as a call of ListClaims.
func (l *Ledger) SummarizeClaims(ctx context.Context, departures []station.DepartureID) (storage.ClaimSummary, error) {
	claims, err := l.ListClaims(ctx, departures)
	summary := storage.ClaimSummary{Claims: claims, IsAlive: map[station.TerminalID]bool{}}
	l.mu.Lock()
	defer l.mu.Unlock()
	for terminal, heartbeat := range l.heartbeats {
		summary.IsAlive[terminal] = heartbeat.IsAlive()
	}
	return summary, err
}

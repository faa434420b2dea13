package commit

import (
	"context"
	"math"
	"slices"
	"time"

	"wicket/station"
)

const (
	// heartbeatMaxAge is a little more than the interval between a running terminal's heartbeats.
	heartbeatMaxAge = 2500 * time.Millisecond
	// peerReconnectTimeout limits the wait for other terminals. They need about a second, unless they are down.
	peerReconnectTimeout = 3 * time.Second
)

// SetRunning sets whether the terminal stays up to respond to release requests. The next heartbeat reports it.
func (s *Session) SetRunning(isRunning bool) { s.isRunning.Store(isRunning) }

// SendHeartbeat tells the ledger that this terminal is alive.
func (s *Session) SendHeartbeat(ctx context.Context) error {
	return s.saveHeartbeat(ctx, s.getTrustedMode())
}

func (s *Session) saveHeartbeat(ctx context.Context, mode station.Mode) error {
	if s.IsCopy() {
		return nil // The heartbeat row belongs to the original.
	}
	return s.client.Ledger.SaveHeartbeat(ctx, station.Heartbeat{
		Terminal: s.terminal,
		Running:  s.isRunning.Load(),
		Mode:     mode,
		Unsynced: int(s.writer.unsyncedCount.Load()),
	})
}

// IsWaitingForPeers reports whether the ledger is untrusted only because other terminals have yet to check in.
func (s *Session) IsWaitingForPeers() bool {
	s.checkInMu.Lock()
	defer s.checkInMu.Unlock()
	return !s.peerWaitStart.IsZero()
}

// restoreTrust trusts a ledger that is reachable again and has all of this terminal's commits. It may still have
// lost another terminal's, which only that terminal can detect, so the others first get peerReconnectTimeout from
// waitStart to check in. A zero waitStart means now. The caller holds s.checkInMu.
func (s *Session) restoreTrust(ctx context.Context, generation int64, waitStart time.Time) error {
	heartbeats, err := s.client.Ledger.ListHeartbeats(ctx)
	if err != nil {
		return err
	}
	if waitStart.IsZero() {
		waitStart = time.Now()
	}
	mode := s.getTrustedMode()
	if time.Since(waitStart) < peerReconnectTimeout && !s.havePeersReconnected(heartbeats) {
		mode = station.ModeOffline
	}
	// A write proves more than a probe, which a full or read-only server also passes.
	if err := s.saveHeartbeat(ctx, mode); err != nil {
		return err
	}
	if mode == station.ModeOffline {
		s.peerWaitStart = waitStart
	} else {
		s.trustedGeneration.Store(generation)
	}
	return nil
}

// havePeersReconnected reports whether it is safe to leave offline mode: either an online terminal's heartbeat is
// newer than heartbeatMaxAge, or every terminal that was running when the heartbeats stopped has sent one since.
func (s *Session) havePeersReconnected(heartbeats []station.Heartbeat) bool {
	newestOnlineAge := time.Duration(math.MaxInt64)
	for _, heartbeat := range heartbeats {
		if heartbeat.Mode != station.ModeOffline {
			newestOnlineAge = min(newestOnlineAge, heartbeat.Age)
		}
	}
	if newestOnlineAge < heartbeatMaxAge {
		return true
	}
	return !slices.ContainsFunc(heartbeats, func(peer station.Heartbeat) bool {
		if peer.Terminal == s.terminal || !peer.Running || s.client.Catalog().Terminal(peer.Terminal).Retired {
			return false
		}
		wasAliveAtOutage := peer.Age-newestOnlineAge < station.HeartbeatTimeout
		return wasAliveAtOutage && peer.Age >= heartbeatMaxAge
	})
}

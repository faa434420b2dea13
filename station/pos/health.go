package pos

import (
	"fmt"
	"sync"
	"time"

	"wicket/station"
)

// storageProbeInterval limits how often health checks write to disk, however many callers ask.
const storageProbeInterval = time.Second

// storageProbe caches the result of the last write probe.
type storageProbe struct {
	mu        sync.Mutex // held during the probe
	checkedAt time.Time
	err       error
}

// CheckHealth returns nil if the terminal can sell, and otherwise the reason. It recovers without any sale.
// The message names no server or file, so it is safe to show without authentication.
func (s *Service) CheckHealth() error {
	mode := s.Mode()
	err := s.checkCanSell(mode)
	if station.GetErrorCode(err) == station.CodeHalted {
		return station.Errorf(station.CodeHalted, "this terminal has stopped selling; /v1/status says why")
	}
	if err != nil {
		return station.Errorf(station.CodeNeedsLedger, "this terminal sells only while the ledger is reachable")
	}
	if err := s.checkNumbers(mode); err != nil {
		return err
	}
	if s.checkStorage(mode) != nil {
		return station.Errorf(station.CodeDiskFailed,
			"the journal or the ledger cannot be written; free disk space, and see the log for the cause")
	}
	return nil
}

// checkNumbers returns an error if a sale in mode could get no ticket number.
func (s *Service) checkNumbers(mode station.Mode) error {
	blockSize, _ := s.inventory.Count()
	switch {
	case mode == station.ModeOffline && blockSize == 0:
		return s.allocator.NewBlockEmptyError()
	case mode == station.ModeOffline, mode == station.ModeNoRedis && blockSize > 0:
		return nil
	case s.session.LedgerStatus().HighestAllocated >= station.LastTicketNumber:
		return station.NewSequenceEndedError()
	}
	return nil
}

// checkStorage returns a result of probeStorage that is at most storageProbeInterval old.
func (s *Service) checkStorage(mode station.Mode) error {
	probe := &s.storageProbe
	probe.mu.Lock()
	defer probe.mu.Unlock()
	if time.Since(probe.checkedAt) < storageProbeInterval {
		return probe.err
	}
	err := s.probeStorage(mode)
	if err != nil && probe.err == nil {
		s.Log.Error("storage cannot be written", "cause", err)
	}
	probe.err = err
	probe.checkedAt = time.Now()
	return err
}

func (s *Service) probeStorage(mode station.Mode) error {
	if err := s.client.Journal.ProbeWrite(s.ctx); err != nil {
		return fmt.Errorf("probe the journal: %w", err)
	}
	if mode == station.ModeOffline {
		return nil
	}
	return station.WrapError("probe the ledger", s.pipeline.ProbeLedgerDisk())
}

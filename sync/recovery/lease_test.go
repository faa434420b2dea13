package recovery

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
)

// fakeStage is a storage.RecoveryStore in which an entry changes a ticket that is absent, or issues one.
type fakeStage struct {
	storage.RecoveryStore
	staged   []storage.Replay
	isIssued map[station.TicketNumber]bool

	// A transaction takes rejectionTime if it is rejected, and entryTime for each entry. It fails after timeout.
	rejectionTime, entryTime, timeout time.Duration
	// outageAfter, unless it is zero, is how many rejections the store gives between two outages.
	outageAfter int

	rejectionCount int
	lastCommit     time.Time
	longestGap     time.Duration // between two commits
}

func newFakeStage() *fakeStage {
	return &fakeStage{isIssued: map[station.TicketNumber]bool{}, timeout: time.Hour, lastCommit: time.Now()}
}

// addEntry stages an entry that changes the ticket changed and issues the ticket issued. Either may be zero.
func (s *fakeStage) addEntry(changed, issued station.TicketNumber, isInDoubt bool) {
	entry := station.NewEntry(station.KindExchange, station.Metadata{})
	if changed != 0 {
		entry.Changes = []station.TicketChange{{Ticket: station.Ticket{Number: changed}}}
	}
	if issued != 0 {
		entry.Tickets = []station.Ticket{{Number: issued}}
	}
	s.staged = append(s.staged, storage.Replay{Entry: entry, InDoubt: isInDoubt})
}

func (s *fakeStage) Merge(
	_ context.Context,
	_ station.Epoch,
	_ station.TerminalID,
	apply, drop []*storage.Attempt,
) error {
	duration := time.Duration(len(apply)) * s.entryTime
	time.Sleep(min(duration, s.timeout))
	if duration > s.timeout {
		return context.DeadlineExceeded
	}
	lacksTicket := func(attempt *storage.Attempt) bool {
		return len(attempt.Changes) > 0 && !s.isIssued[attempt.Changes[0].Ticket.Number]
	}
	if slices.ContainsFunc(apply, lacksTicket) {
		time.Sleep(s.rejectionTime)
		s.rejectionCount++
		if s.outageAfter > 0 && s.rejectionCount%(s.outageAfter+1) == 0 {
			return station.ErrUnreachable
		}
		return storage.ErrVersionMismatch
	}
	for _, attempt := range apply {
		for _, number := range attempt.Numbers() {
			s.isIssued[number] = true
		}
	}
	for _, attempt := range slices.Concat(apply, drop) {
		s.staged = slices.DeleteFunc(s.staged, func(replay storage.Replay) bool { return replay.ID == attempt.ID })
	}
	s.longestGap = max(s.longestGap, time.Since(s.lastCommit))
	s.lastCommit = time.Now()
	return nil
}

// requireMergeEnds attempts the merge of stage again after each error, as a terminal does, up to maxAttemptCount times.
func requireMergeEnds(t *testing.T, stage *fakeStage, maxAttemptCount int) {
	t.Helper()
	pacing := &mergePacing{batchSize: initialBatchSize}
	rejections := &rejectionCache{}
	for range maxAttemptCount {
		m := &merger{store: stage, pacing: pacing, rejections: rejections}
		rejections.setStage(1, stage.staged)
		var acknowledged []*storage.Attempt
		acknowledged, m.inDoubt = sortReplays(slices.Clone(stage.staged))
		if m.applyInBatches(t.Context(), acknowledged) == nil && m.mergeRemaining(t.Context()) == nil {
			break
		}
	}
	require.Empty(t, stage.staged)
}

func TestMerger_RenewsLeaseDuringRejections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stage := newFakeStage()
		stage.rejectionTime = 200 * time.Millisecond
		for number := range station.TicketNumber(100) {
			stage.addEntry(1+number, 0, true)
		}
		requireMergeEnds(t, stage, 1)
		require.Less(t, stage.longestGap, 2*leaseRenewalInterval)
	})
}

func TestMerger_EndsThoughEveryAttemptIsInterrupted(t *testing.T) {
	stage := newFakeStage()
	stage.outageAfter = 3
	for number := range station.TicketNumber(20) {
		stage.addEntry(1+number, 0, true)
	}
	requireMergeEnds(t, stage, 7)
}

func TestMerger_ShrinksBatchThatTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stage := newFakeStage()
		stage.entryTime = 2 * time.Second
		stage.timeout = 8 * time.Second
		for number := range station.TicketNumber(100) {
			stage.addEntry(0, 1+number, false)
		}
		requireMergeEnds(t, stage, 4)
		require.Len(t, stage.isIssued, 100)
	})
}

// Each entry needs the ticket of the next one, so a pass over all deferred entries would apply only one.
func TestMerger_RetriesGrowLinearly(t *testing.T) {
	const entryCount = 300
	stage := newFakeStage()
	for number := station.TicketNumber(entryCount); number > 0; number-- {
		stage.addEntry(number-1, number, false)
	}
	requireMergeEnds(t, stage, 1)
	require.Len(t, stage.isIssued, entryCount)
	require.Less(t, stage.rejectionCount, 3*entryCount)
}

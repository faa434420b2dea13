// Package worker schedules a terminal's background jobs: checking in with the ledger,
// recovering it, uploading the backlog, replenishing the reserved resources and pruning the journal.
package worker

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"wicket/station"
	"wicket/station/allocator"
	"wicket/station/client"
	"wicket/station/commit"
	"wicket/station/storage"
	"wicket/station/transfer"
	"wicket/station/wakeup"
	"wicket/sync/recovery"
	"wicket/sync/relay"
	"wicket/sync/replenish"
	"wicket/sync/upload"
)

const (
	// pollInterval bounds how long a buyer at another terminal waits for this one to release seats.
	pollInterval        = 250 * time.Millisecond
	seatInterval        = 500 * time.Millisecond
	exchangeInterval    = time.Second
	maintenanceInterval = 2 * time.Second
	pruneInterval       = time.Hour
	// signalOnlyInterval is the interval of a job that a signal drives.
	signalOnlyInterval = time.Hour
)

// Config is a Worker's dependencies.
type Config struct {
	Client      *client.Client
	Terminal    station.TerminalID
	Pipeline    *commit.Pipeline
	Allocator   *allocator.Allocator
	Uploader    *upload.Uploader
	Replayer    *recovery.Replayer
	Witness     *recovery.Witness
	Relay       *relay.Relay
	Replenisher *replenish.Replenisher
	Transfers   *transfer.Service
	// PollSignal makes the worker poll the ledger at once.
	PollSignal wakeup.Signal
	// Gates shares the terminal's boardings with the other gates.
	Gates BoardingSharer
	// PublishPeer stores the terminal's key and address in the catalog, unless they are there.
	PublishPeer func(context.Context) error
}

// BoardingSharer is the part of the sales service that gives other gates the boardings that were made offline.
type BoardingSharer interface {
	ShareBoardings(ctx context.Context) error
	PruneSharedBoardings(ctx context.Context) error
}

// Worker runs the background jobs of one terminal.
type Worker struct {
	config  Config
	session *commit.Session

	rebalanceSignal wakeup.Signal
	lastInputs      replenish.Inputs // at the last poll, which owns them

	isStarted  bool
	cancelJobs context.CancelFunc
	jobs       sync.WaitGroup
}

// New returns a worker that does nothing until Start or SyncOnce.
func New(config Config) *Worker {
	return &Worker{
		config:          config,
		session:         config.Pipeline.Session,
		rebalanceSignal: wakeup.New(),
		cancelJobs:      func() {},
	}
}

// Start checks in with the ledger, so that the terminal's mode is known when it returns, and starts the jobs.
func (w *Worker) Start(ctx context.Context) {
	ctx, w.cancelJobs = context.WithCancel(storage.WithBackgroundPriority(ctx))
	w.isStarted = true
	w.session.SetRunning(true)
	w.config.Witness.StartWatching()
	w.logFailure("checking in", w.checkInAtStart(ctx))
	if w.session.IsTrusted() {
		w.config.Witness.AnnounceActivity(ctx)
	}
	if w.config.Client.IsStandalone() { // An open loss halts it.
		w.logFailure("reviewing lost entries", w.config.Uploader.ReviewLoss(ctx))
	}
	for _, job := range []job{
		{"reviewing lost entries", maintenanceInterval, nil, w.config.Uploader.ReviewLoss},
		{"polling the ledger", pollInterval, w.config.PollSignal, w.pollLedger},
		{"uploading", pollInterval, nil, w.config.Uploader.ResumeUpload},
		{"uploading", signalOnlyInterval, w.config.Pipeline.BacklogSignal, w.config.Uploader.Upload},
		{"sending the heartbeat", maintenanceInterval, nil, w.sendHeartbeat},
		{"maintaining the numbers", maintenanceInterval, nil, w.runMaintenance},
		{"allotting seats", seatInterval, w.rebalanceSignal, w.config.Replenisher.RebalanceSeats},
		{"refilling the open seats", seatInterval, nil, w.config.Replenisher.RefillPools},
		{"delivering transfers again", seatInterval, nil, w.config.Transfers.Redeliver},
		{"exchanging offline changes", exchangeInterval, nil, w.config.Relay.Exchange},
		{"sharing boardings", exchangeInterval, nil, w.config.Gates.ShareBoardings},
		{"pruning shared boardings", pruneInterval, nil, w.config.Gates.PruneSharedBoardings},
		{"pruning the journal", pruneInterval, nil, w.pruneJournal},
	} {
		w.jobs.Go(func() { w.runJob(ctx, job) })
	}
}

// SyncOnce checks in, uploads and maintains the numbers, for a command that exits afterwards. It takes no seats.
func (w *Worker) SyncOnce(ctx context.Context) error {
	if err := w.checkInAtStart(ctx); err != nil {
		return err
	}
	uploadErr := w.config.Uploader.Upload(ctx)
	reviewErr := w.config.Uploader.ReviewLoss(ctx)
	heartbeatErr := w.sendHeartbeat(ctx)
	return errors.Join(uploadErr, reviewErr, heartbeatErr, w.runMaintenance(ctx))
}

// Stop ends the jobs, and hands the allotment to a running terminal of the station. If the ledger is reachable, it
// uploads the backlog and releases the other seats, except a standby share. During an outage it keeps them.
func (w *Worker) Stop(ctx context.Context) error {
	w.cancelJobs()
	w.jobs.Wait()
	w.session.SetRunning(false)
	if w.isStarted {
		w.config.Transfers.HandOver(ctx)
	}
	if w.session.IsTrusted() && w.config.Client.LedgerBreaker.Probe() {
		w.logFailure("uploading", w.config.Uploader.Upload(ctx))
		w.logFailure("sending the last heartbeat", w.session.SendHeartbeat(ctx))
		w.logFailure("releasing seats", w.config.Replenisher.GiveUpSeats(ctx, w.isStarted))
		w.logFailure("uploading", w.config.Uploader.Upload(ctx))
		w.config.Witness.AnnounceActivity(ctx)
	}
	return w.config.Pipeline.Flush()
}

type job struct {
	name     string
	interval time.Duration
	signal   wakeup.Signal // may be nil
	run      func(context.Context) error
}

// runJob runs a job now, and then after each interval or signal until ctx ends.
// After a slow run it waits up to twice the interval, to leave the processor to sales.
func (w *Worker) runJob(ctx context.Context, j job) {
	for ctx.Err() == nil {
		start := time.Now()
		err := j.run(ctx)
		if ctx.Err() == nil {
			w.logFailure(j.name, err)
		}
		delay := min(max(j.interval, 10*time.Since(start)), 2*j.interval)
		select {
		case <-ctx.Done():
		case <-j.signal:
		case <-time.After(delay):
		}
	}
}

// expectedErrors are outages, which the circuit breaker logs, and races that the next run resolves.
var expectedErrors = []error{station.ErrUnreachable, storage.ErrInDoubt, storage.ErrStaleFence, storage.ErrLockTimeout}

func (w *Worker) logFailure(operation string, err error) {
	isExpected := slices.ContainsFunc(expectedErrors, func(expected error) bool { return errors.Is(err, expected) })
	if err != nil && !isExpected && station.GetErrorCode(err) != station.CodeHalted {
		w.config.Client.Log.Warn(operation, "cause", err)
	}
}

// checkInAtStart also waits for the other terminals to check in, so that a reachable ledger is not taken for an outage.
func (w *Worker) checkInAtStart(ctx context.Context) error {
	for {
		checkInErr := w.checkIn(ctx)
		if checkInErr == nil && w.session.IsWaitingForPeers() {
			time.Sleep(pollInterval)
			continue
		}
		_ = w.config.Relay.Exchange(ctx) // Sync repeats what can fail.
		if err := w.config.Relay.Sync(ctx); checkInErr == nil {
			return err
		}
		return checkInErr
	}
}

// checkIn checks in, and takes part in any recovery.
func (w *Worker) checkIn(ctx context.Context) error {
	status, err := w.pollStatus(ctx)
	if err != nil || !status.Recovering {
		return err
	}
	if err := w.config.Replayer.Recover(ctx, status); err != nil {
		return err
	}
	_, err = w.pollStatus(ctx)
	return err
}

// pollStatus checks in, and passes the result to the witness.
func (w *Worker) pollStatus(ctx context.Context) (storage.LedgerStatus, error) {
	startedAt := time.Now()
	status, err := w.session.CheckIn(ctx)
	w.logFailure("watching the other terminals", w.config.Witness.RecordPoll(ctx, startedAt, status, err))
	return status, err
}

func (w *Worker) pollLedger(ctx context.Context) error {
	flushErr := w.config.Pipeline.Flush()
	checkInErr := w.checkIn(ctx)
	w.logFailure("syncing offline changes", w.config.Relay.Sync(ctx))
	if err := errors.Join(flushErr, checkInErr); err != nil || !w.session.IsActive() {
		return err
	}
	if inputs := w.config.Replenisher.CurrentInputs(); inputs != w.lastInputs {
		w.lastInputs = inputs
		w.rebalanceSignal.Notify()
	}
	holdsErr := w.config.Allocator.ReleaseRevokedHolds(ctx)
	return errors.Join(holdsErr, w.config.Replenisher.ReleaseRequestedSeats(ctx))
}

// sendHeartbeat is a job of its own, so that the other jobs' round trips cannot make the terminal look dead.
func (w *Worker) sendHeartbeat(ctx context.Context) error {
	if !w.session.IsTrusted() {
		// Nothing else calls the cache while offline, and the first sale afterwards should not wait for this probe.
		w.config.Client.CacheBreaker.Probe()
		return nil
	}
	return w.session.SendHeartbeat(ctx)
}

// runMaintenance publishes the terminal's key and address, and maintains the numbers.
func (w *Worker) runMaintenance(ctx context.Context) error {
	if !w.session.IsActive() {
		return nil
	}
	publishErr := station.WrapError("publish the key and the address", w.config.PublishPeer(ctx))
	return errors.Join(publishErr, w.config.Replenisher.MaintainNumbers(ctx))
}

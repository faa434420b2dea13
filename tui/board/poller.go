package board

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
)

const (
	// A screen's poll interval depends on how quickly its data changes, and on the cost of loading it.
	fastPollInterval   = time.Second
	mediumPollInterval = 2 * time.Second
	slowPollInterval   = 10 * time.Second
	maxPollInterval    = time.Minute
	// pollIdleRatio is the minimum ratio of the delay after a load to its duration. It limits loading to a tenth of
	// the time, so a busy ledger is polled less often.
	pollIdleRatio = 9

	// summaryIdleRatio is the ratio of the delay after summarizing a day to the time that it took.
	summaryIdleRatio = 50
	// summaryCheckInterval is the delay after an attempt that summarized no day.
	summaryCheckInterval = 10 * time.Minute
)

// loader refreshes a screen.
type loader struct {
	// load runs outside Update, and must not access mutable state of the model. If it succeeds, apply runs in Update.
	load func(context.Context) (apply func(), err error)
	// interval is the minimum delay between loads. It is raised to fastPollInterval if it is shorter.
	interval time.Duration
	// worksOffline means that load is worth running when the ledger is unreachable.
	worksOffline bool
}

// poller is the state of the loop that loads the top screen. At most one load is current at a time.
type poller struct {
	generation int                // incremented by stop; a result of an earlier generation is discarded
	cancel     context.CancelFunc // cancels the current load
	lastErr    error              // the error of the latest load; while it is not nil, the screen is out of date
}

// stop cancels the current load, and invalidates its result and any scheduled poll.
func (p *poller) stop() {
	p.generation++
	if p.cancel != nil {
		p.cancel()
	}
}

// guardResult returns a message that runs continuation only if the poller is still in generation.
func (p *poller) guardResult(generation int, continuation resultMsg) resultMsg {
	return func() tea.Cmd {
		if generation != p.generation {
			return nil
		}
		return continuation()
	}
}

// reloadScreen loads the top screen now, and then periodically. The first load of a screen is the slowest, so
// pollIdleRatio does not apply to it.
func (b *Board) reloadScreen() tea.Cmd { return b.pollScreen(0) }

// pollScreen loads the alert counts and the top screen, and schedules the next poll. The delay is at least
// idleRatio times the duration of the load, up to maxPollInterval.
func (b *Board) pollScreen(idleRatio int) tea.Cmd {
	b.poller.stop()
	if b.isLocked() {
		return nil
	}
	ctx, cancel := context.WithCancel(b.ctx)
	b.poller.cancel = cancel
	generation := b.poller.generation
	loader := b.getTopScreen().newLoader()
	return func() tea.Msg {
		start := time.Now()
		apply, err := b.loadAlertsAndScreen(ctx, loader)
		idleTime := time.Duration(idleRatio) * time.Since(start)
		delay := min(max(loader.interval, fastPollInterval, idleTime), maxPollInterval)
		return b.poller.guardResult(generation, func() tea.Cmd {
			b.poller.lastErr = err
			if apply == nil {
				return b.schedulePoll(fastPollInterval)
			}
			if operator, _ := b.catalog().FindOperator(b.operator.ID); !operator.IsSupervisor() {
				return b.lockScreen()
			}
			apply()
			return b.schedulePoll(delay)
		})
	}
}

// loadAlertsAndScreen runs outside Update, and returns the function that applies both results.
// With an error it returns one only for a screen that works offline.
func (b *Board) loadAlertsAndScreen(ctx context.Context, loader loader) (apply func(), err error) {
	counts, err := b.loadAlertCounts(ctx)
	if loader.worksOffline && needsLedger(err) {
		applyScreen, _ := loader.load(ctx) // It is nil after an error, and err says more.
		return applyScreen, err
	}
	if err != nil {
		return nil, err
	}
	applyScreen := func() {}
	if loader.load != nil {
		applyScreen, err = loader.load(ctx)
		if err != nil {
			return nil, err
		}
	}
	return func() {
		b.alertCounts = counts
		applyScreen()
	}, nil
}

func needsLedger(err error) bool {
	return station.GetErrorCode(station.ToUserError(err)) == station.CodeNeedsLedger
}

func (b *Board) schedulePoll(delay time.Duration) tea.Cmd {
	msg := b.poller.guardResult(b.poller.generation, func() tea.Cmd { return b.pollScreen(pollIdleRatio) })
	return tea.Tick(delay, func(time.Time) tea.Msg { return msg })
}

// summarizeNextDay is a command that stores the summary of one past day and schedules itself again, so that the
// report of a long period loads quickly.
func (b *Board) summarizeNextDay() tea.Msg {
	start := time.Now()
	didSummarize, _ := b.reports.SummarizeNextDay(b.ctx) // On error, a later report builds the summary.
	delay := summaryCheckInterval
	if didSummarize {
		delay = max(summaryIdleRatio*time.Since(start), fastPollInterval)
	}
	return resultMsg(func() tea.Cmd {
		return tea.Tick(delay, func(time.Time) tea.Msg { return b.summarizeNextDay() })
	})
}

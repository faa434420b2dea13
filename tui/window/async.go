package window

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
)

// resultMsg is a command's continuation, which Update runs.
type resultMsg func() tea.Cmd

// runInBackground calls work in a command while input continues, and then onDone in Update.
func (w *Window) runInBackground[T any](work func(context.Context) (T, error), onDone func(T, error) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		w.commandMu.RLock()
		defer w.commandMu.RUnlock()
		if w.isClosed {
			return nil
		}
		value, err := work(w.ctx)
		return resultMsg(func() tea.Cmd { return onDone(value, err) })
	}
}

// runBlocking is runInBackground for work that the next key depends on. Keys are queued until onDone has run.
func (w *Window) runBlocking[T any](work func(context.Context) (T, error), onDone func(T, error) tea.Cmd) tea.Cmd {
	w.busySince = time.Now()
	return w.runInBackground(work, func(value T, err error) tea.Cmd {
		w.busySince = time.Time{}
		return onDone(value, err)
	})
}

// runWithApproval is runBlocking for work on behalf of actor. If work fails with an error that a supervisor
// can override, it asks for one and retries. Any other error is shown.
func (w *Window) runWithApproval[T any](
	actor station.Actor, work func(context.Context, station.Actor) (T, error), onSuccess func(T, station.Actor) tea.Cmd,
) tea.Cmd {
	workAsActor := func(ctx context.Context) (T, error) { return work(ctx, actor) }
	retry := func(approved station.Actor) tea.Cmd { return w.runWithApproval(approved, work, onSuccess) }
	return w.runBlocking(workAsActor, func(value T, err error) tea.Cmd {
		switch {
		case err == nil:
			return onSuccess(value, actor)
		case actor.Approver == "" && station.IsApprovable(err):
			return w.askApproval(err, retry)
		}
		return w.showErrorOrReclaim(err, func() tea.Cmd { return retry(actor) })
	})
}

func (w *Window) isBusy() bool { return !w.busySince.IsZero() }

package board

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/tui"
)

// runAction runs action outside Update, and then either calls onSuccess in Update or shows the error. Keys are
// dropped meanwhile, so that a second Enter does not repeat the action. An action that has started is not cancelled.
func (b *Board) runAction[T any](action func(context.Context) (T, error), onSuccess func(T) tea.Cmd) tea.Cmd {
	b.isActionRunning = true
	return func() tea.Msg {
		b.actionMu.RLock()
		defer b.actionMu.RUnlock()
		if b.ctx.Err() != nil {
			return nil
		}
		result, err := action(context.WithoutCancel(b.ctx))
		return resultMsg(func() tea.Cmd {
			b.isActionRunning = false
			if err != nil {
				b.showError(err)
				return nil
			}
			return onSuccess(result)
		})
	}
}

// runConfirmableAction is runAction for the change of the open form. If change fails with CodeNeedsApproval, it shows
// the consequence, and runs change again once that is confirmed. Esc returns to the form with its values.
func (b *Board) runConfirmableAction[T any](
	title string, change func(context.Context, station.Actor) (T, error), onSuccess func(T) tea.Cmd,
) tea.Cmd {
	actor := b.actor()
	retry := func([]string) tea.Cmd {
		b.popOverlay()
		return b.runAction(func(ctx context.Context) (T, error) { return change(ctx, actor.Confirm()) }, onSuccess)
	}
	firstAttempt := func(ctx context.Context) (resultMsg, error) {
		result, err := change(ctx, actor)
		if station.GetErrorCode(err) == station.CodeNeedsApproval {
			return func() tea.Cmd { return b.openConfirmation(title, retry, b.FormatErrorSentence(err)) }, nil
		}
		if err != nil {
			return nil, err
		}
		return func() tea.Cmd { return onSuccess(result) }, nil
	}
	return b.runAction(firstAttempt, func(continuation resultMsg) tea.Cmd { return continuation() })
}

// changeFunc makes a change that has no result, on behalf of actor, with the values of a form.
type changeFunc func(ctx context.Context, actor station.Actor, values []string) error

// newSubmitFunc returns a submitFunc that runs change, and closes the form if it succeeds.
func (b *Board) newSubmitFunc(change changeFunc) submitFunc {
	return func(values []string) tea.Cmd {
		actor := b.actor()
		action := func(ctx context.Context) (struct{}, error) { return struct{}{}, change(ctx, actor, values) }
		return b.runAction(action, b.completeForm)
	}
}

// newConfirmableSubmitFunc is newSubmitFunc for values that the service may find implausible.
func (b *Board) newConfirmableSubmitFunc(title string, change changeFunc) submitFunc {
	return func(values []string) tea.Cmd {
		action := func(ctx context.Context, actor station.Actor) (struct{}, error) {
			return struct{}{}, change(ctx, actor, values)
		}
		return b.runConfirmableAction(title, action, b.completeForm)
	}
}

// completeForm reports that the change of the open form succeeded, and closes the form.
func (b *Board) completeForm(struct{}) tea.Cmd {
	b.showSuccess(b.T("Done."))
	return b.closeOverlay()
}

// notice is a message that is shown until the next key press.
type notice struct {
	style tui.Style
	text  string
}

func (b *Board) showSuccess(sentences ...string) {
	b.notice = notice{style: tui.StyleSuccess, text: joinSentences(sentences...)}
}

// joinSentences joins sentences with spaces, except that no space follows a Chinese full stop.
func joinSentences(sentences ...string) string {
	return strings.ReplaceAll(strings.Join(sentences, " "), "。 ", "。")
}

func (b *Board) showError(err error) {
	b.notice = notice{style: tui.StyleError, text: "✗ " + b.TranslateError(err)}
}

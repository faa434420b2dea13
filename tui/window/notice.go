package window

import (
	"errors"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/tui"
)

// notice is a message that lasts until the next key.
type notice struct {
	style tui.Style
	text  string
}

func (w *Window) showSuccess(text string) tea.Cmd {
	w.notice = notice{tui.StyleSuccess, "✓ " + text}
	return nil
}

// showError shows an error. It discards queued keys, which were typed on the assumption of success.
func (w *Window) showError(err error) tea.Cmd {
	w.notice = notice{tui.StyleError, "✗ " + w.FormatErrorSentence(err)}
	if !w.isBusy() { // Otherwise err is from background work, and the keys wait for other work.
		w.Input.DiscardPending()
	}
	return func() tea.Msg {
		w.logError(err)
		return nil
	}
}

// logError records a failure without its arguments, which may be a passenger's name or phone.
func (w *Window) logError(err error) {
	if userError, ok := errors.AsType[*station.Error](err); ok {
		w.sales.Log.Info("refused", "code", userError.Code, "message", userError.Format)
	} else {
		w.sales.Log.Error("failed", "cause", err)
	}
}

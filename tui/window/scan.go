package window

import (
	"regexp"
	"strings"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/tui"
)

// scanHandler is a screen whose own input is a scan.
type scanHandler interface {
	handleScan(code string) tea.Cmd
}

// keypadSequencePattern matches several steps of a sale from the number pad, such as "hz+3+2*1+200+".
var keypadSequencePattern = regexp.MustCompile(`^[a-z]*[\d.]{0,7}(-*[+*][a-z]*[\d.]{0,7})+-*$`)

// IsReadyForInput implements [tui.InputHandler].
func (w *Window) IsReadyForInput() bool { return !w.busy() && !w.TooSmall() }

// GetInputTarget implements [tui.InputHandler].
func (w *Window) GetInputTarget() tui.InputTarget {
	top := w.top()
	target := top.getInputTarget()
	target.Keys = w.keys()
	target.Field = top.field()
	target.IsLatencyCritical = true

	accepts := target.Accepts
	target.Accepts = func(fieldValue, text string) bool {
		return keypadSequencePattern.MatchString(text) || accepts != nil && accepts(fieldValue, text)
	}
	restore := target.Restore
	if restore == nil {
		restore = top.edited
	}
	typedRun := w.typedRun
	target.Restore = func() tea.Cmd {
		w.typedRun = typedRun
		return restore()
	}
	return target
}

// handleScan gives a scan to the top screen if that takes scans, and otherwise opens its ticket.
func (w *Window) handleScan(scan tui.ScanMsg) tea.Cmd {
	w.notice = notice{}
	if handler, ok := w.top().(scanHandler); ok {
		return handler.handleScan(scan.Code)
	}
	switch {
	case w.operator.ID == "":
		w.notice = notice{tui.Warn, "! " + w.T("A scan does nothing here, and was ignored.")}
	case !scan.IsTicket:
		w.notice = notice{tui.Warn, "! " + w.T("The scanned code is not a ticket, and was ignored.")}
	default:
		return w.openScanned(scan.Code)
	}
	return nil
}

// acceptsAmount is [tui.InputTarget.Accepts] for a field that holds money.
func (w *Window) acceptsAmount(_, text string) bool {
	// A mistyped amount must reach the field, so that the parser's error can explain it.
	_, err := w.catalog().Group.Currency.Parse(text)
	return (err == nil || isNumeric(text)) && !tui.IsLongNumber(text)
}

// isNumeric reports whether text has only digits and separators.
func isNumeric(text string) bool { return strings.Trim(station.Narrow(text), "0123456789., ") == "" }

package board

import (
	tea "charm.land/bubbletea/v2"

	"wicket/station/lang"
	"wicket/tui"
)

// searchLabel is the label of the one field that takes a scan.
var searchLabel = lang.Mark("Find")

// IsReadyForInput implements [tui.InputHandler]. The board drops keys during an action, and queues none.
func (b *Board) IsReadyForInput() bool { return true }

// GetInputTarget implements [tui.InputHandler].
func (b *Board) GetInputTarget() tui.InputTarget {
	target := tui.InputTarget{Keys: b.keys()}
	if form, ok := b.top().(*form); ok && len(form.Fields) > 0 {
		target.Field = form.Focused()
		target.Accepts = target.Field.AcceptsText
	}
	return target
}

// HandleInput implements [tui.InputHandler].
func (b *Board) HandleInput(msg tea.Msg) tea.Cmd {
	scan, isScan := msg.(tui.ScanMsg)
	if !isScan {
		return b.input(msg)
	}
	if form, ok := b.top().(*form); ok && len(form.Fields) == 1 && form.Focused().Label == searchLabel {
		return form.submit([]string{scan.Code})
	}
	b.notice = notice{tui.Warn, "! " + b.T("A scan does nothing here, and was ignored.")}
	return nil
}

package window

import (
	"cmp"
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
)

// undoBoarding undoes the boarding of the ticket in the field, or of the last scan if the field is empty.
func (b *boardingScreen) undoBoarding() tea.Cmd {
	code := cmp.Or(b.code.Value(), b.lastCode)
	if code == "" {
		return nil
	}
	b.code.SetValue("")
	return b.submitUndo(code, b.w.actor())
}

func (b *boardingScreen) submitUndo(code string, actor station.Actor) tea.Cmd {
	w := b.w
	undo := func(ctx context.Context) (station.Ticket, error) { return w.sales.UndoBoarding(ctx, actor, code) }
	return w.runBlocking(undo, func(ticket station.Ticket, err error) tea.Cmd {
		if station.IsApprovable(err) {
			return w.askApproval(err, func(approved station.Actor) tea.Cmd { return b.submitUndo(code, approved) })
		}
		if err != nil {
			return w.showError(err)
		}
		scanCount := len(b.scans)
		b.scans = slices.DeleteFunc(b.scans, func(s scanResult) bool { return s.ticket.Number == ticket.Number })
		b.boardedCount = max(b.boardedCount-(scanCount-len(b.scans)), 0)
		return w.showSuccess(w.T("The boarding of ticket %s is undone.", ticket.Number))
	})
}

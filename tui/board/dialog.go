package board

import (
	tea "charm.land/bubbletea/v2"

	"wicket/tui"
)

const (
	// boxFrameWidth and boxFrameHeight are the cells that the border and padding of tui.RenderBox take.
	boxFrameWidth  = 4
	boxFrameHeight = 2

	minDialogBodyWidth = 30
	maxDialogWidth     = 110
)

// textDialog is a read-only overlay in a box: the help, or the details of one row.
type textDialog struct {
	board      *Board
	title      string
	renderBody func(width, height int) tui.Lines
}

func (d *textDialog) buildKeyMap() tui.KeyMap {
	return tui.KeyMap{tui.Bind("back", d.board.closeOverlay, "esc", "enter", "?")}
}

func (d *textDialog) newLoader() loader { return loader{} }

func (d *textDialog) render(width, height int) tui.Lines {
	body := d.renderBody(min(width, maxDialogWidth)-boxFrameWidth, height-boxFrameHeight)
	boxWidth := min(max(body.Width(), minDialogBodyWidth)+boxFrameWidth, width)
	return tui.RenderBox(d.title, body, boxWidth).Center(width, height)
}

func (b *Board) openHelp() tea.Cmd {
	keys := b.buildKeyMap()
	return b.openOverlay(&textDialog{
		board:      b,
		title:      b.T("Keys"),
		renderBody: func(_, height int) tui.Lines { return keys.RenderHelp(b.Language, height) },
	})
}

package window

import (
	"cmp"
	"time"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/pos"
	"wicket/tui"
)

const (
	noticeLines = 2
	// maxBodyWidth limits the width of every screen except the sale.
	maxBodyWidth = 100
	// busyNoticeDelay is how long work may take before the screen mentions it.
	busyNoticeDelay = 400 * time.Millisecond
)

// View draws the status line, the top screen, any message and the keys.
func (w *Window) View() tea.View {
	return w.Render(func() tui.Lines {
		const frameLines = 3
		width := w.Width - 2
		bodyWidth := w.Width - 2
		if w.topScreen() != w.sale {
			bodyWidth = min(width, maxBodyWidth)
		}
		return tui.JoinVertical(
			tui.Lines{w.renderHeader(w.status, width), tui.NewSeparator(width)},
			w.renderBody(bodyWidth, w.Height-frameLines).Indent((width-bodyWidth)/2),
			tui.Lines{w.keyMap().RenderBar(w.Language, width)},
		).Indent(1)
	})
}

// renderBody draws the top screen. Messages go right below it, where the clerk is looking, or else at the bottom.
func (w *Window) renderBody(width, height int) tui.Lines {
	messages := w.renderMessages(width)
	footer := messages.FitHeight(min(max(len(messages), noticeLines), 2*noticeLines))
	body := w.topScreen().render(width, height-len(footer)).FitHeight(height - len(footer))
	if len(messages) > 0 && w.topScreen() != w.sale {
		used, margin := body.MeasureContent()
		if inline := w.renderMessages(width - 2*margin); used+1+len(inline) <= height {
			return tui.JoinVertical(body.FitHeight(used).FitHeight(used+1), inline.Indent(margin)).FitHeight(height)
		}
	}
	return tui.JoinVertical(body, footer)
}

func (w *Window) renderHeader(status pos.Status, width int) tui.Line {
	identity := w.sales.Terminal.Name
	if w.operator.ID != "" {
		identity += " · " + cmp.Or(w.operator.Name, w.operator.ID)
	}
	var unsynced, last tui.Line
	if status.Unsynced > 0 && status.Mode != station.ModeStandalone {
		unsynced = tui.StyleWarning.Render(w.T("%d unsynced", status.Unsynced))
	}
	if status.LastNumber != 0 {
		last = tui.StyleDim.Render(w.T("last %s", status.LastNumber))
	}
	clock := tui.StylePlain.Render(w.toLocalTime(w.sales.Now()).Format(time.TimeOnly))
	right := tui.JoinWithSpacing(2, w.renderMode(status.Mode), unsynced, last, clock)
	// The station's name is truncated before the operator's.
	stationName := tui.StyleStrong.Render(w.catalog().StopName(w.sales.Terminal.Station))
	operator := tui.StylePlain.Render(" · " + identity)
	available := width - right.Width() - operator.Width() - 1
	return tui.Justify(tui.Concat(stationName.FitWidth(min(stationName.Width(), available)), operator), right, width)
}

func (w *Window) renderMode(mode station.Mode) tui.Line {
	switch mode {
	case station.ModeOnline:
		return tui.StyleSuccess.Render("● " + w.T("online"))
	case station.ModeNoRedis:
		return tui.StyleWarning.Render("◐ " + w.T("no Redis"))
	case station.ModeOffline:
		return tui.StyleWarning.Render("○ " + w.T("offline"))
	default:
		return tui.StyleSuccess.Render("● " + w.T("standalone"))
	}
}

// renderMessages returns the result of the last key, then whatever still needs the clerk's attention.
func (w *Window) renderMessages(width int) tui.Lines {
	var lines tui.Lines
	add := func(style tui.Style, text string) {
		if text != "" {
			lines = append(lines, tui.WrapText(style, text, width)...)
		}
	}
	if w.isBusy() && time.Since(w.busySince) > busyNoticeDelay {
		add(tui.StyleDim, w.T("Working…"))
	}
	add(w.notice.style, w.notice.text)
	if w.topScreen() == w.sale && w.sale.lastSale != nil && w.sale.step == stepDeparture {
		add(tui.StyleWarning, w.sale.lastSale.seatWarning)
	}
	add(tui.StyleWarning, w.printing.formatWarning(w.Language))
	if len(w.unacknowledged) > 0 && w.topScreen() == w.sale {
		add(tui.StyleWarning, "! "+w.T("Something went through that you may not have seen. Press F8 to check it."))
	}
	if w.status.Warning != nil {
		add(tui.StyleWarning, "! "+w.FormatErrorSentence(w.status.Warning))
	}
	return lines
}

// toLocalTime returns at in this station's time zone.
func (w *Window) toLocalTime(at time.Time) time.Time {
	return at.In(w.catalog().Timetable.Zone(w.sales.Terminal.Station))
}

// renderLabeledValue returns a line with a label at the left and its value at the right.
func renderLabeledValue(label string, value tui.Line, width int) tui.Line {
	return tui.Justify(tui.StyleDim.Render(label), value, width)
}

type helpScreen struct {
	baseScreen
	w             *Window
	describedKeys tui.KeyMap
}

func (w *Window) showHelp() tea.Cmd {
	if _, shown := w.topScreen().(*helpScreen); shown {
		return w.popScreen()
	}
	return w.pushScreen(&helpScreen{w: w, describedKeys: w.keyMap()})
}

func (h *helpScreen) keyMap() tui.KeyMap {
	return tui.KeyMap{tui.Bind("back", h.w.popScreen, "esc", "-", "enter", "+")}
}

func (h *helpScreen) render(width, height int) tui.Lines {
	const inner, rows = 70, 11
	body := tui.JoinVertical(
		tui.Lines{nil},
		h.describedKeys.RenderHelp(h.w.Language, rows),
		tui.Lines{nil},
		tui.WrapText(
			tui.StyleDim,
			h.w.T(
				"Type a destination as its code, part of its name, pinyin or initials. "+
					"Scan a ticket at any time to open it.",
			),
			inner,
		),
	)
	return tui.RenderBox(h.w.T("Keys"), append(body, nil).Indent(1), inner+6).Center(width, height)
}

package board

import (
	"cmp"
	"strconv"
	"time"

	tea "charm.land/bubbletea/v2"

	"wicket/tui"
)

const (
	// frameHeight is the number of lines of the header, the tab bar, the separator and the key bar.
	frameHeight      = 4
	maxMessageHeight = 4
	horizontalMargin = 1

	// itemSpacing is the number of cells between the items of a line.
	itemSpacing   = 2
	maxTabSpacing = 3

	timeOfDayLayout = "15:04"
)

// View implements [tea.Model]. It renders the header, the tab bar, the top screen, any message and the key bar.
func (b *Board) View() tea.View {
	return b.Render(func() tui.Lines {
		width := b.Width - 2*horizontalMargin
		message := b.renderMessage(width)
		message = message.FitHeight(min(max(len(message), 1), maxMessageHeight))
		bodyHeight := b.Height - frameHeight - len(message)
		return tui.JoinVertical(
			tui.Lines{b.renderHeader(width), b.renderTabBar(width), tui.NewSeparator(width)},
			b.renderBody(width, bodyHeight).FitHeight(bodyHeight),
			message,
			tui.Lines{b.buildKeyMap().RenderBar(b.Language, width)},
		).Indent(horizontalMargin)
	})
}

func (b *Board) renderHeader(width int) tui.Line {
	title := tui.StyleStrong.Render(b.T("Wicket board"))
	clock := tui.StylePlain.Render(b.getLocalTime().Format(time.TimeOnly))
	if b.isLocked() {
		return tui.Justify(title, clock, width)
	}
	operator := tui.StylePlain.Render(" · " + cmp.Or(b.operator.Name, b.operator.ID))
	var alerts tui.Line
	if count := b.alertCounts.total(); count > 0 {
		alerts = tui.StyleWarning.Render("! " + b.T("alerts: %d", count))
	}
	pollStatus := tui.StyleSuccess.Render("● " + b.T("live"))
	if b.poller.lastErr != nil {
		pollStatus = tui.StyleError.Render("○ " + b.T("out of date"))
	}
	return tui.Justify(tui.Concat(title, operator), tui.JoinWithSpacing(itemSpacing, alerts, pollStatus, clock), width)
}

func (b *Board) renderTabBar(width int) tui.Line {
	if b.isLocked() {
		return nil
	}
	labels := make([]tui.Line, len(b.tabs))
	for i, tab := range b.tabs {
		digit := tui.StyleAccent.Render(strconv.Itoa(i + 1))
		labels[i] = tui.Concat(digit, tui.StylePlain.Render(" "+b.Translate(tab.title)))
		if i == b.tabIndex {
			labels[i] = labels[i].WithStyle(tui.StyleSelected)
		}
	}
	spacing := maxTabSpacing
	for spacing > 1 && tui.JoinWithSpacing(spacing, labels...).Width() > width {
		spacing--
	}
	return tui.JoinWithSpacing(spacing, labels...)
}

func (b *Board) renderBody(width, height int) tui.Lines {
	if !b.canSwitchPage() {
		return b.getTopScreen().render(width, height)
	}
	tab := b.getCurrentTab()
	titles := make([]string, len(tab.pages))
	for i, page := range tab.pages {
		titles[i] = b.Translate(page.title)
		if page.alertCount != nil && *page.alertCount > 0 {
			titles[i] += " !" + strconv.Itoa(*page.alertCount)
		}
	}
	selector := tui.Lines{renderSelector(titles, tab.pageIndex, width)}
	return tui.JoinVertical(selector, b.getTopScreen().render(width, height-len(selector)))
}

// renderSelector renders titles in one line, with the one at selectedIndex highlighted. If they do not all fit in
// width, it scrolls to show that one.
func renderSelector(titles []string, selectedIndex, width int) tui.Line {
	labels := make([]tui.Line, len(titles))
	for i, title := range titles {
		labels[i] = tui.StyleDim.Render(title)
	}
	labels[selectedIndex] = tui.StyleAccent.Render("[" + titles[selectedIndex] + "]")
	start := 0
	for start < selectedIndex && tui.JoinWithSpacing(itemSpacing, labels[start:selectedIndex+1]...).Width() >= width {
		start++
	}
	line := tui.JoinWithSpacing(itemSpacing, labels[start:]...)
	return line.FitWidth(min(line.Width(), width))
}

// renderMessage renders the first that applies of the progress of an action, the notice and the poller's error.
func (b *Board) renderMessage(width int) tui.Lines {
	_, isForm := b.getTopForm() // A form renders the notice itself.
	pollErr := b.poller.lastErr
	switch {
	case b.isActionRunning:
		return tui.WrapText(tui.StyleDim, b.T("Working…"), width)
	case b.notice.text != "" && !isForm:
		return tui.WrapText(b.notice.style, b.notice.text, width)
	case pollErr == nil && b.alertCounts.recoveryWarning != nil && !b.isLocked():
		return tui.WrapText(tui.StyleWarning, "! "+b.FormatErrorSentence(b.alertCounts.recoveryWarning), width)
	case pollErr == nil || b.isLocked():
		return nil
	case needsLedger(pollErr):
		text := b.T("The ledger is unreachable; `wicket doctor` says why. " +
			"Windows and kiosks go on selling, and the board catches up by itself.")
		return tui.WrapText(tui.StyleError, "✗ "+text, width)
	default:
		return tui.WrapText(tui.StyleError, "✗ "+b.TranslateError(pollErr), width)
	}
}

// renderLoading renders the placeholder of a screen that has no data yet. It is empty if the load has failed.
func (b *Board) renderLoading() tui.Line {
	if b.poller.lastErr != nil {
		return nil
	}
	return tui.StyleDim.Render(b.T("Reading the ledger…"))
}

package window

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"wicket/tui"
)

func isKey(msg tea.Msg, names ...string) bool {
	press, ok := msg.(tea.KeyPressMsg)
	return ok && slices.Contains(names, tui.GetKeyName(press))
}

func isQuit(msg tea.Msg) bool { return isKey(msg, "ctrl+c") }

func (w *Window) enqueueInput(msg tea.Msg) tea.Cmd {
	hidden := w.IsTooSmall() && w.Width > 0
	press, _ := msg.(tea.KeyPressMsg)
	switch {
	case isQuit(msg) && (hidden || w.Input.HasPendingQuit()):
		return tea.Quit
	case hidden:
	case press.Mod == tea.ModAlt && press.Code >= ' ' && press.Code <= '~':
		// Esc and a quick next key arrive as one.
		w.Input.Push(tea.KeyPressMsg{Code: tea.KeyEscape})
		w.Input.Push(tea.KeyPressMsg{Code: press.Code, Text: string(press.Code)})
	default:
		w.Input.Push(msg)
	}
	return nil
}

// HandleInput implements [tui.InputHandler].
func (w *Window) HandleInput(msg tea.Msg) tea.Cmd {
	if scan, ok := msg.(tui.ScanMsg); ok {
		return w.handleScan(scan)
	}
	typedText := w.lastTypedText
	w.lastTypedText = ""
	w.previousTypedText = typedText
	if isKey(msg, "enter", "+") && typedText != "" && w.topScreen().focusedField() == nil {
		// The end of a code too short or too slow to be detected as a scan must confirm nothing either.
		if isKey(msg, "+") {
			w.lastTypedText = "+"
		}
		return nil
	}
	if !isKey(msg, "ctrl+j") { // some scanners end with a line feed too
		w.notice = notice{}
	}
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		if cmd, bound := w.keyMap().Dispatch(msg); bound {
			return cmd
		}
		w.lastTypedText = msg.Text
	case tea.PasteMsg:
		w.lastTypedText = msg.Content
	}
	if field := w.topScreen().focusedField(); field == nil || !field.Update(msg) {
		return nil
	}
	return w.topScreen().handleEdit()
}

// keyMap returns the keys that are active now: the top screen's, then the window's.
func (w *Window) keyMap() tui.KeyMap {
	isSignedIn := w.operator.ID != ""
	isHome := len(w.stack) == 1 && isSignedIn && w.sale.step == stepDeparture
	openRefund := func() tea.Cmd { return w.pushScreen(newSearchScreen(w, true)) }
	openShift := func() tea.Cmd { return w.pushScreen(w.newShiftScreen()) }
	openBoarding := func() tea.Cmd { return w.pushScreen(newBoardingScreen(w)) }
	return append(
		w.topScreen().keyMap(),
		tui.Bind("check", w.reviewUnacknowledged, "f8", "ctrl+p").EnabledIf(isHome && len(w.unacknowledged) > 0),
		tui.Bind("print all", w.printWaiting, "f8", "ctrl+p").EnabledIf(isHome && len(w.printing.waiting) > 0),
		tui.Bind("refund", openRefund, "f4", "ctrl+r").EnabledIf(isHome),
		tui.Bind("find", w.openSearch, "f5", "ctrl+f").EnabledIf(isHome),
		tui.Bind(
			"last sale",
			w.openLastSale,
			"f8",
			"ctrl+p",
		).EnabledIf(
			isHome && (w.status.LastNumber != 0 || w.sale.lastSale != nil) && len(w.printing.waiting) == 0,
		),
		tui.Bind("shift", openShift, "f10", "ctrl+t").EnabledIf(isHome && w.topScreen() == w.sale),
		tui.Bind("boarding", openBoarding, "f7", "ctrl+g").EnabledIf(isHome),
		tui.Bind("lock", w.signOut, "f9", "ctrl+l").EnabledIf(isHome),
		tui.Bind("lock", w.signOut, "f9", "ctrl+l").EnabledIf(isSignedIn).Hidden(),
		tui.Bind("quit", func() tea.Cmd { return tea.Quit }, "ctrl+c").Hidden(),
		tui.Bind("help", w.showHelp, "?", "f1"),
	)
}

func (w *Window) openSearch() tea.Cmd {
	search := newSearchScreen(w, false)
	w.pushScreen(search)
	return search.loadShiftOrders()
}

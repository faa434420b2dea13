package window

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/printer"
	"wicket/tui"
)

func (w *Window) openingScreen() screen {
	text := w.T("Count the float: the cash in the drawer before you sell.")
	return w.amountDialog(w.T("Open a shift"), text, w.money(0), w.submitFloat)
}

// submitFloat opens the shift, after a confirmation if float is implausible.
func (w *Window) submitFloat(float station.Money) tea.Cmd {
	check := func(ctx context.Context) (struct{}, error) { return struct{}{}, w.till.CheckFloat(ctx, float) }
	open := func() tea.Cmd { return w.openShift(float) }
	return await(w, check, func(_ struct{}, err error) tea.Cmd {
		if station.CodeOf(err) == station.NeedsApproval {
			return w.confirm(w.T("Open a shift"), prose(w.Sentence(err)), tui.Bind("go ahead", open, "enter", "+"))
		}
		if err != nil {
			return w.fail(err)
		}
		return open()
	})
}

func (w *Window) openShift(float station.Money) tea.Cmd {
	return attempt(w, w.actor(), func(_ context.Context, by station.Actor) (station.Shift, error) {
		return w.till.OpenShift(by, float)
	}, func(station.Shift, station.Actor) tea.Cmd {
		w.sale.last = nil
		message := w.T("The shift is open, with a float of %s.", w.money(float))
		return tea.Batch(w.goHome(), w.say(message), w.reviewUnclaimed())
	})
}

// shiftScreen shows no takings, because the clerk counts before seeing what is expected.
func (w *Window) shiftScreen() screen {
	shift, _ := w.till.Shift()
	opened := w.local(shift.Opened)
	body := tui.Block{
		fact(w.T("Operator"), tui.Plain.Of(w.operatorName(shift.Operator)), dialogWidth),
		fact(w.T("Opened"), tui.Plain.Of(w.Date(station.DateOf(opened))+" "+opened.Format(hourMin)), dialogWidth),
		fact(w.T("Float"), tui.Plain.Of(w.money(shift.Float)), dialogWidth),
	}
	if shift.Operator != w.operator.ID {
		text := w.T("This shift must be closed before you can open yours. Its operator or a supervisor can close it.")
		body = tui.Stack(body, tui.Block{nil}, tui.Wrap(tui.Warn, text, dialogWidth))
	}
	return &dialog{w: w, title: w.T("Shift"), body: body, actions: tui.Keys{
		tui.Bind("count and close", w.countDrawer, "enter", "+"),
		tui.Bind("cash drop", w.dropCash, "f2", "*"),
	}}
}

func (w *Window) dropCash() tea.Cmd {
	return w.push(w.amountDialog(w.T("Cash drop"), w.T("How much goes from the drawer to the safe?"), "", func(amount station.Money) tea.Cmd {
		drop := func() tea.Cmd {
			return attempt(w, w.actor(), func(_ context.Context, by station.Actor) (struct{}, error) {
				return struct{}{}, w.till.DropCash(by, amount)
			}, func(struct{}, station.Actor) tea.Cmd {
				drawer := printJob{outcome: w.spooler.Submit(printer.Job{Drawer: true})}
				return tea.Batch(w.goHome(), w.say(w.T("A cash drop of %s is recorded.", w.money(amount))), w.follow(drawer))
			})
		}
		return w.confirm(w.T("Cash drop"), prose(w.T("Record %s as taken to the safe?", w.money(amount))), tui.Bind("record", drop, "enter", "+"))
	}))
}

func (w *Window) countDrawer() tea.Cmd {
	text := w.T("Count all the cash in the drawer, with the float. You will see what was expected afterwards.")
	return w.push(w.amountDialog(w.T("Close the shift"), text, "", func(counted station.Money) tea.Cmd {
		question := w.T("Close the shift with %s counted? The count cannot be changed.", w.money(counted))
		return w.confirm(w.T("Close the shift"), prose(question), tui.Bind("close", func() tea.Cmd { return w.closeShift(counted) }, "enter", "+"))
	}))
}

func (w *Window) closeShift(counted station.Money) tea.Cmd {
	return attempt(w, w.actor(), func(ctx context.Context, by station.Actor) (*sheetScreen, error) {
		sheet, err := w.till.CloseShift(ctx, by, counted)
		if err != nil {
			return nil, err
		}
		s := &sheetScreen{w: w, own: sheet.Operator == by.Operator, paper: printer.ShiftSheet(w.catalog(), w.spooler.Language(), sheet)}
		s.preview, s.job = newPreview(printer.ShiftSheet(w.catalog(), w.Language, sheet)), s.submit()
		return s, nil
	}, func(s *sheetScreen, _ station.Actor) tea.Cmd {
		w.forgetTypedAhead()
		w.printing.dismiss()
		return tea.Batch(w.sale.clear(), w.goHome(), w.push(s), w.follow(s.job))
	})
}

// sheetScreen shows the sheet of the shift that was just closed.
type sheetScreen struct {
	still
	w       *Window
	own     bool
	paper   printer.Paper
	preview preview
	job     printJob
}

func (s *sheetScreen) submit() printJob {
	return printJob{outcome: s.w.spooler.Submit(printer.Job{Papers: []printer.Paper{s.paper}})}
}

func (s *sheetScreen) keys() tui.Keys {
	return tui.Keys{
		tui.Bind("sign out", s.w.signOut, "enter", "+").If(s.own),
		tui.Bind("next", s.w.pop, "enter", "+"),
		tui.Bind("print", func() tea.Cmd { return s.w.follow(s.submit()) }, "f8", "ctrl+p"),
	}
}

// draw folds the sheet into two columns where it is too tall. Its end, with the cash, is always in view.
func (s *sheetScreen) draw(width, height int) tui.Block {
	lines := s.preview.text
	if len(lines)+2 <= height {
		return s.preview.box(height).Middle(width, height)
	}
	if over := len(lines) - 2*(height-2); over > 0 {
		const headLines = 6
		lines = slices.Concat(lines[:headLines], tui.Block{tui.Dim.Of("…")}, lines[headLines+over+1:])
	}
	half, rule := (len(lines)+1)/2, tui.Rule(previewColumns).String()
	isRule := func(line tui.Line) bool { return line.String() == rule }
	left, right := lines[:half], lines[half:]
	if at := slices.IndexFunc(lines[half-1:], isRule); at >= 0 && half-1+at <= height-2 {
		left, right = lines[:half-1+at], lines[half+at:] // the gap between the columns stands for the rule
	}
	return tui.Box("", tui.Beside(left, previewColumns+4, right), 2*previewColumns+8).Middle(width, height)
}

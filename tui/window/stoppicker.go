package window

import (
	"context"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/timetable"
	"wicket/tui"
	"wicket/tui/internal/stopsearch"
)

const maxMatches = 50

// stopPicker chooses a stop by typing.
type stopPicker struct {
	w              *Window
	query          tui.Field
	index          *stopsearch.Index
	secondaryIndex *stopsearch.Index // its matches follow those of index; it may be nil
	matches        []timetable.Stop
	selectedIndex  int // -1 while nothing is typed or picked
}

func (p *stopPicker) search() {
	p.matches = p.findStops(p.query.Value(), maxMatches)
	p.selectedIndex = -1
	if p.query.Value() != "" && len(p.matches) > 0 {
		p.selectedIndex = 0
	}
}

// findStops returns up to limit stops that match text, best first.
func (p *stopPicker) findStops(text string, limit int) []timetable.Stop {
	var stops []timetable.Stop
	for _, index := range []*stopsearch.Index{p.index, p.secondaryIndex} {
		if index != nil && len(stops) < limit {
			stops = append(stops, index.Search(text, p.w.salesByStop, limit-len(stops))...)
		}
	}
	return stops
}

func (p *stopPicker) moveSelection(offset int) {
	if len(p.matches) > 0 {
		p.selectedIndex = tui.MoveSelection(p.selectedIndex, offset, len(p.matches))
	}
}

// getSelectedStop returns the chosen stop. Its ID is empty if there is none.
func (p *stopPicker) getSelectedStop() timetable.Stop {
	if p.selectedIndex < 0 {
		return timetable.Stop{}
	}
	return p.matches[p.selectedIndex]
}

// getBackKeys returns the names of the keys that go back. In a query that contains a letter, "-" is text.
func (p *stopPicker) getBackKeys() []string {
	if strings.ContainsFunc(p.query.Value(), unicode.IsLetter) {
		return []string{"esc"}
	}
	return []string{"esc", "-"}
}

// newInputTarget describes the query field. A rollback restores the chosen stop, and then calls afterRestore.
func (p *stopPicker) newInputTarget(afterRestore func() tea.Cmd) tui.InputTarget {
	matches := p.matches
	chosen := p.selectedIndex
	restore := func() tea.Cmd {
		p.matches = matches
		p.selectedIndex = chosen
		return afterRestore()
	}
	return tui.InputTarget{Accepts: p.acceptsQuery, Restore: restore, DetectsTypedNumbers: true}
}

// acceptsQuery accepts a word, or other text that finds a stop. A long number must be a stop's whole code.
func (p *stopPicker) acceptsQuery(fieldValue, text string) bool {
	isLongNumber := tui.IsLongNumber(text)
	if tui.IsWord(text) && !isLongNumber {
		return true
	}
	matches := p.findStops(fieldValue+text, 1)
	return len(matches) > 0 && (!isLongNumber || matches[0].Code == fieldValue+text)
}

func (p *stopPicker) renderList(title string, width, height int) tui.Lines {
	return tui.Table{
		Columns:  []tui.Column{{Title: title, Flex: true}, {Title: p.w.T("Code")}},
		RowCount: len(p.matches), SelectedIndex: p.selectedIndex,
		RenderRow: func(row int) []tui.Line {
			return []tui.Line{tui.StylePlain.Render(p.matches[row].Name), tui.StyleDim.Render(p.matches[row].Code)}
		},
	}.Render(width, height)
}

// renderOtherMatches lists the matches after the chosen one.
func (p *stopPicker) renderOtherMatches() tui.Line {
	var names []tui.Line
	for _, stop := range p.matches[p.selectedIndex+1 : min(p.selectedIndex+9, len(p.matches))] {
		names = append(names, tui.StyleDim.Render(stop.Name))
	}
	if len(names) == 0 {
		return nil
	}
	return tui.Concat(tui.StyleDim.Render("↓ "), tui.JoinWithSpacing(3, names...))
}

// loadSalesByStop reads from the journal which destinations this window sells most.
func (w *Window) loadSalesByStop() tea.Cmd {
	return w.runInBackground(w.sales.CountRecentDestinations, func(counts map[station.StopID]int, _ error) tea.Cmd {
		for stop, count := range counts { // without them the search still works
			w.salesByStop[stop] += count
		}
		if w.sale.isIdle() {
			w.sale.search()
		}
		return nil
	})
}

// originScreen chooses another station to leave from.
type originScreen struct {
	baseScreen
	stopPicker
	onDone func(station.StopID) tea.Cmd
}

func (w *Window) chooseOrigin(onDone func(station.StopID) tea.Cmd) tea.Cmd {
	return w.runBlocking(func(context.Context) (*stopsearch.Index, error) {
		var stations []timetable.Stop
		for _, stop := range w.catalog().Timetable.Stops {
			if stop.Parent == "" {
				stations = append(stations, stop)
			}
		}
		return stopsearch.NewIndex(stations), nil
	}, func(index *stopsearch.Index, _ error) tea.Cmd {
		o := &originScreen{
			stopPicker: stopPicker{
				w:     w,
				index: index,
				query: tui.Field{NormalizeWidth: true, Placeholder: w.T("name, code or pinyin")},
			},
			onDone: onDone,
		}
		o.search()
		return w.pushScreen(o)
	})
}

func (o *originScreen) keyMap() tui.KeyMap {
	return tui.KeyMap{
		tui.Bind("next", func() tea.Cmd {
			o.w.popScreen()
			return o.onDone(o.getSelectedStop().ID)
		}, "enter", "+").EnabledIf(o.selectedIndex >= 0),
		tui.Bind("back", o.w.popScreen, o.getBackKeys()...),
		tui.Bind("up", func() tea.Cmd {
			o.moveSelection(-1)
			return nil
		}, "up").Hidden(),
		tui.Bind("down", func() tea.Cmd {
			o.moveSelection(1)
			return nil
		}, "down").Hidden(),
	}
}

func (o *originScreen) focusedField() *tui.Field { return &o.query }

func (o *originScreen) getInputTarget() tui.InputTarget {
	return o.newInputTarget(func() tea.Cmd { return nil })
}

func (o *originScreen) handleEdit() tea.Cmd {
	o.search()
	return nil
}

func (o *originScreen) render(_, height int) tui.Lines {
	prompt := tui.Concat(tui.RenderPrompt(o.w.T("From"), true).FitWidth(promptWidth), o.query.Render(queryWidth, true))
	return tui.JoinVertical(tui.Lines{prompt, nil}, o.renderList(o.w.T("Station"), dialogWidth, height-2))
}

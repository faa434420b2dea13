package board

import (
	"cmp"
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/lang"
	"wicket/station/report"
	"wicket/station/tabular"
	"wicket/tui"
)

// query is what a list is asked for.
type query struct {
	period report.Period
	search string
}

// list shows a paper, with a cursor in its last sheet.
type list[T any] struct {
	b *Board
	// fetch returns the paper and, if its rows can be acted on, an item for each.
	fetch   func(context.Context, query) (tabular.Paper, []T, error)
	actions func(T) tui.Keys // on the chosen item
	always  tui.Keys
	title   string
	empty   string // in English, like hint
	hint    string // what can be searched for; empty if nothing can
	dated   bool
	pause   time.Duration // between readings, if not slowPause

	search string
	chosen int
	shown  query
	head   []fact
	grids  []*grid // nil until the first reading
	items  []T
}

// plain is a list whose rows only open to their details.
type plain = list[struct{}]

func (l *list[T]) query() query {
	if l.dated {
		return query{l.b.period(), l.search}
	}
	return query{search: l.search}
}

func (l *list[T]) reading() reading {
	wanted, style := l.query(), l.b.style()
	return reading{pause: cmp.Or(l.pause, slowPause), read: func(ctx context.Context) (func(), error) {
		paper, items, err := l.fetch(ctx, wanted)
		var head []fact
		for _, field := range paper.Head {
			if field.Key != "date" && field.Key != "through" { // the heading has them
				head = append(head, fact{style.Language.Label(field.Title), style.Text(field.Value)})
			}
		}
		var day station.Date
		if wanted.period.From == wanted.period.Through {
			day = wanted.period.From
		}
		grids := make([]*grid, len(paper.Sheets))
		for i := 0; i < len(grids) && err == nil; i++ {
			grids[i], err = newGrid(style, day, paper.Sheets[i])
		}
		return func() {
			if l.shown != wanted {
				l.chosen = 0
			}
			l.shown, l.head, l.grids, l.items = wanted, head, grids, items
			l.chosen = tui.Step(l.chosen, 0, l.rows())
		}, err
	}}
}

// rows counts what the cursor can be on. Rows of an earlier query are not shown.
func (l *list[T]) rows() int {
	if l.grids == nil || l.shown != l.query() {
		return 0
	}
	return len(l.grids[len(l.grids)-1].rows)
}

func (l *list[T]) keys() (keys tui.Keys) {
	if l.actions != nil && l.rows() > 0 {
		keys = l.actions(l.items[l.chosen])
	}
	keys = append(append(keys, tui.Bind("details", l.details, "enter", "i").If(l.rows() > 0)), l.always...)
	if l.hint != "" {
		keys = append(keys, l.b.searchKeys(l.hint, &l.search)...)
	}
	if l.dated {
		keys = append(keys, l.b.periodKeys()...)
	}
	wanted := l.query()
	return append(append(keys, cursorKeys(&l.chosen, l.rows())...), l.b.exportKey(func(ctx context.Context) (tabular.Paper, error) {
		paper, _, err := l.fetch(ctx, wanted)
		return paper, err
	}))
}

func (b *Board) searchKeys(hint string, search *string) tui.Keys {
	showAll := func() tea.Cmd {
		*search = ""
		return b.reload()
	}
	return tui.Keys{tui.Bind("search", func() tea.Cmd {
		return b.ask(b.T("Search"), func(values []string) tea.Cmd {
			*search = values[0]
			return b.back()
		}, &tui.Field{Label: searchLabel, Hint: b.Label(hint)})
	}, "/"), tui.Bind("end search", showAll, "esc").If(*search != "")}
}

func cursorKeys(chosen *int, rows int) tui.Keys {
	step := func(by int) func() tea.Cmd {
		return func() tea.Cmd {
			*chosen = tui.Step(*chosen, by, rows)
			return nil
		}
	}
	return tui.Keys{
		tui.Bind("up", step(-1), "up").Quiet(), tui.Bind("down", step(1), "down").Quiet(),
		tui.Bind("first row", step(-rows), "home").Quiet(), tui.Bind("last row", step(rows), "end").Quiet(),
	}
}

func (l *list[T]) details() tea.Cmd {
	facts := l.grids[len(l.grids)-1].facts(l.chosen)
	return l.b.open(&note{l.b, l.b.T("Details"), func(width, height int) tui.Block { return factColumns(facts, width, height) }})
}

func (l *list[T]) draw(width, height int) tui.Block {
	b, block := l.b, tui.Block{l.heading(width)}
	if l.grids == nil || l.shown != l.query() {
		return append(block, b.waiting())
	}
	if len(l.head) > 0 {
		const columnWidth = 39
		columns := width / columnWidth
		block = append(tui.Stack(block, factColumns(l.head, width, (len(l.head)+columns-1)/columns)), nil)
	}
	last := len(l.grids) - 1
	for _, above := range l.grids[:last] {
		block = append(tui.Stack(block, above.draw(width, (height-len(block))/2-1, -1)), nil)
	}
	if l.rows() == 0 {
		return tui.Stack(block, tui.Wrap(tui.Dim, b.Label(cmp.Or(l.empty, lang.Mark("There is nothing here."))), width))
	}
	return tui.Stack(block, l.grids[last].draw(width, height-len(block), l.chosen))
}

func (l *list[T]) heading(width int) tui.Line {
	var title, dates, cut tui.Line
	if l.title != "" {
		title = tui.Strong.Of(l.title)
	}
	if l.dated {
		dates = l.b.periodTitle(l.b.period())
	}
	if l.rows() > 0 && l.grids[len(l.grids)-1].cut {
		cut = tui.Warn.Of(l.b.T("first %d; e exports all", mostRows))
	}
	return tui.Spread(tui.Spaced(2, title, dates, searched(l.search)), cut, width)
}

func searched(text string) tui.Line {
	if text == "" {
		return nil
	}
	return tui.Accent.Of("/ " + text)
}

func (b *Board) waiting() tui.Line {
	if b.failure != nil {
		return nil
	}
	return tui.Dim.Of(b.T("Reading the ledger…"))
}

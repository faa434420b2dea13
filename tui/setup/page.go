package setup

import (
	"context"
	"slices"
	"sync"

	tea "charm.land/bubbletea/v2"

	"wicket/tui"
)

const (
	textWidth  = 70
	listHeight = 8
)

// page is one step: a list to choose from, fields to fill in, or both. The first field filters the list.
type page struct {
	tui.Renderer
	title, intro string
	command      string   // one that the intro leads up to
	details      []string // shown between the intro and a list
	form         tui.Form
	notes        []string                    // one below each field
	listOptions  func(typed string) []string // nil if there is no list
	submit       func(context.Context) error
	extraKeys    tui.KeyMap
	canGoBack    bool // nothing has been set up yet, so Esc can go back

	shownOptions  []string
	selectedIndex int
	submitErr     error
	result        error
	startSubmit   func() tea.Cmd
	isSubmitting  bool

	isScanIgnored bool // the last input was a scan
}

// addField adds a question. The label is English, and value is the usual answer.
func (p *page) addField(label, note, value string) *tui.Field {
	field := &tui.Field{Label: label, NormalizeWidth: true}
	field.SetValue(value)
	p.form.Fields = append(p.form.Fields, field)
	p.notes = append(p.notes, note)
	return field
}

type submitResultMsg struct{ err error }

// run shows the page until submit accepts its answers. A submit in progress is cancelled and waited for.
func (p *page) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var submits sync.WaitGroup
	defer submits.Wait()
	defer cancel()
	p.result = ErrCancelled
	p.startSubmit = func() tea.Cmd {
		done := make(chan error, 1)
		submits.Go(func() { done <- p.submit(ctx) })
		return func() tea.Msg { return submitResultMsg{<-done} }
	}
	p.filterOptions()
	if err := tui.Run(ctx, p); err != nil {
		return err
	}
	return p.result
}

func (p *page) filterOptions() {
	if !p.isListFocused() {
		return
	}
	typed := ""
	if len(p.form.Fields) > 0 {
		typed = p.form.FocusedField().Value()
	}
	p.shownOptions = p.listOptions(typed)
	p.selectedIndex = 0
}

func (p *page) isListFocused() bool { return p.listOptions != nil && p.form.FocusIndex == 0 }

// Update handles one message.
func (p *page) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	p.HandleMessage(msg)
	p.Input.Push(msg)
	if msg, ok := msg.(submitResultMsg); ok {
		p.isSubmitting = false
		p.submitErr = msg.err
		if msg.err == nil {
			return p, p.finish(nil)
		}
		p.resetForRetry()
	}
	return p, p.Input.Dispatch(p)
}

// IsReadyForInput implements [tui.InputHandler]. A page drops keys while it is working, and queues none.
func (p *page) IsReadyForInput() bool { return true }

// GetInputTarget implements [tui.InputHandler].
func (p *page) GetInputTarget() tui.InputTarget {
	target := tui.InputTarget{Keys: p.keyMap()}
	if len(p.form.Fields) == 0 {
		return target
	}
	selectedIndex := p.selectedIndex
	target.Field = p.form.FocusedField()
	target.Accepts = target.Field.AcceptsText
	target.Restore = func() tea.Cmd {
		p.filterOptions()
		p.selectedIndex = selectedIndex
		return nil
	}
	return target
}

// HandleInput implements [tui.InputHandler].
func (p *page) HandleInput(msg tea.Msg) tea.Cmd {
	p.isScanIgnored = false
	switch msg := msg.(type) {
	case tui.ScanMsg:
		p.isScanIgnored = true
		return nil
	case tea.KeyPressMsg:
		if cmd, bound := p.keyMap().Dispatch(msg); bound {
			return cmd
		}
	}
	if p.isEditable() && len(p.form.Fields) > 0 && p.form.FocusedField().Update(msg) {
		p.filterOptions()
	}
	return nil
}

// resetForRetry starts from the top, and clears the masked fields, which cannot be corrected by sight.
func (p *page) resetForRetry() {
	p.form.FocusIndex = 0
	for _, field := range p.form.Fields {
		if field.Masked {
			field.SetValue("")
		}
	}
}

// isEditable reports whether the answers may change now.
func (p *page) isEditable() bool {
	return !p.isSubmitting && p.result != nil && (p.Width == 0 || !p.IsTooSmall())
}

func (p *page) finish(result error) tea.Cmd {
	p.result = result
	return tea.Quit
}

func (p *page) keyMap() tui.KeyMap {
	quit := tui.Bind("quit", func() tea.Cmd { return tea.Quit }, "ctrl+c")
	if !p.isEditable() {
		return tui.KeyMap{quit}
	}
	newMoveHandler := func(offset int) func() tea.Cmd {
		return func() tea.Cmd {
			p.selectedIndex = tui.MoveSelection(p.selectedIndex, offset, len(p.shownOptions))
			return nil
		}
	}
	keys := tui.KeyMap{
		tui.Bind("next", p.advance, "enter"),
		tui.Bind("back", func() tea.Cmd { return p.finish(ErrBack) }, "esc").EnabledIf(p.canGoBack),
		tui.Bind("up", newMoveHandler(-1), "up").EnabledIf(p.isListFocused()),
		tui.Bind("down", newMoveHandler(1), "down").EnabledIf(p.isListFocused()),
	}
	return slices.Concat(keys, p.extraKeys, p.form.KeyMap(), tui.KeyMap{quit})
}

func (p *page) advance() tea.Cmd {
	if len(p.form.Fields) > 0 && !p.form.FocusNext() {
		return nil
	}
	p.isSubmitting = true
	p.submitErr = nil
	return p.startSubmit()
}

// View draws the page in the frame that the window has.
func (p *page) View() tea.View {
	return p.Render(func() tui.Lines {
		const frameLines, boxLines = 3, 3
		width := p.Width - 2
		height := p.Height - frameLines
		body := tui.JoinVertical(tui.Lines{nil}, tui.WrapText(tui.StylePlain, p.intro, textWidth))
		if p.command != "" {
			body = append(body, tui.StyleStrong.Render("  "+p.command))
		}
		fields := tui.JoinVertical(tui.Lines{nil}, p.renderFields(), p.renderStatus())
		body = tui.JoinVertical(body, p.renderDetails(height-boxLines-len(body)-len(fields)), fields)
		body = append(body.FitHeight(min(len(body), height-boxLines)), nil)
		return tui.JoinVertical(
			tui.Lines{
				tui.Concat(tui.StyleStrong.Render("Wicket"), tui.StylePlain.Render(" · "+p.T("Set-up"))),
				tui.NewSeparator(width),
			},
			tui.RenderBox(p.title, body.Indent(1), textWidth+6).Center(width, height),
			tui.Lines{p.keyMap().RenderBar(p.Language, width)},
		).Indent(1)
	})
}

// renderDetails returns at most height lines of p.details. The last says how many more there are.
func (p *page) renderDetails(height int) tui.Lines {
	var lines tui.Lines
	for _, detail := range p.details {
		lines = append(lines, tui.WrapText(tui.StylePlain, detail, textWidth)...)
	}
	if len(lines) <= height || height < 1 {
		return lines
	}
	notice := p.T("… and %d more lines; enlarge the window to see them", len(lines)-height+1)
	return append(lines[:height-1], tui.StyleWarning.Render(notice))
}

func (p *page) renderFields() tui.Lines {
	if len(p.form.Fields) == 0 {
		return p.renderList(textWidth)
	}
	var lines tui.Lines
	indent := p.form.ValueOffset(p.Language)
	for i, line := range p.form.Render(p.Language, textWidth) {
		switch {
		case i == 0 && p.isListFocused() && len(p.shownOptions) > 0:
			lines = tui.JoinVertical(tui.Lines{line}, p.renderList(textWidth-indent).Indent(indent), tui.Lines{nil})
		case i == 0 && len(p.shownOptions) > 0:
			lines = tui.Lines{
				tui.Concat(
					tui.RenderPrompt(p.Translate(p.form.Fields[0].Label), false).FitWidth(indent),
					tui.StyleStrong.Render(p.shownOptions[p.selectedIndex]),
				),
				nil,
			}
		case p.notes[i] == "":
			lines = append(lines, line)
		default:
			lines = tui.JoinVertical(
				lines,
				tui.Lines{line},
				tui.WrapText(tui.StyleDim, p.notes[i], textWidth-indent).Indent(indent),
				tui.Lines{nil},
			)
		}
	}
	if last := len(lines) - 1; lines[last] == nil {
		return lines[:last]
	}
	return lines
}

func (p *page) renderList(width int) tui.Lines {
	return tui.Table{
		Columns: []tui.Column{{Flex: true}}, RowCount: len(p.shownOptions), SelectedIndex: p.selectedIndex,
		RenderRow: func(row int) []tui.Line { return []tui.Line{tui.StylePlain.Render(p.shownOptions[row])} },
	}.Render(width, listHeight+1)[1:]
}

func (p *page) renderStatus() tui.Lines {
	switch {
	case p.isSubmitting:
		return tui.Lines{nil, tui.StyleDim.Render(p.T("Working…"))}
	case p.isScanIgnored:
		return tui.Lines{nil, tui.StyleWarning.Render("! " + p.T("A scan does nothing here, and was ignored."))}
	case p.submitErr != nil:
		return tui.JoinVertical(
			tui.Lines{nil},
			tui.WrapText(tui.StyleError, "✗ "+p.FormatErrorSentence(p.submitErr), textWidth),
		)
	}
	return nil
}

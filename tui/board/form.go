package board

import (
	"cmp"
	"context"

	tea "charm.land/bubbletea/v2"

	"wicket/tui"
)

const (
	preferredFormWidth = 62
	formTitlePadding   = 2
)

// submitFunc handles the submission of a form. The values are those of its fields, in order.
type submitFunc func(values []string) tea.Cmd

// form is an overlay that prompts for values or, if it has no fields, for a confirmation.
// It stays open until submit closes it, so that the supervisor can correct a rejected value.
type form struct {
	*tui.Form
	board    *Board
	title    string
	warnings []string
	submit   submitFunc
	// loadNote, if it is not nil, loads note, which is shown below the fields and the warnings.
	loadNote func(context.Context) (string, error)
	note     string
}

func newForm(b *Board, title string, submit submitFunc, fields ...*tui.Field) *form {
	return &form{Form: &tui.Form{Fields: fields}, board: b, title: title, submit: submit}
}

func newConfirmation(b *Board, title string, submit submitFunc, warnings ...string) *form {
	return &form{Form: &tui.Form{}, board: b, title: title, warnings: warnings, submit: submit}
}

func (b *Board) openForm(title string, submit submitFunc, fields ...*tui.Field) tea.Cmd {
	return b.openOverlay(newForm(b, title, submit, fields...))
}

func (b *Board) openConfirmation(title string, submit submitFunc, warnings ...string) tea.Cmd {
	return b.openOverlay(newConfirmation(b, title, submit, warnings...))
}

// getTopForm returns the top screen, if it is a form.
func (b *Board) getTopForm() (*form, bool) {
	topForm, ok := b.getTopScreen().(*form)
	return topForm, ok
}

func newPrefilledField(label, value string) *tui.Field {
	field := &tui.Field{Label: label}
	field.SetValue(value)
	return field
}

func (f *form) newLoader() loader {
	if f.loadNote == nil {
		return loader{}
	}
	return loader{worksOffline: true, load: func(ctx context.Context) (func(), error) {
		note, err := f.loadNote(ctx)
		return func() { f.note = note }, err
	}}
}

func (f *form) buildKeyMap() tui.KeyMap {
	switch {
	case len(f.Fields) == 0: // Enter does not confirm, because it may have been pressed twice.
		return tui.KeyMap{tui.Bind("go ahead", func() tea.Cmd { return f.submit(nil) }, "y", "Y")}
	case f.FocusIndex == len(f.Fields)-1:
		return tui.KeyMap{tui.Bind("go ahead", f.advanceOrSubmit, "enter")}
	default:
		return tui.KeyMap{tui.Bind("next", f.advanceOrSubmit, "enter")}
	}
}

// advanceOrSubmit focuses the next field, or submits the form if the last field has the focus.
func (f *form) advanceOrSubmit() tea.Cmd {
	if isSubmitted := f.FocusNext(); !isSubmitted {
		return nil
	}
	values := make([]string, len(f.Fields))
	for i, field := range f.Fields {
		values[i] = field.Value()
	}
	return f.submit(values)
}

func (f *form) render(width, height int) tui.Lines {
	titleWidth := tui.StylePlain.Render(f.title).Width() + formTitlePadding
	bodyWidth := min(max(preferredFormWidth, titleWidth), width-boxFrameWidth)
	blankLine := tui.Lines{nil}
	body := f.Render(f.board.Language, bodyWidth)
	for _, warning := range f.warnings {
		body = append(body, tui.WrapText(tui.StyleWarning, warning, bodyWidth)...)
	}
	if f.loadNote != nil {
		note := cmp.Or(f.note, "…")
		body = tui.JoinVertical(body, blankLine, tui.WrapText(tui.StyleAccent, note, bodyWidth))
	}
	if notice := f.board.notice; notice.text != "" {
		body = tui.JoinVertical(body, blankLine, tui.WrapText(notice.style, notice.text, bodyWidth))
	}
	box := tui.RenderBox(f.title, tui.JoinVertical(blankLine, body, blankLine), bodyWidth+boxFrameWidth)
	return box.Center(width, height)
}

package tui

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/width"

	"wicket/station"
)

// maxFieldLength is above any name, and any ticket's QR text.
const maxFieldLength = 400

// Field is one line of text being typed. The zero value is an empty field.
type Field struct {
	Label  string // English; a Form translates it
	Hint   string // shown while the field is empty: the default, or an example
	Secret bool   // shows dots
	Narrow bool   // turns full-width digits and letters into ASCII as they are typed

	DigitsOnly bool // ignores input that contains anything but digits; implies Narrow
	Credential bool // holds an operator ID, which may be as long as a ticket number

	input *textinput.Model
}

func (f *Field) editor() *textinput.Model {
	if f.input == nil {
		input := textinput.New()
		input.CharLimit = maxFieldLength
		input.SetVirtualCursor(false)
		input.Focus()
		f.input = &input
	}
	return f.input
}

// Value returns the text without the spaces around it.
func (f *Field) Value() string { return strings.TrimSpace(f.editor().Value()) }

// Set replaces the text and puts the caret after it.
func (f *Field) Set(text string) {
	f.editor().SetValue(station.Printable(text))
	f.editor().CursorEnd()
}

// createCheckpoint returns a function that restores the current text and caret.
func (f *Field) createCheckpoint() func() {
	value, position := f.editor().Value(), f.editor().Position()
	return func() {
		f.editor().SetValue(value)
		f.editor().SetCursor(position)
	}
}

// AcceptsText is [InputTarget.Accepts] for a field without a format of its own.
func (f *Field) AcceptsText(_, text string) bool {
	if f.Credential || f.Secret {
		const maxCredentialDigits = 12 // the longest PIN
		return !isBarcode(text) || len(text) <= maxCredentialDigits
	}
	return !IsLongNumber(text)
}

// Update types a key or pasted text into the field, and reports whether the text changed.
func (f *Field) Update(msg tea.Msg) bool {
	switch typed := msg.(type) {
	case tea.KeyPressMsg:
		if typed.Text != "" {
			// As a paste, a word from an input method is never taken for the key of that name.
			msg = tea.PasteMsg{Content: f.clean(typed.Text)}
		}
	case tea.PasteMsg:
		msg = tea.PasteMsg{Content: f.clean(typed.Content)}
	default:
		return false
	}
	before := f.editor().Value()
	*f.input, _ = f.input.Update(msg) // its only command reads the clipboard, which the terminal does for us
	return f.input.Value() != before
}

var ideographicStop = strings.NewReplacer("。", ".")

func (f *Field) clean(text string) string {
	if f.Narrow || f.DigitsOnly {
		text = width.Fold.String(ideographicStop.Replace(text))
	}
	if f.DigitsOnly && strings.Trim(text, "0123456789") != "" {
		return ""
	}
	return station.Printable(text)
}

// Line draws the field in at most width cells. A focused field gets the real
// cursor, at which an input method opens its candidates.
func (f *Field) Line(width int, focused bool) Line {
	text := []rune(f.editor().Value())
	if f.Secret {
		text = []rune(strings.Repeat("•", len(text)))
	}
	line := Strong.Of(string(text))
	if len(text) == 0 {
		line = Dim.Of(f.Hint)
	}
	if focused {
		before, after := text[:f.input.Position()], text[f.input.Position():]
		for len(before) > 0 && ansi.StringWidth(string(before)) >= width {
			before = before[1:]
		}
		if len(text) > 0 {
			line = Strong.Of(string(after))
		}
		line = Join(Strong.Of(string(before)), Line{{caret: true}}, line)
	}
	return line.Fit(min(max(line.Width(), 1), width))
}

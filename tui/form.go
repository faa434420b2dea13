package tui

import (
	tea "charm.land/bubbletea/v2"

	"wicket/station/lang"
)

// Form is fields filled in from the top. Enter moves down, and Tab and the arrows move about.
type Form struct {
	Fields []*Field
	Focus  int
}

// Focused returns the field that takes the typing.
func (f *Form) Focused() *Field { return f.Fields[f.Focus] }

// Next moves down as Enter does. It reports true, and stays, on the last field.
func (f *Form) Next() (submitted bool) {
	if f.Focus == len(f.Fields)-1 {
		return true
	}
	f.Focus++
	return false
}

// Update takes a key or pasted text, and reports whether it submitted the form.
func (f *Form) Update(msg tea.Msg) (submitted bool) {
	name := ""
	if press, ok := msg.(tea.KeyPressMsg); ok && press.Text == "" {
		name = KeyName(press)
	}
	switch name {
	case "enter":
		return f.Next()
	case "tab", "down":
		f.Move(1)()
	case "shift+tab", "up":
		f.Move(-1)()
	default:
		f.Focused().Update(msg)
	}
	return false
}

// Move returns a key's handler that moves the focus by that many fields, round the ends.
func (f *Form) Move(by int) func() tea.Cmd {
	return func() tea.Cmd {
		f.Focus = (f.Focus + len(f.Fields) + by) % len(f.Fields)
		return nil
	}
}

// Keys declares the keys that move about the form, if there is anywhere to move.
func (f *Form) Keys() Keys {
	if len(f.Fields) < 2 {
		return nil
	}
	return Keys{Bind("next field", f.Move(1), "tab", "down"), Bind("previous field", f.Move(-1), "shift+tab", "up").Quiet()}
}

// Indent returns the cell at which the fields' values begin.
func (f *Form) Indent(language lang.Language) int {
	widest := 0
	for _, field := range f.Fields {
		widest = max(widest, Prompt(language.Label(field.Label), false).Width())
	}
	return widest + 2
}

// Block draws a line for each field.
func (f *Form) Block(language lang.Language, width int) Block {
	block, indent := make(Block, len(f.Fields)), f.Indent(language)
	for i, field := range f.Fields {
		block[i] = Join(Prompt(language.Label(field.Label), i == f.Focus).Fit(indent), field.Line(width-indent, i == f.Focus))
	}
	return block
}

// Prompt draws a field's label, marked when the field has the focus.
func Prompt(label string, focused bool) Line {
	if focused {
		return Accent.Of("› " + label)
	}
	return Dim.Of("  " + label)
}

// SignIn asks for an operator and a PIN.
type SignIn struct{ Form }

// NewSignIn returns the form. Given an operator, it starts at the PIN.
func NewSignIn(operator string) *SignIn {
	form := &SignIn{Form{Fields: []*Field{
		{Label: lang.Mark("Operator"), Narrow: true, Credential: true},
		{Label: lang.Mark("PIN"), Narrow: true, Secret: true},
	}}}
	if operator != "" {
		form.Fields[0].Set(operator)
		form.Focus = 1
	}
	return form
}

// Take returns what was typed, and empties the PIN for another try.
func (s *SignIn) Take() (operator, pin string) {
	operator, pin = s.Fields[0].Value(), s.Fields[1].Value()
	s.Fields[1].Set("")
	return operator, pin
}

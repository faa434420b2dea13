package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/lang"
)

// Key is one thing that a screen can do: its keys, its label and its handler.
// The key bar and the help page are made from the same declaration.
type Key struct {
	label string
	do    func() tea.Cmd
	names []string
	quiet bool
}

// Bind declares a key. The label is English, and names are as KeyName gives them, the main one first.
func Bind(label string, do func() tea.Cmd, names ...string) Key {
	return Key{label: label, do: do, names: names}
}

// Quiet leaves the key off the bar. The help page still lists it.
func (k Key) Quiet() Key {
	k.quiet = true
	return k
}

// If switches the key off unless on is true.
func (k Key) If(on bool) Key {
	if !on {
		return Key{}
	}
	return k
}

// Keys is what a screen can do now. Where two keys share a name, the first has it.
type Keys []Key

var keypad = map[rune]string{
	tea.KeyKpPlus: "+", tea.KeyKpMinus: "-", tea.KeyKpMultiply: "*", tea.KeyKpDivide: "/", tea.KeyKpDecimal: ".",
}

// KeyName names a key press: "enter", "f2", "ctrl+c", "+". The number pad and
// an input method's full-width signs have the names of their plain twins.
func KeyName(press tea.KeyPressMsg) string {
	if name, ok := keypad[press.Code]; ok {
		return name
	}
	if text := station.Narrow(press.Text); text != "" {
		return text
	}
	return press.Keystroke()
}

// Press runs the handler of the pressed key, and reports whether there was one.
func (ks Keys) Press(press tea.KeyPressMsg) (tea.Cmd, bool) {
	index := ks.find(press)
	if index < 0 {
		return nil, false
	}
	return ks[index].do(), true
}

// find returns the index of the key that press is bound to, or -1.
func (ks Keys) find(press tea.KeyPressMsg) int {
	name := KeyName(press)
	return slices.IndexFunc(ks, func(key Key) bool { return slices.Contains(key.names, name) })
}

// usable drops the names that an earlier key has, and the keys that are left with none.
func (ks Keys) usable() Keys {
	var usable Keys
	var taken []string
	for _, key := range ks {
		key.names = slices.DeleteFunc(slices.Clone(key.names), func(name string) bool { return slices.Contains(taken, name) })
		if len(key.names) > 0 {
			usable, taken = append(usable, key), append(taken, key.names...)
		}
	}
	return usable
}

// Bar lists as many keys as fit in width. The last, which should be help, is always there.
func (ks Keys) Bar(language lang.Language, width int) Line {
	var hints []Line
	for _, key := range ks.usable() {
		if !key.quiet {
			hints = append(hints, Join(Accent.Of(keyCap(key.names[0])), Dim.Of(" "+language.Label(key.label))))
		}
	}
	for len(hints) > 1 && Spaced(2, hints...).Width() > width {
		hints = slices.Delete(hints, len(hints)-2, len(hints)-1)
	}
	return Spaced(2, hints...)
}

// Help lists every key with all its names, in as few columns as fit height, of even length.
func (ks Keys) Help(language lang.Language, height int) Block {
	var keys Keys
	for _, key := range ks.usable() {
		if twin := slices.IndexFunc(keys, func(k Key) bool { return k.label == key.label }); twin >= 0 {
			keys[twin].names = append(keys[twin].names, key.names...)
		} else {
			keys = append(keys, key)
		}
	}
	height = max(height, 1)
	columns := max((len(keys)+height-1)/height, 1)
	var page Block
	for column := range slices.Chunk(keys, max((len(keys)+columns-1)/columns, 1)) {
		var caps, labels Block
		for _, key := range column {
			var names []Line
			for _, name := range key.names {
				names = append(names, Accent.Of(keyCap(name)))
			}
			caps, labels = append(caps, Spaced(1, names...)), append(labels, Plain.Of(language.Label(key.label)))
		}
		page = Beside(page, page.Width(), Beside(caps, caps.Width()+2, labels).Indent(min(page.Width(), 4)))
	}
	return page
}

var keyCaps = strings.NewReplacer(
	"enter", "Enter", "esc", "Esc", "shift+", "Shift+", "tab", "Tab", "space", "Space", "pgup", "PgUp", "pgdown", "PgDn",
	"up", "↑", "down", "↓", "left", "←", "right", "→", "home", "Home", "end", "End", "delete", "Del", "backspace", "Backspace",
)

// keyCap writes a key's name as it is printed on the keyboard.
func keyCap(name string) string {
	if letter, ok := strings.CutPrefix(name, "ctrl+"); ok {
		return "Ctrl+" + strings.ToUpper(letter)
	}
	if len(name) > 1 && name[0] == 'f' {
		return strings.ToUpper(name)
	}
	return keyCaps.Replace(name)
}

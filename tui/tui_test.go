package tui_test

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wicket/station/i18n"
	"wicket/tui"
	"wicket/tui/tuitest"
)

type formModel struct {
	tui.Renderer
	form tui.Form
}

func (m *formModel) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.HandleMessage(msg)
	m.form.Update(msg)
	return m, nil
}

func (m *formModel) View() tea.View {
	return m.Render(func() tui.Lines { return tui.RenderBox("Rider", m.form.Render(m.Language, 26), 30) })
}

func newFormModel() *formModel {
	return &formModel{form: tui.Form{Fields: []*tui.Field{{Label: "A"}, {Label: "B", NormalizeWidth: true}}}}
}

func TestField_WideCharactersAndDigits(t *testing.T) {
	term := tuitest.StartModel(t, newFormModel(), 80, 24).WaitForText("Rider")
	waitForCursor := func(expectedX, expectedY int) {
		t.Helper()
		term.WaitUntil(
			"the cursor",
			func(string) bool { x, y := term.CursorPosition(); return x == expectedX && y == expectedY },
		)
	}
	term.Press("旅客甲").WaitForText("› A 旅客甲")
	waitForCursor(13, 1)
	term.Press("left")
	waitForCursor(11, 1)
	term.Press("enter", "００１２").WaitForText("› B 0012")
	waitForCursor(11, 2)
	for _, row := range strings.Split(term.Screen(), "\n")[:4] {
		require.Equal(t, 30, ansi.StringWidth(row), "the border is misaligned: %q", row)
	}
}

func TestRenderer_SmallTerminal(t *testing.T) {
	tuitest.StartModel(t, newFormModel(), 40, 10).WaitForText("too small", "40×10")
}

var anyText = rapid.StringOf(rapid.RuneFrom([]rune("ab 1杭州é\x1b\x07\n\u009b\u202e[")))

func TestTable_KeepsWidthForAnyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfN(anyText, 1, 30).Draw(t, "names")
		width := rapid.IntRange(20, 100).Draw(t, "width")
		lines := tui.Table{
			Columns:  []tui.Column{{Title: "Name", Flex: true}, {Title: "N", AlignRight: true}},
			RowCount: len(names), SelectedIndex: rapid.IntRange(0, len(names)-1).Draw(t, "chosen"),
			RenderRow: func(row int) []tui.Line {
				return []tui.Line{tui.StylePlain.Render(names[row]), tui.StylePlain.Render("N")}
			},
		}.Render(width, 6)
		for row := range strings.SplitSeq(lines.String(), "\n") {
			require.Equal(t, width-1, ansi.StringWidth(row), "row %q", row)
			require.False(t, strings.ContainsAny(row, "\x1b\x07\u009b\u202e"), "row %q", row)
		}
		require.LessOrEqual(t, len(lines), 6)
		require.Contains(t, lines.String(), "▸")
	})
}

func TestWrapText_ChineseAndFlags(t *testing.T) {
	for text, expected := range map[string]string{
		"票号（1234 即 00001234）、订单号或其尾号。": "票号（1234 即\n00001234）、订单\n号或其尾号。",
		"run it with --plain-http":     "run it with\n--plain-http",
		"12345678901234567890 a":       "1234567890123456\n7890\na",
	} {
		require.Equal(t, expected, tui.WrapText(tui.StylePlain, text, 16).String())
	}
}

func TestRenderer_Themes(t *testing.T) {
	render := func(msgs ...tea.Msg) string {
		renderer := tui.Renderer{Width: 80, Height: 24}
		for _, msg := range msgs {
			renderer.HandleMessage(msg)
		}
		return renderer.Render(func() tui.Lines { return tui.Lines{tui.StyleError.Render("x")} }).Content
	}
	colours := tea.ColorProfileMsg{Profile: colorprofile.ANSI256}
	require.NotEqual(t, render(colours), render(colours, tea.BackgroundColorMsg{Color: ansi.BrightWhite}))
	require.Regexp(t, `^\x1b\[1mx`, render(tea.ColorProfileMsg{Profile: colorprofile.ASCII}))
}

func TestKeyMap_DispatchBarAndHelp(t *testing.T) {
	var handled []string
	bind := func(label string, names ...string) tui.KeyBinding {
		return tui.Bind(label, func() tea.Cmd { handled = append(handled, label); return nil }, names...)
	}
	keys := tui.KeyMap{
		bind("off", "f2").EnabledIf(false), bind("sell", "enter", "+"), bind("hidden", "enter"),
		bind("quit", "ctrl+c").Hidden(), bind("a long label", "f10"), bind("help", "?"),
	}
	for _, press := range []tea.KeyPressMsg{{Code: tea.KeyKpPlus}, {Text: "？"}, {Code: tea.KeyF2}} {
		keys.Dispatch(press)
	}
	require.Equal(t, []string{"sell", "help"}, handled)
	require.Equal(t, "Enter sell  ? help", keys.RenderBar(i18n.English, 20).String())
	expectedHelp := "Enter +  sell    F10  a long label\nCtrl+C   quit    ?    help"
	require.Equal(t, expectedHelp, keys.RenderHelp(i18n.English, 2).String())
}

package tui

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"wicket/station/i18n"
)

// The smallest terminal that every screen fits.
const (
	MinWidth  = 80
	MinHeight = 24
)

// Frames are flushed on a timer, whose period is most of the wait between a key and its frame.
const framesPerSecond = 120

// Renderer is the terminal as a screen sees it: its size, theme, language and keyboard.
// A root model embeds one, passes it every message and draws through it.
type Renderer struct {
	i18n.Language
	Width, Height int
	Input         InputReader

	isLight bool
	profile colorprofile.Profile
}

// Init asks the terminal for its background. The screen does not wait for the answer.
func (r *Renderer) Init() tea.Cmd { return tea.RequestBackgroundColor }

// HandleMessage follows changes to the terminal's size and colours.
func (r *Renderer) HandleMessage(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		r.Width = msg.Width
		r.Height = msg.Height
	case tea.BackgroundColorMsg:
		r.isLight = !msg.IsDark()
	case tea.ColorProfileMsg:
		r.profile = msg.Profile
	}
}

// IsTooSmall reports whether the screen is hidden. Keys should then do nothing but quit.
func (r *Renderer) IsTooSmall() bool { return r.Width < MinWidth || r.Height < MinHeight }

// Render fills the terminal with what screen returns, and puts the real cursor at the focused field's caret.
func (r *Renderer) Render(screen func() Lines) tea.View {
	defer r.Input.addBusyTime(time.Now())
	view := tea.View{AltScreen: true, WindowTitle: "Wicket"}
	if r.IsTooSmall() {
		screen = r.renderTooSmall
	}
	var sequences [styleCount]string
	for style, attributes := range newTheme(!r.isLight, r.profile) {
		if len(attributes) > 0 {
			sequences[style] = attributes.String()
		}
	}
	var out strings.Builder
	out.Grow(r.Width * r.Height)
	for y, line := range screen().FitHeight(r.Height) {
		if y > 0 {
			out.WriteByte('\n')
		}
		x := 0
		for _, s := range line.FitWidth(min(line.Width(), r.Width)) {
			if s.hasCaret {
				view.Cursor = tea.NewCursor(x, y)
				view.Cursor.Shape = tea.CursorBar
			}
			x += int(s.cells)
			if s.text == "" || sequences[s.style] == "" {
				out.WriteString(s.text)
			} else {
				out.WriteString(sequences[s.style] + s.text + ansi.ResetStyle)
			}
		}
	}
	view.Content = out.String()
	return view
}

func (r *Renderer) renderTooSmall() Lines {
	return JoinVertical(
		WrapText(StyleWarning, r.T("This terminal is too small."), r.Width),
		WrapText(StylePlain, r.T("It is %d×%d; enlarge it to %d×%d.", r.Width, r.Height, MinWidth, MinHeight), r.Width),
	).Center(r.Width, r.Height)
}

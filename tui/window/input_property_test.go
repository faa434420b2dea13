package window

import (
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/auth"
	"wicket/station/i18n"
	"wicket/station/sample"
	"wicket/tui/printer"
)

// runCommand executes cmd and every command that results from it, synchronously.
func (w *Window) runCommand(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	msg := cmd()
	if batch, ok := msg.(tea.BatchMsg); ok {
		for _, cmd := range batch {
			w.runCommand(cmd)
		}
		return
	}
	_, cmd = w.Update(msg)
	w.runCommand(cmd)
}

func newKeyGenerator() *rapid.Generator[tea.Msg] {
	var keys []tea.Msg
	for _, code := range []rune{
		tea.KeyEnter, tea.KeyEnter, tea.KeyEnter, tea.KeyEnter, tea.KeyEnter, tea.KeyEscape,
		tea.KeyDown, tea.KeyDown, tea.KeyUp, tea.KeyLeft, tea.KeyRight, tea.KeyTab, tea.KeyPgUp, tea.KeyPgDown,
		tea.KeyBackspace, tea.KeyF1, tea.KeyF2, tea.KeyF3, tea.KeyF4, tea.KeyF5,
		tea.KeyF6, tea.KeyF7, tea.KeyF8, tea.KeyF10,
	} {
		keys = append(keys, tea.KeyPressMsg{Code: code})
	}
	for _, text := range []string{"h", "0", "1", "2", "*", "/", " ", "杭", "00000001", strings.Repeat("长", 120)} {
		keys = append(keys, tea.KeyPressMsg{Code: tea.KeyExtended, Text: text})
	}
	return rapid.SampledFrom(
		append(keys, tea.WindowSizeMsg{Width: 160, Height: 48}, tea.WindowSizeMsg{Width: 80, Height: 24}),
	)
}

func TestWindow_RandomKeysKeepLayoutAndReleaseHolds(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Timetable: sample.NewDemoTimetable(20270301)})
	terminal := cluster.AddNode("W3", station.TerminalWindow)
	clerk := station.Operator{ID: "07"}
	spooler := printer.NewSpooler(t.TempDir(), i18n.English)
	terminal.MustSell(cluster.FindRide("EAST", "HANGZHOU", 3*time.Hour), 3)
	rapid.Check(t, func(t *rapid.T) {
		_, _ = terminal.Shifts.Open(station.Actor{Operator: clerk.ID}, 0) // unless it is still open
		w := New(t.Context(), Config{
			Sales:         terminal.Service,
			Authenticator: auth.New(terminal.App.Client, terminal.App.Dir),
			Printer:       spooler,
			Operator:      clerk,
			Language:      rapid.SampledFrom([]i18n.Language{i18n.English, i18n.Chinese}).Draw(t, "language"),
		})
		w.Width = 80
		w.Height = 24
		w.runCommand(w.sale.ensureIndex(w.reviewUnacknowledged))
		enter := tea.KeyPressMsg{Code: tea.KeyEnter}
		opening := []tea.Msg{tea.KeyPressMsg{Code: tea.KeyDown}, enter, enter, enter, enter}
		opening = opening[:rapid.IntRange(0, 5).Draw(t, "steps into a sale")]
		for _, msg := range append(opening, rapid.SliceOfN(newKeyGenerator(), 15, 40).Draw(t, "keys")...) {
			w.runCommand(func() tea.Msg { return msg })
			rows := strings.Split(w.View().Content, "\n")
			require.Len(t, rows, w.Height)
			keyBar := rows[len(rows)-1]
			require.Contains(t, keyBar, w.T("help"))
			require.LessOrEqual(t, ansi.StringWidth(keyBar), w.Width)
		}
		held := listRides(w.sale.itinerary)
		w.Close()
		availabilities, err := terminal.LoadAvailability(t.Context(), held)
		require.NoError(t, err)
		for _, availability := range availabilities {
			require.Zero(t, availability.Counts.Held)
		}
	})
}

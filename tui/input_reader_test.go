package tui

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// recordingScreen has one field, and logs its commands and scans. Use it inside synctest, whose clock is fake.
type recordingScreen struct {
	reader InputReader
	field  Field
	log    []string
	isBusy bool
}

func (s *recordingScreen) IsReadyForInput() bool { return !s.isBusy }

func (s *recordingScreen) GetInputTarget() InputTarget {
	return InputTarget{
		Keys: Keys{Bind("command", nil, "enter", "tab", "+", "-")}, Field: &s.field, Accepts: s.field.AcceptsText,
		DetectsTypedNumbers: true, IsLatencyCritical: true,
	}
}

func (s *recordingScreen) HandleInput(msg tea.Msg) tea.Cmd {
	if scan, ok := msg.(ScanMsg); ok {
		s.log = append(s.log, "scan "+scan.Code)
	} else if press, ok := msg.(tea.KeyPressMsg); ok && s.GetInputTarget().Keys.find(press) >= 0 {
		s.log = append(s.log, KeyName(press))
	} else {
		s.field.Update(msg)
	}
	return nil
}

func (s *recordingScreen) send(msg tea.Msg) {
	s.reader.Push(msg)
	s.reader.Dispatch(s)
}

// advanceTime moves the clock, and delivers the reader's timeouts on the way.
func (s *recordingScreen) advanceTime(duration time.Duration) {
	end := time.Now().Add(duration)
	for !s.reader.timerDeadline.IsZero() && !s.reader.timerDeadline.After(end) {
		time.Sleep(time.Until(s.reader.timerDeadline))
		s.send(inputTimeoutMsg{})
	}
	time.Sleep(time.Until(end))
}

// typeKeys sends keys at that interval, after a pause.
func (s *recordingScreen) typeKeys(keys string, interval time.Duration) {
	s.advanceTime(400 * time.Millisecond)
	for index, key := range keys {
		if index > 0 {
			s.advanceTime(interval)
		}
		press := tea.KeyPressMsg{Code: key}
		if key >= ' ' {
			press.Text = string(key)
		}
		s.send(press)
	}
}

func TestInputReader_Classification(t *testing.T) {
	const scanner, slowScanner, person = 4 * time.Millisecond, 80 * time.Millisecond, 200 * time.Millisecond
	digits := strings.Repeat("0123456", 7)
	longCode := strings.Repeat("ab", 2000)
	frenchPass := "Z" + strings.Repeat(`à&é"'(-`, 7)
	for name, test := range map[string]struct {
		keys                      string
		interval                  time.Duration
		expectedText, expectedLog string
	}{
		"short code":               {"1234\r", scanner, "", "scan 1234"},
		"leading command":          {"-çà&é\r", scanner, "", "scan 69012"},
		"code without terminator":  {"ABC-123", scanner, "", "scan ABC-123"},
		"several lines":            {"ABCD\rEF\tG\r", scanner, "", "scan ABCD"},
		"oversized code":           {longCode + "\r", scanner, "", "scan " + longCode[:maxPendingEvents+3]},
		"long number in one write": {"6901234567892\r", 0, "", "scan 6901234567892"},
		"pass and space":           {"W" + digits + " \r", 0, "", "scan W" + digits},
		"slow French pass":         {frenchPass + "\r", slowScanner, "", "scan W" + digits},
		"slow product code":        {"6901234567892\t", person, "", "scan 6901234567892"},
		"typed ticket number":      {"00001234+", person, "", "scan 00001234"},
		"word in one write":        {"hangzhou\r\r", 0, "hangzhou", "enter enter"},
		"amount in one write":      {"1000\r", 0, "1000", "enter"},
		"overlapping keys":         {"hang\r", 25 * time.Millisecond, "hang", "enter"},
		"input method":             {"欧阳小明\r", scanner, "欧阳小明", "enter"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var screen recordingScreen
				screen.typeKeys("x", 0)
				screen.typeKeys(test.keys, test.interval)
				screen.advanceTime(time.Second)
				require.Equal(t, "x"+test.expectedText, screen.field.Value())
				require.Equal(t, test.expectedLog, strings.Join(screen.log, " "))
			})
		})
	}
}

func TestInputReader_TypingIsNotDelayed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen recordingScreen
		screen.typeKeys("hz\r", 20*time.Millisecond)
		require.Equal(t, "hz", screen.field.Value())
		require.Equal(t, []string{"enter"}, screen.log)
		screen.typeKeys("+", 0)
		screen.advanceTime(time.Second / framesPerSecond)
		require.Equal(t, []string{"enter", "+"}, screen.log)
	})
}

func TestInputReader_AutoRepeatAndPasteAreTyping(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen recordingScreen
		heldKey := strings.Repeat("a", 20)
		screen.typeKeys("a", 0)
		screen.typeKeys(heldKey+"b", 30*time.Millisecond)
		screen.send(tea.PasteMsg{Content: "A-1+2"})
		require.Equal(t, "a"+heldKey+"bA-1+2", screen.field.Value())
		screen.typeKeys("-", 0)
		screen.typeKeys("----------", 30*time.Millisecond)
		require.Equal(t, strings.Repeat("-", 11), strings.Join(screen.log, ""))
	})
}

func TestInputReader_DelayedTerminatorConfirmsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen recordingScreen
		screen.typeKeys("12345", 4*time.Millisecond)
		screen.advanceTime(100 * time.Millisecond)
		screen.send(tea.KeyPressMsg{Code: tea.KeyEnter})
		require.Equal(t, []string{"scan 12345"}, screen.log)
	})
}

func TestInputReader_ScanPreservesTyping(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.StringMatching(`[a-c0-9]{0,7}`).Draw(t, "before")
		after := rapid.StringMatching(`[a-c0-9]{0,7}`).Draw(t, "after")
		code := rapid.StringMatching(`AB[A-F0-9+-]{2,30}`).Draw(t, "code")
		terminator := rapid.SampledFrom([]string{"", "\r", "\t", "\r\r"}).Draw(t, "terminator")
		interval := time.Duration(rapid.IntRange(1, 14).Draw(t, "interval")) * time.Millisecond
		isBusy := rapid.Bool().Draw(t, "busy")
		rapid.SyncTest(t, func(t *rapid.T) {
			screen := recordingScreen{isBusy: isBusy}
			screen.typeKeys(before, 60*time.Millisecond)
			screen.typeKeys(code+terminator, interval)
			screen.typeKeys(after+"\r", 60*time.Millisecond)
			screen.isBusy = false
			screen.send(nil)
			require.Equal(t, before+after, screen.field.Value())
			require.Equal(t, []string{"scan " + code, "enter"}, screen.log)
		})
	})
}

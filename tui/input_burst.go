package tui

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/text/width"

	"wicket/station"
)

const (
	// burstTimeout is the interval between two keys that ends a burst.
	burstTimeout = 40 * time.Millisecond
	// longBurstTimeout replaces it after longBurstLength characters, and before a scan's terminator,
	// so that network jitter does not split a scan.
	longBurstTimeout = 150 * time.Millisecond
	longBurstLength  = 8
	// minScanLength is the shortest burst that can be a scan. Fingers overlap on two or three keys.
	minScanLength = 4

	// minScannerInterval separates a scanner, which sends one key at a time, from one write of several keys.
	minScannerInterval = time.Millisecond
	// minKeyboardInterval is below the interval of auto-repeat, and of maxRolloverLength overlapping keys.
	minKeyboardInterval = 15 * time.Millisecond
	maxRolloverLength   = 6
)

// terminatorKeys end a scan or separate its parts: CR, HT, LF, GS, RS and EOT.
var terminatorKeys = []string{"enter", "tab", "ctrl+j", "ctrl+]", "ctrl+^", "ctrl+d"}

// inputEvent is a key, a paste or a scan, with its timing.
type inputEvent struct {
	msg      tea.Msg
	text     string        // empty unless the event can type into a field
	interval time.Duration // since the previous event

	burstLength    int  // characters in the burst up to and including this event
	repeatCount    int  // consecutive events that look like auto-repeat, including this one
	continuesBurst bool // with the previous event
	isTyping       bool // known not to belong to a burst

	// Set on delivery: the field's previous value, and the function that restores it.
	fieldValue string
	rollback   func() tea.Cmd
}

func newInputEvent(msg tea.Msg, interval time.Duration, previous inputEvent) inputEvent {
	event := inputEvent{msg: msg, interval: interval}
	switch msg := msg.(type) {
	case tea.PasteMsg:
		event.text = msg.Content
		event.isTyping = true
	case tea.KeyPressMsg:
		event.text = msg.Text
		event.isTyping = msg.IsRepeat || msg.Code == tea.KeyExtended
	}
	// Auto-repeat starts after a delay, unlike a run of equal digits in a code.
	isAfterDelay := interval >= burstTimeout || previous.repeatCount > 0
	if event.text != "" && event.text == previous.text && interval >= minKeyboardInterval && isAfterDelay {
		event.repeatCount = previous.repeatCount + 1
		event.isTyping = event.isTyping || event.repeatCount > 1
	}
	timeout := previous.getBurstTimeout()
	if event.isTerminator() && previous.burstLength >= minScanLength {
		timeout = longBurstTimeout
	}
	event.continuesBurst = interval < timeout && !event.isTyping && !previous.isTyping
	if event.text != "" && !event.isTyping {
		event.burstLength = 1
		if event.continuesBurst {
			event.burstLength += previous.burstLength
		}
	}
	return event
}

func (e inputEvent) getBurstTimeout() time.Duration {
	if e.burstLength >= longBurstLength {
		return longBurstTimeout
	}
	return burstTimeout
}

func (e inputEvent) isKey(names ...string) bool {
	press, ok := e.msg.(tea.KeyPressMsg)
	return ok && slices.Contains(names, KeyName(press))
}

func (e inputEvent) isTerminator() bool { return e.isKey(terminatorKeys...) }

// burst is consecutive events that have text.
type burst []inputEvent

func (b burst) getText() string {
	var text strings.Builder
	for _, event := range b {
		text.WriteString(event.text)
	}
	return text.String()
}

// findSuffix returns the index of the event at which the last characterCount characters start.
// Trailing spaces do not count.
func (b burst) findSuffix(characterCount int) int {
	index := len(b)
	for index > 0 && strings.TrimSpace(b[index-1].text) == "" {
		index--
	}
	for index > 0 && characterCount > 0 {
		index--
		characterCount -= len([]rune(b[index].text))
	}
	return index
}

// hasScannerTiming reports whether the keys arrived one at a time, and faster than a person types.
func (b burst) hasScannerTiming() bool {
	if len(b) < minScanLength {
		return false
	}
	intervals := make([]time.Duration, 0, len(b))
	for _, event := range b[1:] {
		intervals = append(intervals, event.interval)
	}
	slices.Sort(intervals)
	lowerQuartile := intervals[len(intervals)/4]
	isRollover := len(b) <= maxRolloverLength && lowerQuartile >= minKeyboardInterval
	return lowerQuartile >= minScannerInterval && !isRollover
}

func (b burst) isOneKeyRepeated() bool {
	return !slices.ContainsFunc(b, func(event inputEvent) bool { return event.text != b[0].text })
}

// isFromInputMethod reports whether b has an East Asian wide character, which no scanner's key produces.
func (b burst) isFromInputMethod() bool {
	return strings.ContainsFunc(b.getText(), func(character rune) bool {
		kind := width.LookupRune(character).Kind()
		return kind == width.EastAsianWide || kind == width.EastAsianFullwidth
	})
}

// ScanMsg is one scan. Its keys have changed no field.
type ScanMsg struct {
	Code     string // a pass or a ticket number as it was printed, or any other code as it arrived
	IsTicket bool   // Code has the shape of a pass or of a ticket number
}

func newScanMsg(text string) ScanMsg {
	if pass, _ := station.FindPassSuffix(text); pass != "" {
		return ScanMsg{Code: pass, IsTicket: true}
	}
	text = station.Narrow(text)
	if digits, ok := station.DecodeDigits(text); ok {
		return ScanMsg{Code: digits, IsTicket: len(digits) == station.NumberDigits}
	}
	return ScanMsg{Code: text}
}

// IsLongNumber reports whether text is only digits, under any keyboard layout, and at least a ticket number's length.
func IsLongNumber(text string) bool {
	digits, _ := station.DecodeDigits(station.Narrow(text))
	return len(digits) >= station.NumberDigits
}

var barcodePattern = regexp.MustCompile(`^\d+$|\d{8}|://`)

// isBarcode reports whether text is more likely a code than a sequence of commands.
func isBarcode(text string) bool {
	return !strings.HasPrefix(text, "/") && (IsLongNumber(text) || barcodePattern.MatchString(text))
}

// IsWord reports whether text has only the characters of a name.
func IsWord(text string) bool {
	return !strings.ContainsFunc(text, func(character rune) bool {
		return !unicode.In(character, unicode.Letter, unicode.Mark) && !strings.ContainsRune(" -'’.,", character)
	})
}

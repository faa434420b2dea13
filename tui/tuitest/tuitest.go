// Package tuitest drives a program through a real pseudo-terminal and a
// terminal emulator, so that tests see what a person would.
package tuitest

import (
	"context"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"charm.land/cvt"
	"github.com/creack/pty"
	"github.com/stretchr/testify/require"

	"wicket/tui"
)

// waitTimeout is long because tests share a busy machine. Only a failing test reaches it.
const waitTimeout = 2 * time.Minute

// These separate two writes, so that the program does not read them as one burst, or as the rest of a scan.
const (
	pressInterval = 55 * time.Millisecond
	scanInterval  = 400 * time.Millisecond
)

// longNumberPattern matches input that the program may take for a scan.
var longNumberPattern = regexp.MustCompile(`\d{8}`)

// Terminal is a running program's screen and keyboard.
type Terminal struct {
	// KeyPressCount counts the key presses so far.
	KeyPressCount int

	t           testing.TB
	master, tty *os.File
	frameSignal chan struct{}
	exited      chan struct{}
	err         error
	nextWriteAt time.Time

	mu       sync.Mutex
	emulator *cvt.Emulator
}

// StartCommand runs cmd in a terminal of that size, and kills it when the test ends.
func StartCommand(t testing.TB, cmd *exec.Cmd, width, height int) *Terminal {
	t.Helper()
	term, tty := openTerminal(t, width, height)
	cmd.Env = append(cmd.Environ(), "TERM=xterm-256color")
	cmd.Stdin = tty
	cmd.Stdout = tty
	cmd.Stderr = tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	require.NoError(t, cmd.Start())
	term.watchProgram(cmd.Wait, func() { _ = cmd.Process.Kill() })
	return term
}

// StartModel runs model in this process, in a terminal of that size.
func StartModel(t testing.TB, model tea.Model, width, height int) *Terminal {
	t.Helper()
	term, tty := openTerminal(t, width, height)
	ctx, cancel := context.WithCancel(context.Background())
	term.watchProgram(func() error {
		return tui.RunWithInput(
			ctx, model, tty,
			tea.WithOutput(tty),
			tea.WithEnvironment([]string{"TERM=xterm-256color"}),
		)
	}, cancel)
	return term
}

func openTerminal(t testing.TB, width, height int) (*Terminal, *os.File) {
	master, tty, err := pty.Open()
	require.NoError(t, err)
	term := &Terminal{
		t: t, master: master, tty: tty, emulator: cvt.NewEmulator(width, height),
		frameSignal: make(chan struct{}, 1), exited: make(chan struct{}),
	}
	term.Resize(width, height)
	// The emulator blocks until its answers to the program's queries are read.
	go func() { _, _ = io.Copy(replyWriter{master}, term.emulator) }()
	go func() { _, _ = io.Copy(screenWriter{term}, master) }()
	t.Cleanup(func() {
		_ = tty.Close()
		_ = master.Close()
		if replies, ok := term.emulator.InputPipe().(io.Closer); ok {
			_ = replies.Close()
		}
	})
	return term, tty
}

// replyWriter drops what it cannot deliver, so the emulator never blocks on a program that has gone.
type replyWriter struct{ master *os.File }

func (k replyWriter) Write(data []byte) (int, error) {
	_, _ = k.master.Write(data)
	return len(data), nil
}

type screenWriter struct{ *Terminal }

func (s screenWriter) Write(data []byte) (int, error) {
	s.mu.Lock()
	n, err := s.emulator.Write(data)
	s.mu.Unlock()
	select {
	case s.frameSignal <- struct{}{}:
	default:
	}
	return n, err
}

func (term *Terminal) watchProgram(wait func() error, stop func()) {
	go func() {
		term.err = wait()
		close(term.exited)
	}()
	term.t.Cleanup(func() {
		stop()
		<-term.exited
	})
}

var keySequences = map[string]string{
	// Esc is sent in its unambiguous form, or the next key would join it as Alt.
	"enter": "\r", "esc": "\x1b[27u", "tab": "\t", "shift+tab": "\x1b[Z", "backspace": "\x7f", "space": " ",
	"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", "pgup": "\x1b[5~", "pgdown": "\x1b[6~",
	"home": "\x1b[H", "end": "\x1b[F", "delete": "\x1b[3~",
	"f1": "\x1bOP", "f2": "\x1bOQ", "f3": "\x1bOR", "f4": "\x1bOS", "f5": "\x1b[15~", "f6": "\x1b[17~",
	"f7": "\x1b[18~", "f8": "\x1b[19~", "f9": "\x1b[20~", "f10": "\x1b[21~", "f11": "\x1b[23~", "f12": "\x1b[24~",
}

// Press presses keys by name, such as "enter", "f3" or "ctrl+c". Anything else is typed as text.
// The keys arrive in one write, as from a script.
func (term *Terminal) Press(keys ...string) *Terminal {
	term.t.Helper()
	var input strings.Builder
	for _, key := range keys {
		sequence, named := keySequences[key]
		if letter, ok := strings.CutPrefix(key, "ctrl+"); ok {
			sequence = string(letter[0] & 0x1f)
			named = true
		}
		if named {
			term.KeyPressCount++
		} else {
			sequence = key
			term.KeyPressCount += utf8.RuneCountInString(key)
		}
		input.WriteString(sequence)
	}
	pause := pressInterval
	if longNumberPattern.MatchString(input.String()) {
		pause = scanInterval
	}
	term.write(input.String(), pause)
	return term
}

// Scan sends code as a barcode scanner does, with a pause on either side. Include any terminator in code.
// It uses one write, because a loaded machine cannot keep a scanner's pace. The input reader's own tests cover that.
func (term *Terminal) Scan(code string) *Terminal {
	term.t.Helper()
	time.Sleep(scanInterval)
	term.write(code, scanInterval)
	return term
}

// write sends input once the previous write's pause has passed, and starts a new pause.
func (term *Terminal) write(input string, pause time.Duration) {
	term.t.Helper()
	time.Sleep(time.Until(term.nextWriteAt))
	_, err := term.master.WriteString(input)
	require.NoError(term.t, err)
	term.nextWriteAt = time.Now().Add(pause)
}

// Resize changes the terminal's size. Only a program from StartCommand is notified.
func (term *Terminal) Resize(width, height int) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.emulator.Resize(width, height)
	require.NoError(term.t, pty.Setsize(term.master, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
}

// Disconnect takes the terminal away, as a dropped connection does.
func (term *Terminal) Disconnect() *Terminal {
	_ = term.master.Close()
	// The close takes effect only once the read in progress has ended.
	_, _ = term.tty.WriteString(" ")
	return term
}

// Screen returns the text that the terminal shows now.
func (term *Terminal) Screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.String()
}

// CursorPosition returns the real cursor's cell, counted from zero.
func (term *Terminal) CursorPosition() (x, y int) {
	term.mu.Lock()
	defer term.mu.Unlock()
	position := term.emulator.CursorPosition()
	return position.X, position.Y
}

// WaitForText waits until the screen shows all the texts at once. Any run of spaces matches any other.
func (term *Terminal) WaitForText(texts ...string) *Terminal {
	term.t.Helper()
	return term.WaitUntil(strings.Join(texts, " | "), func(screen string) bool {
		screen = collapseSpaces(screen)
		for _, text := range texts {
			if !strings.Contains(screen, collapseSpaces(text)) {
				return false
			}
		}
		return true
	})
}

// WaitForTextGone waits until the screen no longer shows text.
func (term *Terminal) WaitForTextGone(text string) *Terminal {
	term.t.Helper()
	return term.WaitUntil(
		"no "+text,
		func(screen string) bool { return !strings.Contains(collapseSpaces(screen), collapseSpaces(text)) },
	)
}

func collapseSpaces(text string) string { return strings.Join(strings.Fields(text), " ") }

// WaitUntil waits for a frame that satisfies ok, and fails the test with the screen if none comes.
func (term *Terminal) WaitUntil(description string, ok func(screen string) bool) *Terminal {
	term.t.Helper()
	timeout := time.NewTimer(waitTimeout)
	defer timeout.Stop()
	for !ok(term.Screen()) {
		select {
		case <-term.frameSignal:
		case <-timeout.C:
			require.FailNowf(term.t, "timeout while waiting for "+description, "the screen shows:\n%s", term.Screen())
		}
	}
	return term
}

// WaitForExit waits for the program to end, and returns its error.
func (term *Terminal) WaitForExit() error {
	term.t.Helper()
	select {
	case <-term.exited:
	case <-time.After(waitTimeout):
		require.FailNowf(
			term.t,
			"timeout while waiting for the program to exit",
			"the screen shows:\n%s",
			term.Screen(),
		)
	}
	return term.err
}

package tui

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"sync/atomic"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/term"
)

// Run shows model until it quits, ctx ends or the terminal is lost. None of
// these is an error, so that the caller goes on to clean up.
func Run(ctx context.Context, model tea.Model) error { return RunWithInput(ctx, model, os.Stdin) }

// RunWithInput is Run with the keys read from input, if that is a terminal.
func RunWithInput(ctx context.Context, model tea.Model, input *os.File, options ...tea.ProgramOption) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	options = append(options, tea.WithContext(ctx), tea.WithFPS(framesPerSecond))
	// On Windows, Bubble Tea reads console events, and not the file.
	if runtime.GOOS != "windows" && term.IsTerminal(int(input.Fd())) {
		counted := &countedInput{File: input}
		if root, ok := model.(interface{ getInputReader() *InputReader }); ok {
			root.getInputReader().readCount = &counted.readCount
		}
		options = append(options, tea.WithInput(counted))
	}
	_, err := tea.NewProgram(model, options...).Run()
	if ctx.Err() != nil || errors.Is(err, tea.ErrInterrupted) || errors.Is(err, syscall.EIO) {
		return nil
	}
	return err
}

func (r *Renderer) getInputReader() *InputReader { return &r.Input }

// countedInput counts the reads of a terminal, so that an InputReader knows which keys arrived together.
type countedInput struct {
	*os.File
	readCount atomic.Int64
}

func (c *countedInput) Read(buffer []byte) (int, error) {
	count, err := c.File.Read(buffer)
	c.readCount.Add(1)
	return count, err
}

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"wicket/station"
)

// readPIN reads a PIN from standard input. It is never an argument, which other users could see.
func (c *cli) readPIN(cmd *cobra.Command) (string, error) {
	if isTerminal(os.Stdin) {
		return c.promptPIN(cmd)
	}
	scanner := bufio.NewScanner(cmd.InOrStdin())
	if !scanner.Scan() {
		return "", station.Errorf(station.CodeInvalid,
			"no PIN was given; send it on standard input, or run this at a terminal")
	}
	return scanner.Text(), nil
}

// promptPIN prompts twice, without echo.
func (c *cli) promptPIN(cmd *cobra.Command) (string, error) {
	// In raw mode Ctrl+C ends the read instead of sending a signal, so the terminal is always restored.
	fd := int(os.Stdin.Fd())
	previousState, err := term.MakeRaw(fd)
	if err != nil {
		return "", fmt.Errorf("set the terminal to raw mode: %w", err)
	}
	defer func() { _ = term.Restore(fd, previousState) }()

	terminal := term.NewTerminal(readWriter{cmd.InOrStdin(), cmd.ErrOrStderr()}, "")
	var pins [2]string
	for i, prompt := range []string{c.language.T("PIN"), c.language.T("PIN again")} {
		pins[i], err = terminal.ReadPassword(prompt + ": ")
		if err != nil {
			return "", station.Errorf(station.CodeInvalid, "nothing changed")
		}
	}
	return pins[0], station.CheckPINsMatch(pins[0], pins[1])
}

type readWriter struct {
	io.Reader
	io.Writer
}

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"wicket/station"
	"wicket/tui/tabular"
)

// addJSONFlag adds --json, which isJSONRequested reads, and returns command.
func addJSONFlag(command *cobra.Command) *cobra.Command {
	command.Flags().Bool("json", false, "print JSON")
	return command
}

func isJSONRequested(cmd *cobra.Command) bool { return getBoolFlag(cmd, "json") }

func newJSONEncoder(writer io.Writer) *json.Encoder {
	encoder := json.NewEncoder(writer)
	encoder.SetEscapeHTML(false)
	return encoder
}

func printJSON(cmd *cobra.Command, value any) error {
	return station.WrapError("write JSON", newJSONEncoder(cmd.OutOrStdout()).Encode(value))
}

func printTable(cmd *cobra.Command, rows [][]string) error {
	return tabular.WriteAligned(cmd.OutOrStdout(), rows)
}

// printResult prints value as JSON with --json, and otherwise rows as a table.
func printResult(cmd *cobra.Command, value any, rows [][]string) error {
	if isJSONRequested(cmd) {
		return printJSON(cmd, value)
	}
	return printTable(cmd, rows)
}

// printCheckResult is printResult for a command that exits with status 1 unless its check has passed.
func printCheckResult(cmd *cobra.Command, value any, rows [][]string, hasPassed bool) error {
	if err := printResult(cmd, value, rows); err != nil {
		return err
	}
	if !hasPassed {
		return errReported
	}
	return nil
}

// printLine writes text to standard output, with its control characters replaced.
func printLine(cmd *cobra.Command, text string) {
	fmt.Fprintln(cmd.OutOrStdout(), station.ReplaceControls(text))
}

// printMessage writes a message to standard error, so that standard output has only results.
func printMessage(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), station.ReplaceControls(fmt.Sprintf(format, args...)))
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func requireTerminal() error {
	if !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
		return station.Errorf(station.CodeInvalid,
			"this screen needs a terminal; `wicket --help` lists the commands for scripts")
	}
	return nil
}

// nilToEmpty makes a nil slice encode as [] instead of null.
func nilToEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

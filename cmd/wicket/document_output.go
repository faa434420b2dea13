package main

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/tui/tabular"
)

// documentLoader returns the document that a command prints.
type documentLoader func(cmd *cobra.Command, application *app.App, args []string) (tabular.Document, error)

// addOutputFlags adds the flags that writeOutput reads, and returns command.
func addOutputFlags(command *cobra.Command) *cobra.Command {
	addJSONFlag(command)
	command.Flags().String("format", "", "table, json, csv or xlsx (default from the file's name, else table)")
	command.Flags().StringP("output", "o", "", "write to this new file")
	command.MarkFlagsMutuallyExclusive("json", "format")
	return command
}

// newDocumentCommand returns a command that writes the result of load in any tabular.Format.
func (c *cli) newDocumentCommand(
	use, short string, validateArgs cobra.PositionalArgs, load documentLoader,
) *cobra.Command {
	return addOutputFlags(&cobra.Command{
		Use:   use,
		Short: short,
		Args:  validateArgs,
		RunE: c.withApp(func(cmd *cobra.Command, application *app.App, args []string) error {
			return c.writeOutput(cmd, func(writer io.Writer, format tabular.Format) error {
				document, err := load(cmd, application, args)
				if err != nil {
					return err
				}
				return tabular.NewFormatter(application.Client.Catalog(), c.language).Write(writer, format, document)
			})
		}),
	})
}

// writeOutput calls write with the destination and the format that the flags select.
func (c *cli) writeOutput(cmd *cobra.Command, write func(io.Writer, tabular.Format) error) error {
	path := getStringFlag(cmd, "output")
	format, err := selectFormat(cmd, path)
	if err != nil {
		return err
	}
	if path == "" {
		if format == tabular.FormatXLSX && isTerminal(os.Stdout) {
			return station.Errorf(station.CodeInvalid, "a workbook cannot be shown here; name a file with --output")
		}
		return write(cmd.OutOrStdout(), format)
	}
	if err := tabular.CreateFile(path, func(file io.Writer) error { return write(file, format) }); err != nil {
		return err
	}
	printMessage(cmd, "%s", c.language.T("Wrote %s.", path))
	return nil
}

// extensionToFormat converts a file extension to the name of its format.
var extensionToFormat = strings.NewReplacer(".txt", "table", ".jsonl", "json", ".", "")

// selectFormat returns the format of --json or --format, or else that of the extension of outputPath.
func selectFormat(cmd *cobra.Command, outputPath string) (tabular.Format, error) {
	if isJSONRequested(cmd) {
		return tabular.FormatJSON, nil
	}
	impliedName := extensionToFormat.Replace(strings.ToLower(filepath.Ext(outputPath)))
	return tabular.ParseFormat(cmp.Or(getStringFlag(cmd, "format"), impliedName, string(tabular.FormatTable)))
}

package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
)

// runFunc is the type of cobra.Command.RunE.
type runFunc = func(cmd *cobra.Command, args []string) error

// appHandler is the body of a command that needs the data directory open.
type appHandler func(cmd *cobra.Command, application *app.App, args []string) error

// longTimeoutOptions is for commands that no buyer waits for.
var longTimeoutOptions = app.Options{LongProbeTimeout: true}

// withApp adapts handler to cobra. It opens the data directory with longTimeoutOptions.
func (c *cli) withApp(handler appHandler) runFunc {
	return c.withAppOptions(longTimeoutOptions, handler)
}

func (c *cli) withAppOptions(options app.Options, handler appHandler) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		return runWithApp(c.dataDir, options, func(application *app.App) error {
			return handler(cmd, application, args)
		})
	}
}

// runWithApp opens dataDir, calls fn and closes it again.
func runWithApp(dataDir string, options app.Options, fn func(*app.App) error) error {
	application, err := app.Open(dataDir, options)
	if err != nil {
		return err
	}
	if err := fn(application); err != nil {
		_ = application.Close() // The error of fn is the more useful one, and must stay translatable.
		return err
	}
	return application.Close()
}

package main

import (
	"context"
	"errors"
	"runtime/debug"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/auth"
	"wicket/tui/printer"
	"wicket/tui/setup"
	"wicket/tui/window"
)

// windowGCPercent trades CPU time for memory, because a window is idle nearly all the time.
const windowGCPercent = 30

// runWindow implements `wicket` without a subcommand.
func (c *cli) runWindow(cmd *cobra.Command, _ []string) error {
	if err := requireTerminal(); err != nil {
		return err
	}
	err := c.setUpAndOpenWindow(cmd.Context())
	if errors.Is(err, setup.ErrCancelled) {
		printMessage(cmd, "%s", c.language.T("Run `wicket` again to go on with the set-up."))
		return nil
	}
	return err
}

// setUpAndOpenWindow runs only the setup steps that the data directory still needs, so an interrupted setup resumes.
func (c *cli) setUpAndOpenWindow(ctx context.Context) error {
	wizard := setup.Wizard{Language: c.language}
	for !app.IsInitialized(c.dataDir) {
		choice, err := wizard.PromptChoice(ctx)
		if err == nil {
			if choice == setup.ChoiceDemo {
				return c.runWindowDemo(ctx)
			}
			err = c.initDataDir(ctx, wizard, choice)
		}
		if err != nil && !errors.Is(err, setup.ErrBack) {
			return err
		}
	}
	if err := c.joinAsWindow(ctx, wizard); err != nil {
		return err
	}
	options := app.Options{Log: app.NewWindowLogger(c.dataDir)}
	return runWithApp(c.dataDir, options, func(application *app.App) error {
		if terminal := application.Settings.Terminal; terminal.Kind != station.TerminalWindow {
			return station.Errorf(station.CodeInvalid, "%s did not join as a window; "+
				"use `wicket serve` or `wicket board` here, or another data directory with --dir", terminal.Name)
		}
		if err := addFirstOperator(ctx, wizard, application); err != nil {
			return err
		}
		return c.runWindowScreen(ctx, application, func(*window.Config) error { return nil })
	})
}

// runWindowScreen runs the window until the clerk quits. It calls configure first, which may sign an operator in.
func (c *cli) runWindowScreen(ctx context.Context, application *app.App, configure func(*window.Config) error) error {
	debug.SetGCPercent(windowGCPercent)
	sales, err := application.StartSales()
	if err != nil {
		return err
	}
	spooler := printer.NewSpooler(application.Dir, c.language)
	defer spooler.Close()
	config := window.Config{
		Sales:         sales,
		Admin:         application.Admin,
		Authenticator: auth.New(application.Client, application.Dir),
		Printer:       spooler,
		Language:      c.language,
	}
	if err := configure(&config); err != nil {
		return err
	}
	logger := application.Client.Log
	logger.Info("window opened", "version", formatVersion(), "terminal", sales.Terminal.Name, "mode", sales.Mode())
	defer logger.Info("window closed")
	return window.Run(ctx, config)
}

package main

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/i18n"
	"wicket/tui/display"
)

// The range of --seconds.
const (
	minFrameSeconds = 1
	maxFrameSeconds = 600
)

type displayFlags struct {
	station       string
	languageNames []string
	frameSeconds  int
}

func (c *cli) newDisplayCommand() *cobra.Command {
	var flags displayFlags
	command := &cobra.Command{
		Use:     "display",
		Short:   "Show the next departures in the waiting room",
		Example: "  wicket display\n  wicket display --station EAST --languages en",
		Args:    cobra.NoArgs,
		RunE: c.withAppOptions(app.Options{}, func(cmd *cobra.Command, application *app.App, _ []string) error {
			return c.runDisplay(cmd.Context(), application, flags)
		}),
	}
	command.Flags().StringVar(&flags.station, "station", "",
		"the stop, by its ID, code or name (default this terminal's station)")
	command.Flags().StringSliceVar(&flags.languageNames, "languages", nil,
		"the languages to show in turn (default en,zh, starting with --lang)")
	command.Flags().IntVar(&flags.frameSeconds, "seconds", int(display.DefaultFrameInterval.Seconds()),
		"how long a page stays in one language")
	return command
}

func (c *cli) runDisplay(ctx context.Context, application *app.App, flags displayFlags) error {
	config := c.newDisplayConfig(application)
	if err := flags.applyTo(&config); err != nil {
		return err
	}
	if err := requireTerminal(); err != nil {
		return err
	}
	_ = application.RegisterOfficePeer(ctx) // Without the ledger, the key of an earlier start serves.
	return display.Run(ctx, config)
}

// newDisplayConfig returns the defaults: the terminal's station, and both languages, starting with the program's.
func (c *cli) newDisplayConfig(application *app.App) display.Config {
	languages := []i18n.Language{i18n.English, i18n.Chinese}
	if c.language == i18n.Chinese {
		slices.Reverse(languages)
	}
	return display.Config{
		Queries:       application.Queries,
		Station:       application.Settings.Terminal.Station,
		Languages:     languages,
		FrameInterval: display.DefaultFrameInterval,
	}
}

func (f displayFlags) applyTo(config *display.Config) error {
	if f.frameSeconds < minFrameSeconds || f.frameSeconds > maxFrameSeconds {
		return station.Errorf(station.CodeInvalid,
			"--seconds is from %d to %d, not %d", minFrameSeconds, maxFrameSeconds, f.frameSeconds)
	}
	config.FrameInterval = time.Duration(f.frameSeconds) * time.Second
	if len(f.languageNames) > 0 {
		config.Languages = nil
	}
	for _, name := range f.languageNames {
		language, err := i18n.Parse(name)
		if err != nil {
			return err
		}
		config.Languages = append(config.Languages, language)
	}
	snapshot := config.Queries.Catalog()
	if f.station != "" {
		config.Station = snapshot.ResolveStop(f.station)
	}
	if config.Station == "" {
		return station.Errorf(station.CodeInvalid,
			"this data directory stands at no station; name a stop with --station")
	}
	return snapshot.CheckStop(config.Station)
}

package main

import (
	"context"

	"wicket/station/catalog"
	"wicket/tui/printer"
	"wicket/tui/setup"
)

// ensurePrinter prompts for the printer and saves it, unless the data directory has that choice already.
func (c *cli) ensurePrinter(ctx context.Context, wizard setup.Wizard, snapshot *catalog.Catalog) error {
	if printer.HasSettings(c.dataDir) {
		return nil
	}
	defaults := printer.DefaultSettings()
	defaults.Charset = printer.ChooseCharset(snapshot)
	settings, err := wizard.PromptPrinter(ctx, defaults, func(ctx context.Context, settings printer.Settings) error {
		return settings.Print(
			ctx,
			printer.Job{Documents: []printer.Document{settings.TestPage(snapshot, c.language)}},
		).Err
	})
	if err != nil {
		return err
	}
	return settings.Save(c.dataDir)
}

package doctor

import (
	"context"
	"fmt"

	"wicket/station"
	"wicket/tui/printer"
)

func (c *checker) checkPrinter(ctx context.Context) {
	settings, err := printer.LoadSettings(c.dataDir)
	if err != nil {
		c.addUserError("printer", err)
		return
	}
	result := settings.Print(ctx, printer.Job{}) // An empty job only reads the printer's status.
	switch {
	case settings.Kind == printer.KindNone && c.settings.Terminal.Kind == station.TerminalWindow:
		c.addWarning("printer", "none, so tickets are only shown on the screen", "choose one with `wicket printer set`")
	case settings.Kind == printer.KindNone:
		c.addOK("printer", "none")
	case result.Err != nil:
		c.addUserError("printer", result.Err)
	case result.PaperLow:
		c.addWarning("printer", "low on paper", "put a new roll in")
	default:
		c.addOK("printer", fmt.Sprintf("%s %s reports no fault", settings.Kind, settings.Target))
	}
}

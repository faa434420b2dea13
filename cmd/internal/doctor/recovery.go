package doctor

import (
	"context"
	"strings"

	"wicket/station"
	"wicket/station/client"
	"wicket/store/ledger"
)

// addRecoveryError names the terminals that the recovery of epoch waits for.
func (c *checker) addRecoveryError(ctx context.Context, store *ledger.Ledger, epoch station.Epoch) {
	awaited, err := client.ListAwaitedTerminals(ctx, store, epoch)
	if err != nil || len(awaited) == 0 {
		c.addError("ledger", "recovering from a restore", "keep a terminal running; the recovery then ends by itself")
		return
	}
	names := make([]string, len(awaited))
	for i, terminal := range awaited {
		names[i] = terminal.Name
	}
	c.addError("ledger", "recovering from a restore, and waiting for "+strings.Join(names, ", "),
		"start each, run `wicket sync` in its data directory, or retire it with `wicket terminal retire`")
}

package doctor

import (
	"context"
	"fmt"
	"strings"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/query"
)

func (c *checker) checkTerminal(ctx context.Context) {
	application, err := app.Open(c.dataDir, c.options)
	if err != nil {
		if c.report.OK() { // Otherwise an earlier check has reported the cause.
			c.addUserError("terminal", err)
		}
		return
	}
	defer application.Close()
	if len(application.Client.Catalog().Timetable.Stops) == 0 {
		c.addWarning("timetable", "there is none yet", "run `wicket import`")
	}
	terminal, err := application.GetTerminal()
	if err != nil {
		c.addWarning("terminal", "this data directory has not joined the group", "run `wicket join` to sell from it")
		return
	}
	c.checkOperators(application.Client.Catalog(), terminal.Kind)
	if err := c.checkJournal(ctx, application, terminal); err != nil {
		c.addError("journal", describeReadError(err), remedyRestore)
	}
}

func (c *checker) checkOperators(groupCatalog *catalog.Catalog, kind station.TerminalKind) {
	enabledByRole := map[station.Role]int{}
	for _, operator := range groupCatalog.Operators {
		if !operator.Disabled {
			enabledByRole[operator.Role]++
		}
	}
	supervisorCount := enabledByRole[station.RoleSupervisor]
	if supervisorCount == 0 && (kind == station.TerminalWindow || kind == station.TerminalOffice) {
		c.addWarning("operators", "there is no supervisor to approve exceptions", "add one with `wicket operator add`")
		return
	}
	c.addOK("operators", fmt.Sprintf("clerks: %d, supervisors: %d", enabledByRole[station.RoleClerk], supervisorCount))
}

// checkJournal returns an error only if the journal cannot be read.
func (c *checker) checkJournal(ctx context.Context, application *app.App, terminal station.Terminal) error {
	status, err := application.Journal.GetStatus(ctx)
	if err != nil {
		return err
	}
	unsyncedCount, err := application.Journal.CountUnsynced(ctx)
	if err != nil {
		return err
	}
	groupCatalog := application.Client.Catalog()
	switch {
	case status.IsCopy || groupCatalog.Terminal(terminal.ID).Retired:
		c.addError("terminal", terminal.Name+" is retired, or its journal is a copy",
			"run `wicket join` under a new name")
		return nil
	case unsyncedCount > 0:
		c.addWarning("terminal", fmt.Sprintf("%d entries are only on this disk", unsyncedCount), remedySync)
	default:
		c.addOK("terminal", terminal.Name+" has nothing unsynced")
	}
	if application.Client.IsStandalone() || !terminal.Kind.Sells() {
		return nil
	}
	resources, err := application.Journal.GetReservedResources(ctx)
	if err != nil {
		return err
	}
	c.checkBlock(len(resources.Numbers), groupCatalog.Rules.BlockSize)
	if terminal.Kind.SellsOffline() {
		readiness := application.Queries.CheckReadiness(
			ctx,
			terminal,
			query.NewLocalStatus(terminal, resources).SeatCounts,
		)
		c.checkAllotment(readiness, groupCatalog.Rules.AllotPercent)
		c.checkPeers(readiness.Unreachable)
	}
	return nil
}

// checkBlock checks the count of ticket numbers that the terminal has reserved for offline sales.
func (c *checker) checkBlock(numberCount, blockSize int) {
	switch {
	case numberCount == 0:
		c.addError("block", "no numbers are left for an outage", remedySync)
	case numberCount < blockSize/2:
		detail := fmt.Sprintf("%d of %d numbers are left for an outage", numberCount, blockSize)
		c.addWarning("block", detail, remedySync)
	default:
		c.addOK("block", fmt.Sprintf("%d numbers for an outage", numberCount))
	}
}

// checkAllotment checks the seats that the terminal and its peers have for offline sales.
func (c *checker) checkAllotment(readiness query.Readiness, allotPercent int) {
	switch {
	case allotPercent == 0:
		c.addWarning("allotment", "allot_percent is 0, so no reserved seat can be sold in an outage",
			"run `wicket rules set allot_percent 80`")
	case readiness.CountSeats() == 0:
		c.addWarning(
			"allotment",
			"no seats for an outage",
			"start a window or a kiosk of this station while the ledger is reachable",
		)
	default:
		c.addOK("allotment", fmt.Sprintf("%d seats for an outage: %d today, %d tomorrow, %d later",
			readiness.CountSeats(), readiness.SeatsToday, readiness.SeatsTomorrow, readiness.SeatsLater))
	}
}

// checkPeers reports the running terminals of the station that this one cannot call.
func (c *checker) checkPeers(unreachable []string) {
	if len(unreachable) == 0 {
		c.addOK("peers", "every running terminal of this station is reachable")
		return
	}
	c.addWarning(
		"peers",
		"cannot reach "+strings.Join(unreachable, ", ")+", so their seats cannot be sold here offline",
		"check the station's network, and let Wicket accept connections in each terminal's firewall",
	)
}

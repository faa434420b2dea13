package board

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/query"
	"wicket/tui"
	"wicket/tui/tabular"
)

func (b *Board) newTerminalList() screen {
	return &list[query.TerminalStatus]{
		board:           b,
		pollInterval:    mediumPollInterval,
		emptyText:       i18n.Key("No terminal has joined yet."),
		fetch:           b.fetchTerminals,
		buildItemKeyMap: b.buildTerminalKeyMap,
	}
}

func (b *Board) fetchTerminals(ctx context.Context, _ listQuery) (tabular.Document, []query.TerminalStatus, error) {
	isRecovering, awaitedTerminals, err := b.admin.Queries.GetRecoveryStatus(ctx)
	if err != nil {
		return tabular.Document{}, nil, err
	}
	terminals, err := b.admin.Queries.ListTerminals(ctx)
	if err != nil {
		return tabular.Document{}, nil, err
	}
	document := tabular.NewListDocument(tabular.Table{
		Title: i18n.Key("Terminals"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("name", i18n.Key("Terminal")),
			tabular.OptionalColumn("station", i18n.Key("Station")),
			tabular.OptionalColumn("kind", i18n.Key("Channel")),
			tabular.RequiredColumn("state", i18n.Key("State")),
			tabular.RequiredColumn("heard", i18n.Key("Last heard")),
			tabular.RequiredColumn("unsynced", i18n.Key("Unsynced")),
			tabular.RequiredColumn("seats", i18n.Key("Seats")),
			tabular.OptionalColumn("numbers", i18n.Key("Numbers")),
		},
		Rows: tabular.MapRows(terminals, func(terminal query.TerminalStatus) tabular.Row {
			return b.buildTerminalRow(terminal, slices.Contains(awaitedTerminals, terminal.Terminal))
		}),
	})
	if b.admin.Queries.IsStandalone() {
		return document, terminals, nil
	}
	if isRecovering {
		document.Fields = []tabular.Field{{
			Column: tabular.RequiredColumn("ledger", i18n.Key("Ledger")),
			Value:  b.T("restored; waiting for terminals to replay"),
		}}
	}
	for _, readiness := range b.admin.Queries.ListReadiness(ctx, terminals) {
		document.Fields = append(document.Fields, b.buildReadinessField(readiness))
	}
	return document, terminals, nil
}

// buildReadinessField says what one station could sell if the servers failed now.
func (b *Board) buildReadinessField(readiness query.Readiness) tabular.Field {
	text := b.T("offline: %d seats today, %d tomorrow, %d later",
		readiness.SeatsToday, readiness.SeatsTomorrow, readiness.SeatsLater)
	var value any = text
	switch {
	case len(readiness.Unreachable) > 0:
		value = alertCell(b.T("peers cannot reach %s; %s", strings.Join(readiness.Unreachable, ", "), text))
	case len(readiness.StandbyHolders) > 0:
		value = b.T("start %s; %s", strings.Join(readiness.StandbyHolders, ", "), text)
	case readiness.CountSeats() == 0:
		value = alertCell(text)
	}
	column := tabular.RequiredColumn("station_"+string(readiness.Station), b.catalog().StopName(readiness.Station))
	return tabular.Field{Column: column, Value: value}
}

// buildTerminalRow returns the row of terminal. If needsReplay is set, a recovery is waiting for its journal.
func (b *Board) buildTerminalRow(terminal query.TerminalStatus, needsReplay bool) tabular.Row {
	stateCell := b.formatTerminalState(terminal)
	if needsReplay {
		stateCell = alertCell(b.T("has not replayed"))
	}
	var lastHeartbeatTime time.Time
	if !terminal.Heartbeat.ReceivedAt.IsZero() {
		lastHeartbeatTime = b.admin.Now().Add(-terminal.Heartbeat.Age) // by the clock in the header, not the ledger's
	}
	return tabular.Row{
		terminal.Name,
		b.catalog().StopName(terminal.Station),
		tabular.TranslatedCell(terminal.Kind),
		stateCell,
		lastHeartbeatTime,
		terminal.Heartbeat.Unsynced,
		terminal.SeatCount(),
		len(terminal.Numbers),
	}
}

// formatTerminalState returns the cell of the state column.
func (b *Board) formatTerminalState(terminal query.TerminalStatus) any {
	switch state := terminal.State(); {
	case state == query.TerminalState(station.ModeNoRedis):
		return alertCell(b.T("no Redis"))
	case terminal.Heartbeat.IsAlive():
		return tabular.TranslatedCell(state)
	case terminal.SeatCount() > 0 && state == query.TerminalStopped:
		return b.T("off, standby seats")
	case terminal.SeatCount() > 0:
		return alertCell(b.T("silent, seats stranded"))
	case state == query.TerminalUnresponsive:
		return alertCell(b.T("silent"))
	default:
		return b.T("not running")
	}
}

func (b *Board) buildTerminalKeyMap(terminal query.TerminalStatus) tui.KeyMap {
	if terminal.Heartbeat.IsAlive() {
		return nil
	}
	return tui.KeyMap{
		tui.Bind("reclaim seats", func() tea.Cmd { return b.confirmReclaim(terminal) }, "r").
			EnabledIf(terminal.SeatCount() > 0),
		tui.Bind("retire", func() tea.Cmd { return b.confirmRetirement(terminal) }, "x"),
	}
}

func (b *Board) confirmReclaim(terminal query.TerminalStatus) tea.Cmd {
	submit := b.newSubmitFunc(func(ctx context.Context, actor station.Actor, _ []string) error {
		return b.admin.ReclaimSeats(ctx, actor, terminal.Name)
	})
	return b.openConfirmation(b.T("Reclaim the seats of %s", terminal.Name), submit, b.formatSeatWarnings(terminal)...)
}

func (b *Board) confirmRetirement(terminal query.TerminalStatus) tea.Cmd {
	submit := b.newSubmitFunc(func(ctx context.Context, actor station.Actor, _ []string) error {
		return b.admin.RetireTerminal(ctx, actor, terminal.Name)
	})
	numberWarning := b.T("Its %d numbers are skipped for good. Sales that it never uploads are lost from the books.",
		len(terminal.Numbers))
	warnings := append(b.formatSeatWarnings(terminal), numberWarning)
	return b.openConfirmation(b.T("Retire %s", terminal.Name), submit, warnings...)
}

// formatSeatWarnings returns the warning about reclaiming the seats of terminal, or nil if it has none.
func (b *Board) formatSeatWarnings(terminal query.TerminalStatus) []string {
	if terminal.SeatCount() == 0 {
		return nil
	}
	return []string{b.T("Its %d seats go back on sale. "+
		"Any that it has sold may be sold twice, and become conflicts when it syncs.", terminal.SeatCount())}
}

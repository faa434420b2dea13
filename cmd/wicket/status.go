package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/query"
)

// The values of statusView.Ledger.
const (
	ledgerOK          = "ok"
	ledgerRecovering  = "recovering"
	ledgerUnreachable = "unreachable"
)

// statusView is the output of `wicket status --json`.
type statusView struct {
	Ledger    string         `json:"ledger"`
	Terminals []terminalView `json:"terminals"`
	Warning   string         `json:"warning,omitempty"`

	recoveryWarning error
}

type terminalView struct {
	Name          string                `json:"name"`
	Kind          station.TerminalKind  `json:"kind"`
	Station       station.StopID        `json:"station"`
	State         query.TerminalState   `json:"state"`
	LastSeen      *time.Time            `json:"last_seen"`
	UnsyncedCount int                   `json:"unsynced"`
	NumberCount   int                   `json:"offline_numbers"`
	Block         []station.NumberRange `json:"block"`
	SeatCount     int                   `json:"offline_seats"`
	IsAwaited     bool                  `json:"awaited,omitempty"`
}

func (c *cli) newStatusCommand() *cobra.Command {
	return addJSONFlag(&cobra.Command{
		Use:   "status",
		Short: "Show every terminal: last seen, unsynced, block and seats",
		Args:  cobra.NoArgs,
		RunE:  c.withApp(c.printStatus),
	})
}

func (c *cli) printStatus(cmd *cobra.Command, application *app.App, _ []string) error {
	view, err := loadGroupStatus(cmd.Context(), application)
	if errors.Is(err, station.ErrUnreachable) {
		printMessage(cmd, "The ledger is unreachable, so this is only what this data directory knows.")
		view, err = loadLocalStatus(cmd.Context(), application)
	}
	if err != nil {
		return err
	}
	if view.Ledger == ledgerRecovering {
		printMessage(cmd, "%s", c.language.FormatErrorSentence(view.recoveryWarning))
	}
	if warning := application.Client.CheckClock(); warning != nil {
		view.Warning = warning.Error()
		printMessage(cmd, "%s", c.language.FormatErrorSentence(warning))
	}
	rows := [][]string{{"Terminal", "Kind", "Station", "State", "Last seen", "Unsynced", "Seats", "Block"}}
	for _, terminal := range view.Terminals {
		rows = append(rows, terminal.buildRow(application.Client.Catalog()))
	}
	return printResult(cmd, view, rows)
}

func loadGroupStatus(ctx context.Context, application *app.App) (statusView, error) {
	isRecovering, awaited, err := application.Client.GetRecoveryStatus(ctx)
	if err != nil {
		return statusView{}, err
	}
	statuses, err := application.Queries.ListTerminals(ctx)
	if err != nil {
		return statusView{}, err
	}
	view := statusView{Ledger: ledgerOK, Terminals: []terminalView{}}
	if isRecovering {
		view.Ledger = ledgerRecovering
		view.recoveryWarning = station.NewRecoveringError(awaited...)
		view.Warning = view.recoveryWarning.Error()
	}
	for _, status := range statuses {
		terminal := newTerminalView(application.Client.Catalog(), status)
		terminal.IsAwaited = slices.ContainsFunc(awaited, func(t station.Terminal) bool { return t.ID == status.ID })
		view.Terminals = append(view.Terminals, terminal)
	}
	return view, nil
}

// loadLocalStatus returns the status of this terminal alone, from its journal.
func loadLocalStatus(ctx context.Context, application *app.App) (statusView, error) {
	view := statusView{Ledger: ledgerUnreachable, Terminals: []terminalView{}}
	if application.Settings.Terminal.ID == 0 {
		return view, nil
	}
	reserved, err := application.Journal.GetReservedResources(ctx)
	if err != nil {
		return statusView{}, err
	}
	unsyncedCount, err := application.Journal.CountUnsynced(ctx)
	if err != nil {
		return statusView{}, err
	}
	terminal := newTerminalView(
		application.Client.Catalog(),
		query.NewLocalStatus(application.Settings.Terminal, reserved),
	)
	terminal.State = query.TerminalState(station.ModeOffline)
	terminal.UnsyncedCount = unsyncedCount
	view.Terminals = append(view.Terminals, terminal)
	return view, nil
}

func newTerminalView(snapshot *catalog.Catalog, status query.TerminalStatus) terminalView {
	view := terminalView{
		Name:          status.Name,
		Kind:          status.Kind,
		Station:       status.Station,
		State:         status.State(),
		UnsyncedCount: status.Heartbeat.Unsynced,
		NumberCount:   len(status.Numbers),
		Block:         nilToEmpty(station.MergeRanges(status.Numbers)),
		SeatCount:     status.SeatCount(),
	}
	if receivedAt := status.Heartbeat.ReceivedAt; !receivedAt.IsZero() {
		view.LastSeen = new(receivedAt.In(snapshot.Zone))
	}
	return view
}

func (v terminalView) buildRow(snapshot *catalog.Catalog) []string {
	state := string(v.State)
	if v.IsAwaited {
		state += ", awaited"
	}
	lastSeen := "-"
	if v.LastSeen != nil {
		lastSeen = snapshot.FormatTime(*v.LastSeen)
	}
	block := "-"
	if v.NumberCount > 0 {
		block = fmt.Sprintf("%d from %s", v.NumberCount, v.Block[0].First)
	}
	return []string{
		v.Name, string(v.Kind), string(v.Station), state, lastSeen,
		strconv.Itoa(v.UnsyncedCount), strconv.Itoa(v.SeatCount), block,
	}
}

package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/admin"
	"wicket/tui/printer"
	"wicket/tui/reportview"
)

// screenManifestColumns is the width of a manifest on standard output.
const screenManifestColumns = 48

// newStageCommands returns the subcommands of `wicket dispatch` that take a bus from reporting in to its manifest.
func (c *cli) newStageCommands() []*cobra.Command {
	checkOut := c.newStageCommand("check-out DEPARTURE",
		"Record that the bus has left, close its sales from this stop, and print the manifest", station.StageDeparted)
	checkOut.Aliases = []string{"checkout"}
	checkOut.RunE = c.withApp(func(cmd *cobra.Command, application *app.App, args []string) error {
		if err := c.runDispatchAction(cmd, application, args, newStageAction(station.StageDeparted)); err != nil {
			return err
		}
		return c.printManifest(cmd, application, args)
	})
	undo := c.newDispatchActionCommand("undo DEPARTURE", "Undo the latest of report-in, boarding and check-out",
		cobra.ExactArgs(1), dispatchArgs.undoStage)
	manifest := addDateFlag(&cobra.Command{
		Use:   "manifest DEPARTURE",
		Short: "Print the driver's manifest. Without a printer it is shown",
		Args:  cobra.ExactArgs(1),
		RunE:  c.withApp(c.printManifest),
	})
	return []*cobra.Command{
		c.newStageCommand(
			"report-in DEPARTURE",
			"Record that the bus and its driver are here",
			station.StageReportedIn,
		),
		c.newStageCommand("boarding DEPARTURE", "Record that boarding has begun", station.StageBoarding),
		checkOut,
		addStopFlag(undo),
		addStopFlag(manifest),
	}
}

func (c *cli) newStageCommand(use, short string, stage station.Stage) *cobra.Command {
	command := c.newDispatchActionCommand(use, short, cobra.ExactArgs(1), newStageAction(stage))
	addCrewFlags(command)
	command.Flags().String("time", "", "when it happened, like 08:57 (default now)")
	return addYesFlag(addStopFlag(command))
}

func addCrewFlags(command *cobra.Command) {
	command.Flags().String("vehicle", "", "the bus's plate or fleet number")
	command.Flags().String("driver", "", "the driver's name")
}

// addStopFlag adds --at, which resolveStopFlag reads, and returns command.
func addStopFlag(command *cobra.Command) *cobra.Command {
	command.Flags().String("at", "",
		"the stop (default this terminal's station if the bus boards there, else its first stop)")
	return command
}

// resolveStopFlag returns the stop of --at, or else the one at which the departure id is dispatched from here.
func resolveStopFlag(cmd *cobra.Command, application *app.App, id station.DepartureID) (station.StopID, error) {
	snapshot := application.Client.Catalog()
	if stopName := getStringFlag(cmd, "at"); stopName != "" {
		return snapshot.ResolveStop(stopName), nil
	}
	departure, err := snapshot.FindDeparture(id)
	if err != nil {
		return "", err
	}
	return snapshot.GetDispatchRide(departure, application.Settings.Terminal.Station).From(), nil
}

func newStageAction(stage station.Stage) dispatchAction {
	return func(d dispatchArgs, ctx context.Context) (admin.DispatchResult, error) {
		stopID, err := resolveStopFlag(d.cmd, d.app, d.departureID)
		if err != nil {
			return admin.DispatchResult{}, err
		}
		return d.app.Admin.RecordStage(ctx, d.actor, d.departureID, admin.StageChange{
			Stage:   stage,
			Stop:    stopID,
			Time:    getStringFlag(d.cmd, "time"),
			Vehicle: getStringFlag(d.cmd, "vehicle"),
			Driver:  getStringFlag(d.cmd, "driver"),
		})
	}
}

func (d dispatchArgs) undoStage(ctx context.Context) (admin.DispatchResult, error) {
	stopID, err := resolveStopFlag(d.cmd, d.app, d.departureID)
	if err != nil {
		return admin.DispatchResult{}, err
	}
	return d.app.Admin.UndoStage(ctx, d.actor, d.departureID, stopID)
}

// printManifest prints the manifest of the departure in args[0] on the terminal's printer, or else on standard output.
func (c *cli) printManifest(cmd *cobra.Command, application *app.App, args []string) error {
	departureID, err := resolveDepartureID(cmd, application, args[0])
	if err != nil {
		return err
	}
	stopID, err := resolveStopFlag(cmd, application, departureID)
	if err != nil {
		return err
	}
	manifest, err := application.Reports.BuildDriverManifest(cmd.Context(), departureID, stopID)
	if err != nil {
		return err
	}
	snapshot := application.Client.Catalog()
	spooler := printer.NewSpooler(application.Dir, c.language)
	defer spooler.Close()
	isPrinted, err := spooler.PrintManifest(snapshot, manifest)
	if err != nil {
		return station.Errorf(station.GetErrorCode(err),
			"the manifest was not printed (%v); print it again with `wicket dispatch manifest`", err)
	}
	if isPrinted {
		printMessage(cmd, "%s", reportview.FormatManifestNotice(c.language, manifest))
		return nil
	}
	document := printer.BuildManifestDocument(snapshot, c.language, manifest)
	fmt.Fprint(cmd.OutOrStdout(), document.RenderText(screenManifestColumns))
	return nil
}

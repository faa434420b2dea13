package board

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/admin"
	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/tui"
	"wicket/tui/reportview"
)

// buildStageKeyMap returns the bindings that take the departure from reporting in to its manifest.
func (a dispatchActions) buildStageKeyMap() tui.KeyMap {
	stage := a.departure.GetStage(a.ride.Legs.From)
	isAtStop := !a.departure.IsCancelled() && stage != station.StageDeparted
	return tui.KeyMap{
		tui.Bind("report in", a.openReportInForm, "r").EnabledIf(isAtStop && stage == station.StageScheduled),
		tui.Bind("start boarding", a.startBoarding, "o").EnabledIf(isAtStop && stage != station.StageBoarding),
		tui.Bind("check out", a.confirmCheckOut, "k").EnabledIf(isAtStop),
		tui.Bind("manifest", a.printManifest, "p").EnabledIf(!a.departure.IsCancelled()),
		tui.Bind("undo", a.confirmUndoStage, "u").EnabledIf(stage != station.StageScheduled),
	}
}

// newStageChange returns the dispatchFunc that records stage at the ride's stop. Its values, if it has any, are the
// vehicle and the driver.
func (a dispatchActions) newStageChange(stage station.Stage) dispatchFunc {
	return func(ctx context.Context, actor station.Actor, values []string) (admin.DispatchResult, error) {
		change := admin.StageChange{Stage: stage, Stop: a.ride.From()}
		if len(values) > 0 {
			change.Vehicle = values[0]
			change.Driver = values[1]
		}
		return a.board.admin.RecordStage(ctx, actor, a.departure.ID, change)
	}
}

func (a dispatchActions) openReportInForm() tea.Cmd {
	b := a.board
	return b.openForm(
		a.formatTitle(b.T("Report in")),
		a.newConfirmableSubmitFunc(a.newStageChange(station.StageReportedIn)),
		&tui.Field{Label: i18n.Key("Vehicle"), Placeholder: a.departure.Vehicle},
		&tui.Field{Label: i18n.Key("Driver"), Placeholder: a.departure.Driver},
	)
}

func (a dispatchActions) startBoarding() tea.Cmd {
	return a.newConfirmableSubmitFunc(a.newStageChange(station.StageBoarding))(nil)
}

func (a dispatchActions) confirmCheckOut() tea.Cmd {
	b := a.board
	checkOut := func(ctx context.Context, actor station.Actor) (admin.DispatchResult, error) {
		return a.newStageChange(station.StageDeparted)(ctx, actor, nil)
	}
	printAfterCheckOut := func(result admin.DispatchResult) tea.Cmd {
		notices := reportview.FormatDispatchNotices(b.Language, b.catalog(), result)
		return tea.Batch(b.closeOverlay(), a.runManifestPrint(notices))
	}
	submit := func([]string) tea.Cmd {
		return b.runConfirmableAction(a.formatDeparture(), checkOut, printAfterCheckOut)
	}
	confirmation := newConfirmation(b, a.formatTitle(b.T("Check out")), submit,
		b.T("Its sales from %s close, and the manifest is printed.", b.catalog().StopName(a.ride.From())))
	confirmation.loadNote = func(ctx context.Context) (string, error) {
		manifest, err := b.reports.BuildDriverManifest(ctx, a.departure.ID, a.ride.From())
		if err != nil {
			return "", err
		}
		totals := manifest.GetTotals()
		return joinSentences(reportview.FormatPassengerCount(b.Language, manifest.PassengerList, nil),
			b.T("Not boarded yet: %d.", totals.JoiningCount-totals.BoardedCount)), nil
	}
	return b.openOverlay(confirmation)
}

func (a dispatchActions) printManifest() tea.Cmd { return a.runManifestPrint(nil) }

// runManifestPrint prints the driver's manifest, and shows the result after notices.
func (a dispatchActions) runManifestPrint(notices []string) tea.Cmd {
	b := a.board
	printManifest := func(ctx context.Context) (notice string, err error) {
		if b.spooler == nil || !b.spooler.IsConfigured() {
			return b.T("This terminal has no printer; `wicket dispatch manifest` shows the manifest."), nil
		}
		var manifest report.DriverManifest
		manifest, err = b.reports.BuildDriverManifest(ctx, a.departure.ID, a.ride.From())
		if err == nil {
			_, err = b.spooler.PrintManifest(b.catalog(), manifest)
		}
		if err != nil {
			return "", station.Errorf(
				station.GetErrorCode(err),
				"the manifest was not printed (%v); press p to retry",
				err,
			)
		}
		return reportview.FormatManifestNotice(b.Language, manifest), nil
	}
	return b.runAction(printManifest, func(notice string) tea.Cmd {
		b.showSuccess(append(notices, notice)...)
		return nil
	})
}

func (a dispatchActions) confirmUndoStage() tea.Cmd {
	b := a.board
	undoStage := func(ctx context.Context, actor station.Actor, _ []string) (admin.DispatchResult, error) {
		return b.admin.UndoStage(ctx, actor, a.departure.ID, a.ride.From())
	}
	stageLabel := b.Translate(stageLabels[a.departure.GetStage(a.ride.Legs.From)])
	return b.openConfirmation(a.formatDeparture(), a.newSubmitFunc(undoStage), b.T("Undo \"%s\"?", stageLabel))
}

// stageLabels are the English names of the stages that a dispatcher records.
var stageLabels = map[station.Stage]string{
	station.StageReportedIn: i18n.Key("reported"),
	station.StageBoarding:   i18n.Key("boarding"),
	station.StageDeparted:   i18n.Key("departed"),
}

// renderProgress renders the driver of ride's bus and its actual times at ride's first stop.
func (b *Board) renderProgress(ride station.Ride) tui.Line {
	progress := ride.GetProgress(ride.Legs.From)
	zone := ride.Calls[ride.Legs.From].Departs.Location()
	parts := []tui.Line{tui.StylePlain.Render(strings.TrimSpace(ride.Vehicle + " " + ride.Driver))}
	for _, stage := range station.Stages {
		if at := progress.GetTime(stage); !at.IsZero() {
			text := b.Translate(stageLabels[stage]) + " " + at.In(zone).Format(timeOfDayLayout)
			parts = append(parts, tui.StyleDim.Render(text))
		}
	}
	return tui.JoinWithSpacing(itemSpacing, parts...)
}

// openCountedForm opens actionForm with a note of how many passengers it affects: those whose ticket matches
// isAffected, or all if that is nil.
func (a dispatchActions) openCountedForm(actionForm *form, isAffected func(station.Ticket) bool) tea.Cmd {
	b := a.board
	actionForm.loadNote = func(ctx context.Context) (string, error) {
		passengers, err := b.reports.ListPassengers(ctx, a.departure.ID)
		return reportview.FormatPassengerCount(b.Language, passengers, isAffected), err
	}
	return b.openOverlay(actionForm)
}

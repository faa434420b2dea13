package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/ticketing"
)

// maxPlausibleEarliness is how long before its time a bus can reach each stage without a confirmation.
var maxPlausibleEarliness = map[station.Stage]time.Duration{
	station.StageReportedIn: 12 * time.Hour,
	station.StageBoarding:   ticketing.BoardingOpensBefore,
	station.StageDeparted:   15 * time.Minute,
}

// stageActions are the audit log's actions, by the stage that they record.
var stageActions = map[station.Stage]string{
	station.StageReportedIn: station.ActionReportIn,
	station.StageBoarding:   station.ActionBoardingStart,
	station.StageDeparted:   station.ActionCheckOut,
}

// StageChange says that a bus has reached a stage at one of its stops.
type StageChange struct {
	Stage station.Stage
	Stop  station.StopID // empty for its first stop
	// Time is the actual time of day at the stop, like 08:57. Empty means now.
	Time string
	// Vehicle and Driver replace the departure's, unless they are empty.
	Vehicle, Driver string
}

// RecordStage records change on the departure id. Earlier stages can be left out. station.StageDeparted checks the
// bus out, which closes its sales from that stop. A stage that is far too early fails with NeedsApproval.
func (s *Service) RecordStage(
	ctx context.Context, actor station.Actor, id station.DepartureID, change StageChange,
) (DispatchResult, error) {
	action, isStage := stageActions[change.Stage]
	if !isStage {
		return DispatchResult{}, fmt.Errorf("record stage %q: no such stage", change.Stage)
	}
	result, err := s.updateDeparture(ctx, actor, id, action, func(u *departureUpdate) (string, error) {
		call, at, err := change.resolve(u.catalog, actor, u.Departure, u.now)
		if err != nil {
			return "", err
		}
		if err := setCrew(u.Departure, change.Vehicle, change.Driver); err != nil {
			return "", err
		}
		u.RecordStage(call, change.Stage, at)
		return describeStage(u.catalog, u.Departure, call, at), nil
	})
	if s.canChangeOffline(err) {
		return s.recordOfflineStage(ctx, actor, id, change)
	}
	return result, err
}

// resolve returns the index of c's call and c's time, or the reason why departure cannot take c at the time now.
func (c StageChange) resolve(
	snapshot *catalog.Catalog, actor station.Actor, departure *station.Departure, now time.Time,
) (call int, at time.Time, err error) {
	if err := departure.CheckNotCancelled(); err != nil {
		return 0, at, err
	}
	call, err = snapshot.RequireBoardingCall(departure, c.Stop)
	if err != nil {
		return 0, at, err
	}
	stopName := snapshot.StopName(departure.Calls[call].Stop)
	current := departure.GetStage(call)
	switch {
	case current == station.StageDeparted:
		return 0, at, station.Errorf(station.CodeWrongState,
			"%s has left %s already; its manifest can be printed again", departure.Trip, stopName)
	case current == c.Stage || current == station.StageBoarding && c.Stage == station.StageReportedIn:
		return 0, at, station.Errorf(station.CodeWrongState,
			"that is recorded already for %s at %s; undo it first to correct it", departure.Trip, stopName)
	}
	due := departure.Calls[call].Departs
	at, err = parseActualTime(c.Time, now.In(due.Location()))
	if err != nil {
		return 0, at, err
	}
	due = due.Add(departure.Delay)
	if due.Sub(at) > maxPlausibleEarliness[c.Stage] && actor.Approver == "" {
		return 0, at, station.Errorf(station.CodeNeedsApproval,
			"%s is not due to leave %s until %s; check the bus and the date",
			departure.Trip, stopName, snapshot.FormatTime(due))
	}
	return call, at, nil
}

// parseActualTime returns the latest instant up to now at which now's clock showed text. Empty text gives now.
func parseActualTime(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return now.Truncate(time.Second), nil
	}
	at, err := parseTimeOnDate(text, station.NewDate(now), now.Location())
	if err != nil {
		return at, err
	}
	if at.After(now) {
		at = at.AddDate(0, 0, -1)
	}
	if now.Sub(at) > station.MaxDelay {
		return at, station.Errorf(station.CodeInvalid, "%s has not come yet; give the time at which it happened", text)
	}
	return at, nil
}

// parseTimeOnDate returns the instant at which the clocks of zone show text, like 14:30, on date.
func parseTimeOnDate(text string, date station.Date, zone *time.Location) (time.Time, error) {
	timeOfDay, err := time.Parse("15:04", station.NormalizeWidth(text))
	if err != nil {
		return time.Time{}, station.Errorf(station.CodeInvalid, "%q is not a time; write it like 14:30", text)
	}
	year, month, day := date.At(0, time.UTC).Date()
	return time.Date(year, month, day, timeOfDay.Hour(), timeOfDay.Minute(), 0, 0, zone), nil
}

// setCrew replaces the vehicle and the driver of departure. An empty name leaves the present one.
func setCrew(departure *station.Departure, vehicle, driver string) (err error) {
	departure.Vehicle, err = station.CleanName("vehicle", cmp.Or(vehicle, departure.Vehicle))
	if err != nil {
		return err
	}
	departure.Driver, err = station.CleanName("driver", cmp.Or(driver, departure.Driver))
	return err
}

func describeStage(snapshot *catalog.Catalog, departure *station.Departure, call int, at time.Time) string {
	stopName := snapshot.StopName(departure.Calls[call].Stop)
	return joinNonEmpty(stopName+" "+at.Format("15:04"), departure.Vehicle, departure.Driver)
}

// joinNonEmpty joins the parts of a detail of the audit log.
func joinNonEmpty(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// UndoStage removes the latest stage that was recorded for the departure id at stop, which is empty for its first
// stop. Undoing a check-out opens its sales again.
func (s *Service) UndoStage(
	ctx context.Context, actor station.Actor, id station.DepartureID, stop station.StopID,
) (DispatchResult, error) {
	return s.updateDeparture(ctx, actor, id, station.ActionStageUndo, func(u *departureUpdate) (string, error) {
		call, err := u.catalog.RequireBoardingCall(u.Departure, stop)
		if err != nil {
			return "", err
		}
		stopName := u.catalog.StopName(u.Calls[call].Stop)
		stage := u.GetStage(call)
		switch {
		case u.HasLeft(call + 1):
			return "", station.Errorf(station.CodeWrongState,
				"%s was checked out at a later stop; undo that first", u.Trip)
		case stage == station.StageScheduled:
			return "", station.Errorf(station.CodeWrongState, "nothing is recorded for %s at %s", u.Trip, stopName)
		}
		u.ClearStage(call, stage)
		return joinNonEmpty(stopName, string(stage)), nil
	})
}

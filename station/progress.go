package station

import (
	"slices"
	"time"
)

// Stage is how far a bus has got at one of its calls. The values appear in the API and in reports.
type Stage string

// The stages, in order.
const (
	StageScheduled  Stage = ""
	StageReportedIn Stage = "reported_in" // the bus and its driver are at the station
	StageBoarding   Stage = "boarding"
	StageDeparted   Stage = "departed" // it was checked out, which closes sales from that call
)

// Stages lists the stages that have a time, in order.
var Stages = []Stage{StageReportedIn, StageBoarding, StageDeparted}

// The audit log's actions for the stages. The values are stored.
const (
	ActionReportIn      = "bus_report_in"
	ActionBoardingStart = "boarding_start"
	ActionCheckOut      = "bus_check_out"
	ActionStageUndo     = "stage_undo"
)

// CallProgress has the actual times of a bus at one call. The time of a stage that was not recorded is zero.
type CallProgress struct {
	Call         int       `json:"call"` // the index in Departure.Calls
	ReportedInAt time.Time `json:"reported_in_at,omitzero"`
	BoardingAt   time.Time `json:"boarding_at,omitzero"`
	DepartedAt   time.Time `json:"departed_at,omitzero"`
}

// GetTime returns the time of stage, which must be one of Stages.
func (p CallProgress) GetTime(stage Stage) time.Time { return *p.getField(stage) }

func (p *CallProgress) getField(stage Stage) *time.Time {
	switch stage {
	case StageReportedIn:
		return &p.ReportedInAt
	case StageBoarding:
		return &p.BoardingAt
	default:
		return &p.DepartedAt
	}
}

// GetProgress returns the actual times at the call with that index.
func (d *Departure) GetProgress(call int) CallProgress {
	for _, progress := range d.Progress {
		if progress.Call == call {
			return progress
		}
	}
	return CallProgress{Call: call}
}

// HasLeft reports whether the bus was checked out at the call with that index, or at a later one.
func (d *Departure) HasLeft(call int) bool {
	return slices.ContainsFunc(d.Progress, func(progress CallProgress) bool {
		return progress.Call >= call && !progress.DepartedAt.IsZero()
	})
}

// HadLeftBy is HasLeft for the check-outs over a minute before at. A check-out's time may be given to the minute.
func (d *Departure) HadLeftBy(call int, at time.Time) bool {
	return slices.ContainsFunc(d.Progress, func(progress CallProgress) bool {
		return progress.Call >= call && !progress.DepartedAt.IsZero() && at.Sub(progress.DepartedAt) > time.Minute
	})
}

// GetStage returns the stage at the call with that index.
func (d *Departure) GetStage(call int) Stage {
	progress := d.GetProgress(call)
	switch {
	case d.HasLeft(call):
		return StageDeparted
	case !progress.BoardingAt.IsZero():
		return StageBoarding
	case !progress.ReportedInAt.IsZero():
		return StageReportedIn
	}
	return StageScheduled
}

// SetProgress replaces the actual times at progress.Call.
func (d *Departure) SetProgress(progress CallProgress) {
	d.Progress = slices.DeleteFunc(d.Progress, func(other CallProgress) bool { return other.Call == progress.Call })
	if progress == (CallProgress{Call: progress.Call}) {
		return
	}
	d.Progress = append(d.Progress, progress)
	slices.SortFunc(d.Progress, func(a, b CallProgress) int { return a.Call - b.Call })
}

// RecordStage records that the bus reached stage, one of Stages, at the call with that index, at the time at.
// A stage that has a time keeps the earlier one, so repeated and reordered calls give the same result.
func (d *Departure) RecordStage(call int, stage Stage, at time.Time) {
	progress := d.GetProgress(call)
	if recorded := progress.getField(stage); recorded.IsZero() || at.Before(*recorded) {
		*recorded = at
		d.SetProgress(progress)
	}
}

// ClearStage removes the time of stage, one of Stages, at the call with that index.
func (d *Departure) ClearStage(call int, stage Stage) {
	progress := d.GetProgress(call)
	*progress.getField(stage) = time.Time{}
	d.SetProgress(progress)
}

// GetDelayAt returns how late the bus is at the call with that index: its Delay, or how late it was checked out
// there if that is more.
func (d *Departure) GetDelayAt(call int) time.Duration {
	departedAt := d.GetProgress(call).DepartedAt
	if departedAt.IsZero() || call >= len(d.Calls) {
		return d.Delay
	}
	return max(d.Delay, departedAt.Sub(d.Calls[call].Departs))
}

// SetCarrier gives the departure to carrier, who is then paid for all of its passengers.
func (d *Departure) SetCarrier(carrier string) {
	if carrier != d.Carrier {
		d.Carrier = carrier
		d.IsReassigned = true
	}
}

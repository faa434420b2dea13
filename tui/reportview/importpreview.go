package reportview

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wicket/station"
	"wicket/station/admin"
	"wicket/station/catalog"
	"wicket/station/edition"
	"wicket/station/i18n"
	"wicket/station/timetable"
	"wicket/tui/tabular"
)

// maxPreviewItems is how many items of a list the preview shows.
const maxPreviewItems = 5

// ImportPreview describes what a change to a source of the timetable does.
type ImportPreview struct {
	i18n.Language
	Previous *catalog.Catalog // the catalog before the change
	Edition  *edition.Edition
	Today    station.Date
}

// FormatSummary returns the lines of the preview, without the departures that have tickets.
func (p ImportPreview) FormatSummary() []string {
	if p.Edition.Unchanged {
		return append([]string{p.T("This is the timetable in use. Nothing changed.")}, p.formatOverrides()...)
	}
	summary := p.Edition.Summary
	stops, trips := summary.Stops, summary.Trips
	lines := append(p.formatSource(),
		p.T("Stops: %d (%d new, %d changed, %d removed)", stops.Total, stops.Added, stops.Changed, stops.Removed),
		p.T("Trips: %d (%d new, %d changed, %d removed)", trips.Total, trips.Added, trips.Changed, trips.Removed))
	lines = append(lines, p.formatPeriod()...)
	for _, terminal := range summary.UnservedTerminals {
		stopName := p.Previous.StopName(terminal.Station)
		lines = append(lines, p.T("Terminal %s is at %s, which this timetable lacks.", terminal.Name, stopName))
	}
	sharedHeading := p.T("Buses that another source lists too, and that are sold as one: %d", len(summary.SharedBuses))
	unpricedHeading := p.T("Rides that cannot be sold until they have a fare: %d (`wicket export unpriced` lists them)",
		len(summary.Unpriced))
	lines = slices.Concat(lines,
		formatList(p.T("Stops with a new ID: %d", len(summary.Renamed)), summary.Renamed, formatRenamedStop),
		p.formatStopIDChanges(),
		formatList(sharedHeading, summary.SharedBuses, formatSharedBus),
		formatList(p.T("Fares that change: %d", len(summary.Repriced)), summary.Repriced, p.formatFareChange),
		p.formatOverrides(),
		formatList(unpricedHeading, summary.Unpriced, p.formatRide))
	if !summary.AllCompared {
		lines = append(lines, p.T("Only the first %d rides' fares were looked at.", edition.MaxRidesCompared))
	}
	return lines
}

// formatSource says which source changes and when, and which stay.
func (p ImportPreview) formatSource() []string {
	source := p.Edition.Source
	line := p.T("Source: %s", source.Name)
	switch {
	case source.IsEmpty():
		line = p.T("Source: %s, which is removed", source.Name)
	case p.Edition.From != 0:
		line = p.T("Source: %s, from %s", source.Name, p.Edition.From.String())
	}
	lines := []string{line}
	var otherNames []string
	for _, other := range p.Previous.Sources.ListActive() {
		if other.RecordID() != source.RecordID() {
			otherNames = append(otherNames, other.Name)
		}
	}
	if len(otherNames) > 0 {
		lines = append(lines, p.T("Sources that stay as they are: %s", strings.Join(otherNames, ", ")))
	}
	return lines
}

// formatPeriod says when the timetable begins and ends, and what follows it.
func (p ImportPreview) formatPeriod() []string {
	summary := p.Edition.Summary
	var lines []string
	if summary.First > max(p.Today, p.Edition.From) && summary.First != timetable.Endless {
		lines = append(lines, p.T("Nothing runs before %s.", summary.First.String()))
	}
	switch {
	case summary.Trips.Total == 0, summary.Last == timetable.Endless:
	case summary.Last < max(p.Today, p.Edition.From):
		lines = append(lines, p.T("Its last day was %s, so it has nothing to sell.", summary.Last.String()))
	case len(summary.LaterEditions) == 0 || summary.Last < summary.LaterEditions[0].From:
		lines = append(lines, p.T("Nothing runs after %s.", summary.Last.String()))
	}
	for _, later := range summary.LaterEditions {
		lines = append(lines, p.T("%s takes its place from %s.", later.FileName, later.From.String()))
	}
	return lines
}

func (p ImportPreview) formatStopIDChanges() []string {
	var shared, collisions []timetable.StopIDChange
	for _, change := range p.Edition.Summary.StopIDChanges {
		if change.IsCollision {
			collisions = append(collisions, change)
		} else {
			shared = append(shared, change)
		}
	}
	formatChange := func(change timetable.StopIDChange) string {
		return fmt.Sprintf("%s: %s → %s", change.Name, change.FileID, change.GroupID)
	}
	return append(
		formatList(p.T("Stops that the group has under another ID: %d", len(shared)), shared, formatChange),
		formatList(p.T("Stops whose ID another source uses for a different stop: %d", len(collisions)),
			collisions, formatChange)...)
}

func (p ImportPreview) formatOverrides() []string {
	overridden := p.Edition.Summary.Overridden
	heading := p.T("Rides whose fare was set with `wicket fare set`, which overrides the file: %d", len(overridden))
	return formatList(heading, overridden, func(change edition.FareChange) string {
		currency := p.Previous.Group.Currency
		return p.T("%s: %s is charged, not %s",
			p.formatRide(change.Ride), currency.Format(change.Fare), currency.Format(change.PreviousFare))
	})
}

// formatList returns heading and up to maxPreviewItems of items, or nothing if items is empty.
func formatList[T any](heading string, items []T, format func(T) string) []string {
	if len(items) == 0 {
		return nil
	}
	lines := []string{heading}
	for _, item := range items[:min(len(items), maxPreviewItems)] {
		lines = append(lines, "  "+format(item))
	}
	if len(items) > maxPreviewItems {
		lines = append(lines, "  …")
	}
	return lines
}

func formatSharedBus(bus edition.SharedBus) string {
	return fmt.Sprintf("%s %s = %s (%s)", bus.Trip, bus.Start, bus.OtherTrip, bus.OtherSource)
}

func formatRenamedStop(former timetable.FormerStop) string {
	return fmt.Sprintf("%s → %s", former.Stop.ID, former.Now)
}

func (p ImportPreview) formatFareChange(change edition.FareChange) string {
	currency := p.Previous.Group.Currency
	return fmt.Sprintf("%s: %s → %s",
		p.formatRide(change.Ride), currency.Format(change.PreviousFare), currency.Format(change.Fare))
}

func (p ImportPreview) formatRide(ride station.Ride) string {
	from, _ := p.Edition.Timetable.Stop(ride.From())
	to, _ := p.Edition.Timetable.Stop(ride.To())
	return fmt.Sprintf("%s  %s - %s", ride.Trip, from.Name, to.Name)
}

// FormatAffectedDepartures returns a heading and a table of the edition's affected departures, except those in
// alreadyShown. The table's first row is its header. It is empty if there are no such departures.
func (p ImportPreview) FormatAffectedDepartures(
	alreadyShown []edition.AffectedDeparture,
) (heading string, rows [][]string) {
	isShown := map[station.DepartureID]bool{}
	for _, affected := range alreadyShown {
		isShown[affected.Previous.ID] = true
	}
	for _, affected := range p.Edition.Affected {
		if !isShown[affected.Previous.ID] {
			rows = append(rows, p.buildAffectedRow(affected))
		}
	}
	if len(rows) == 0 {
		return "", nil
	}
	heading = p.T("Departures with tickets that change: %d. Their tickets stay findable and refundable.", len(rows))
	header := []string{p.T("Departure ID"), p.T("Trip"), p.T("Was to leave"), p.T("Tickets held"), p.T("What changes")}
	return heading, slices.Insert(rows, 0, header)
}

func (p ImportPreview) buildAffectedRow(affected edition.AffectedDeparture) []string {
	var descriptions []string
	for _, kind := range affected.Changes {
		descriptions = append(descriptions, p.describeChange(affected, kind))
	}
	return []string{
		affected.Previous.ID.String(), affected.Previous.Trip, formatDepartureTime(affected.Previous),
		strconv.Itoa(affected.Tickets), strings.Join(descriptions, "; "),
	}
}

func (p ImportPreview) describeChange(affected edition.AffectedDeparture, kind edition.ChangeKind) string {
	switch kind {
	case edition.ChangeWithdrawn:
		return p.T("withdrawn, refunds are free")
	case edition.ChangeReinstated:
		return p.T("back on sale")
	case edition.ChangeRenamed:
		return p.T("now called %s", affected.Updated.Trip)
	case edition.ChangeRerouted:
		return p.T("its stops change")
	case edition.ChangeSeatsKept:
		return p.T("keeps its present seats")
	default:
		updatedTime := formatDepartureTime(affected.Updated)
		if updatedTime == formatDepartureTime(affected.Previous) {
			return p.T("times at later stops change")
		}
		return p.T("now leaves %s", updatedTime)
	}
}

func formatDepartureTime(departure *station.Departure) string {
	return departure.Calls[0].Departs.Format("01-02 15:04")
}

// FormatQuestion returns the prompt that confirms the change.
func (p ImportPreview) FormatQuestion() string {
	switch p.Edition.Action {
	case edition.ActionUndo:
		return p.T("Undo the last change to this source?")
	case edition.ActionRemove:
		return p.T("Take this source's buses off sale?")
	default:
		return p.T("Put this timetable into use?")
	}
}

// FormatResult returns the message for the change once it is applied.
func (p ImportPreview) FormatResult() string {
	switch {
	case p.Edition.Action == edition.ActionUndo:
		return p.T("The change is undone.")
	case p.Edition.Action == edition.ActionRemove:
		return p.T("The source is removed.")
	case p.Edition.From > p.Today:
		return p.T("The timetable is in use for travel from %s.", p.Edition.From.String())
	default:
		return p.T("The timetable is in use.")
	}
}

// FormatAll returns the entire preview of prepared, whose Edition is p's, for a screen.
func (p ImportPreview) FormatAll(prepared *admin.PreparedImport) ([]string, error) {
	lines := slices.Clone(prepared.Layouts)
	for _, warning := range prepared.Warnings {
		lines = append(lines, p.T("Warning: %s", warning))
	}
	affectedLines, err := p.FormatAffectedLines(nil)
	return slices.Concat(lines, p.FormatSummary(), affectedLines), err
}

// FormatAffectedLines is FormatAffectedDepartures as aligned lines.
func (p ImportPreview) FormatAffectedLines(alreadyShown []edition.AffectedDeparture) ([]string, error) {
	heading, rows := p.FormatAffectedDepartures(alreadyShown)
	if len(rows) == 0 {
		return nil, nil
	}
	var table strings.Builder
	if err := tabular.WriteAligned(&table, rows); err != nil {
		return nil, err
	}
	return strings.Split(heading+"\n"+strings.TrimRight(table.String(), "\n"), "\n"), nil
}

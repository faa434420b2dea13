package board

import (
	"cmp"
	"context"
	"strings"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/tui"
)

// departureCache is the departures of one date. It is valid until the catalog is replaced.
type departureCache struct {
	catalog    *catalog.Catalog
	date       station.Date
	departures []*station.Departure
}

// loadDepartures returns the departures of date. It returns cached itself if that is still valid for date.
func (b *Board) loadDepartures(ctx context.Context, cached departureCache, date station.Date) (departureCache, error) {
	catalog := b.catalog()
	if cached.catalog == catalog && cached.date == date {
		return cached, nil
	}
	departures, err := b.admin.Queries.ListDispatchDepartures(ctx, date)
	if err != nil {
		return departureCache{}, err
	}
	return departureCache{catalog: catalog, date: date, departures: departures}, nil
}

// filterByText returns the departures whose trip, route, carrier, vehicle, driver or stops contain searchText.
func (c departureCache) filterByText(searchText string) []*station.Departure {
	if searchText == "" {
		return c.departures
	}
	searchText = station.NormalizeName(searchText)
	var matches []*station.Departure
	for _, departure := range c.departures {
		words := []string{departure.Trip, departure.Route, departure.Carrier, departure.Vehicle, departure.Driver}
		for _, call := range departure.Calls {
			words = append(words, string(call.Stop), c.catalog.StopName(call.Stop))
		}
		if strings.Contains(station.NormalizeName(strings.Join(words, " ")), searchText) {
			matches = append(matches, departure)
		}
	}
	return matches
}

// renderDepartureStatus renders the status, the stage or the delay of the bus at the first stop of ride.
// It returns nil if the bus runs on time and has not reported in.
func (b *Board) renderDepartureStatus(ride station.Ride) tui.Line {
	stage := ride.GetStage(ride.Legs.From)
	stageLabel := b.Translate(stageLabels[stage])
	switch {
	case ride.IsCancelled():
		return tui.StyleError.Render(b.Translate(string(ride.Status)))
	case stage == station.StageDeparted:
		return tui.StyleDim.Render(stageLabel)
	case ride.Status != station.DepartureRunning:
		return tui.StyleWarning.Render(b.Translate(string(ride.Status)))
	case ride.Delay > 0 && stage != station.StageBoarding:
		return tui.StyleWarning.Render(b.T("+%d min", int(ride.Delay.Minutes())))
	case stage != station.StageScheduled:
		return tui.StyleSuccess.Render(stageLabel)
	default:
		return nil
	}
}

// formatGates lists the gates of departure at the group's stations, in the order of its calls.
func (b *Board) formatGates(departure *station.Departure) string {
	var gates []string
	for _, callIndex := range b.catalog().ListStaffedCalls(departure) {
		gates = append(gates, cmp.Or(departure.GateAt(callIndex), "–"))
	}
	return strings.Join(gates, " › ")
}

// newTargetFields returns the fields for the trip and the date that resolveTarget takes.
func newTargetFields(tripHint string, defaultDate station.Date) []*tui.Field {
	return []*tui.Field{
		{Label: i18n.Key("Onto trip"), Placeholder: tripHint},
		{Label: i18n.Key("Date"), Placeholder: defaultDate.String(), NormalizeWidth: true},
	}
}

// resolveTarget returns the departure of trip on dateText, or on defaultDate if dateText is empty.
func (b *Board) resolveTarget(trip, dateText string, defaultDate station.Date) (station.DepartureID, error) {
	date, err := station.ParseDate(cmp.Or(dateText, defaultDate.String()))
	if err != nil {
		return 0, err
	}
	target, err := b.catalog().ResolveDeparture(trip, date)
	if err != nil {
		return 0, err
	}
	return target.ID, nil
}

package reportview

import (
	"cmp"
	"slices"

	"wicket/station/admin"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/station/query"
	"wicket/station/seating"
	"wicket/tui/tabular"
)

// BuildDispatchTable returns a table with the status and seat counts of each of departures.
// It has the drivers and the actual times only if one of departures does.
func BuildDispatchTable(catalog *catalog.Catalog, departures []query.Availability) tabular.Table {
	hasProgress := slices.ContainsFunc(departures, func(departure query.Availability) bool {
		return departure.Driver != "" || len(departure.Progress) > 0
	})
	table := tabular.Table{
		Key:   "departures",
		Title: i18n.Key("Departures"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("departure", i18n.Key("Departure")),
			tabular.RequiredColumn("departs", i18n.Key("Leaves")),
			tabular.RequiredColumn("delay_minutes", i18n.Key("Delay")),
			tabular.RequiredColumn("trip", i18n.Key("Trip")),
			tabular.RequiredColumn("from", i18n.Key("From")),
			tabular.RequiredColumn("to", i18n.Key("To")),
			tabular.RequiredColumn("gate", i18n.Key("Gate")),
			tabular.RequiredColumn("vehicle", i18n.Key("Vehicle")),
			tabular.RequiredColumn("seats", i18n.Key("Seats")),
			tabular.RequiredColumn("sold", i18n.Key("Sold")),
			tabular.RequiredColumn("blocked", i18n.Key("Blocked")),
			tabular.RequiredColumn("status", i18n.Key("State")),
			tabular.RequiredColumn("carrier", i18n.Key("Carrier")),
		},
		Rows: tabular.MapRows(departures, func(departure query.Availability) tabular.Row {
			row := tabular.Row{
				departure.ID.String(),
				departure.Departs(),
				int(departure.Delay.Minutes()),
				departure.Trip,
				catalog.StopName(departure.From()),
				catalog.StopName(departure.To()),
				departure.GateAt(departure.Legs.From),
				departure.Vehicle,
				departure.Seats,
				buildSoldCell(departure),
				seating.FormatSeats(departure.Blocked),
				tabular.TranslatedCell(cmp.Or(string(departure.Status), i18n.Key("running"))),
				departure.Carrier,
			}
			if !hasProgress {
				return row
			}
			row = append(row, departure.Driver, tabular.TranslatedCell(departure.GetStage(departure.Legs.From)))
			return append(row, buildProgressRow(departure.GetProgress(departure.Legs.From))...)
		}),
	}
	if hasProgress {
		table.Columns = append(table.Columns,
			tabular.RequiredColumn("driver", i18n.Key("Driver")), tabular.RequiredColumn("stage", i18n.Key("Stage")))
		table.Columns = append(table.Columns, progressColumns...)
	}
	return table
}

// FormatDispatchNotices returns the messages that tell a supervisor the effects of result, and what remains to do.
func FormatDispatchNotices(language i18n.Language, catalog *catalog.Catalog, result admin.DispatchResult) []string {
	notices := []string{language.T("%s: done.", catalog.FormatDeparture(result.Departure))}
	for _, gate := range result.Gates {
		stopName := catalog.StopName(cmp.Or(gate.Stop, result.Calls[0].Stop))
		notices = append(notices, language.T("It boards at gate %s in %s.", gate.Gate, stopName))
	}
	if result.HasNewCarrier {
		notices = append(notices, language.T("%s is paid for it.", result.Carrier))
	}
	if len(result.Moved) > 0 {
		notices = append(notices, language.T("Tickets moved: %d. Reprint them.", len(result.Moved)))
	}
	if result.IsCancelled() && result.PassengerCount > 0 {
		notices = append(notices, language.T("Passengers to move or refund without a fee: %d.", result.PassengerCount))
	}
	notices = append(notices, formatReservationNotices(language, result)...)
	if result.IsOffline {
		notices = append(notices, language.T("It applies at the terminals in reach, and reaches the ledger later."))
	}
	for _, name := range result.UnreachableTerminals {
		notices = append(notices, language.T("%s is out of touch and may still sell its seats; tell its clerk.", name))
	}
	return notices
}

// buildSoldCell returns an empty cell if only the ledger knows the count, and is unreachable.
func buildSoldCell(departure query.Availability) any {
	if departure.Offline {
		return nil
	}
	return departure.Counts.Sold
}

package reportview

import (
	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/tui/tabular"
)

// BuildSettlementDocument returns the document of settlement, with one row for each carrier. If includeDepartures is
// set, it also has one row for each departure.
func BuildSettlementDocument(
	settlement report.Settlement, catalog *catalog.Catalog, includeDepartures bool,
) tabular.Document {
	carriers, total := settlement.GroupByCarrier()
	layout := newEarningsLayout(total)
	document := tabular.Document{
		Title:  i18n.Key("Settlement"),
		Fields: append(buildPeriodFields(settlement.Period, catalog), layout.buildFields(total)...),
		Tables: []tabular.Table{buildCarrierEarningsTable(layout, carriers)},
	}
	if includeDepartures {
		document.Tables = append(document.Tables, buildDepartureEarningsTable(layout, settlement.Departures))
	}
	return document
}

func buildCarrierEarningsTable(layout earningsLayout, carriers []report.CarrierEarnings) tabular.Table {
	return tabular.Table{
		Key:   "carriers",
		Title: i18n.Key("Carriers"),
		Columns: append([]tabular.Column{
			tabular.RequiredColumn("carrier", i18n.Key("Carrier")),
			tabular.RequiredColumn("departures", i18n.Key("Departures")),
		}, layout.listColumns()...),
		Rows: tabular.MapRows(carriers, func(carrier report.CarrierEarnings) tabular.Row {
			return append(tabular.Row{carrier.Name, carrier.DepartureCount}, layout.buildRow(carrier.Earnings)...)
		}),
	}
}

func buildDepartureEarningsTable(layout earningsLayout, departures []report.DepartureEarnings) tabular.Table {
	return tabular.Table{
		Key:   "departures",
		Title: i18n.Key("Departures"),
		Columns: append([]tabular.Column{
			tabular.RequiredColumn("departs", i18n.Key("Leaves")),
			tabular.RequiredColumn("trip", i18n.Key("Trip")),
			tabular.OptionalColumn("departure", i18n.Key("Departure")),
		}, layout.listColumns()...),
		Rows: tabular.MapRows(departures, func(departure report.DepartureEarnings) tabular.Row {
			row := tabular.Row{departure.DepartureTime, departure.Trip, departure.Departure.String()}
			return append(row, layout.buildRow(departure.Earnings)...)
		}),
	}
}

// BuildManifestDocument returns the departure sheet of manifest.
func BuildManifestDocument(manifest report.Manifest, catalog *catalog.Catalog) tabular.Document {
	boardedCount := 0
	for _, ticket := range manifest.Tickets {
		if ticket.State == station.TicketBoarded {
			boardedCount++
		}
	}
	fields := []tabular.Field{
		newField("departure", i18n.Key("Departure"), manifest.Departure.String()),
		newField("trip", i18n.Key("Trip"), manifest.Trip),
		newField("departs", i18n.Key("Leaves"), manifest.DepartureTime),
		newField("carrier", i18n.Key("Carrier"), manifest.Carrier),
		newField("vehicle", i18n.Key("Vehicle"), manifest.DepartureRecord.Vehicle),
		newField("status", i18n.Key("State"), tabular.TranslatedCell(manifest.DepartureRecord.Status)),
		newField("boarded", i18n.Key("Boarded"), boardedCount),
	}
	if driver := manifest.DepartureRecord.Driver; driver != "" {
		fields = append(fields, newField("driver", i18n.Key("Driver"), driver))
	}
	var tables []tabular.Table
	if len(manifest.DepartureRecord.Progress) > 0 {
		tables = append(tables, buildProgressTable(catalog, manifest.DepartureRecord))
	}
	return tabular.Document{
		Title:  i18n.Key("Departure sheet"),
		Fields: append(fields, newEarningsLayout(manifest.Earnings).buildFields(manifest.Earnings)...),
		Tables: append(tables, buildPassengerTable(catalog, manifest.Tickets)),
	}
}

// buildProgressTable returns a table with the actual times of departure at each call that has any.
func buildProgressTable(catalog *catalog.Catalog, departure *station.Departure) tabular.Table {
	return tabular.Table{
		Key:     "actual_times",
		Title:   i18n.Key("Actual times"),
		Columns: append([]tabular.Column{tabular.RequiredColumn("stop", i18n.Key("Stop"))}, progressColumns...),
		Rows: tabular.MapRows(departure.Progress, func(progress station.CallProgress) tabular.Row {
			stopName := ""
			if progress.Call < len(departure.Calls) { // An import can remove a call that has no tickets.
				stopName = catalog.StopName(departure.Calls[progress.Call].Stop)
			}
			return append(tabular.Row{stopName}, buildProgressRow(progress)...)
		}),
	}
}

// progressColumns are the columns of buildProgressRow.
var progressColumns = []tabular.Column{
	tabular.OptionalColumn("reported_in_at", i18n.Key("Reported in")),
	tabular.OptionalColumn("boarding_at", i18n.Key("Boarding from")),
	tabular.OptionalColumn("departed_at", i18n.Key("Departed")),
}

func buildProgressRow(progress station.CallProgress) tabular.Row {
	return tabular.Row{progress.ReportedInAt, progress.BoardingAt, progress.DepartedAt}
}

func buildPassengerTable(catalog *catalog.Catalog, tickets []station.Ticket) tabular.Table {
	return tabular.Table{
		Key:   "tickets",
		Title: i18n.Key("Passengers"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("seat", i18n.Key("Seat")),
			tabular.RequiredColumn("number", i18n.Key("Ticket")),
			tabular.OptionalColumn("from", i18n.Key("From")),
			tabular.RequiredColumn("to", i18n.Key("To")),
			tabular.RequiredColumn("name", i18n.Key("Name")),
			tabular.OptionalColumn("id", i18n.Key("ID")),
			tabular.OptionalColumn("fare_type", i18n.Key("Fare type")),
			tabular.RequiredColumn("fare", i18n.Key("Fare")),
			tabular.RequiredColumn("state", i18n.Key("State")),
		},
		Rows: tabular.MapRows(tickets, func(ticket station.Ticket) tabular.Row {
			return tabular.Row{
				ticket.Seat.String(),
				ticket.Number.String(),
				catalog.StopName(ticket.From),
				catalog.StopName(ticket.To),
				ticket.Name,
				ticket.MaskedID,
				catalog.DescribeItem(ticket.FareType),
				ticket.Fare,
				tabular.TranslatedCell(ticket.State),
			}
		}),
	}
}

package reportview

import (
	"iter"
	"slices"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/tui/tabular"
)

// endedTicketColumnKeys are the keys of the required columns in a table of ended tickets.
var endedTicketColumnKeys = []string{"number", "trip", "refunded", "ended_at", "ended_terminal", "ended_by"}

// BuildTicketTable returns a table that streams tickets, with who sold each and how it ended.
func BuildTicketTable(catalog *catalog.Catalog, tickets iter.Seq2[station.Ticket, error]) tabular.Table {
	return tabular.Table{
		Key:   "tickets",
		Title: i18n.Key("Ticket list"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("number", i18n.Key("Ticket")),
			tabular.OptionalColumn("order", i18n.Key("Order")),
			tabular.OptionalColumn("departure", i18n.Key("Departure")),
			tabular.RequiredColumn("departs", i18n.Key("Leaves")),
			tabular.RequiredColumn("trip", i18n.Key("Trip")),
			tabular.OptionalColumn("carrier", i18n.Key("Carrier")),
			tabular.OptionalColumn("from", i18n.Key("From")),
			tabular.RequiredColumn("to", i18n.Key("To")),
			tabular.RequiredColumn("seat", i18n.Key("Seat")),
			tabular.OptionalColumn("name", i18n.Key("Name")),
			tabular.OptionalColumn("fare_type", i18n.Key("Fare type")),
			tabular.RequiredColumn("fare", i18n.Key("Fare")),
			tabular.RequiredColumn("state", i18n.Key("State")),
			tabular.OptionalColumn("day", i18n.Key("Day")),
			tabular.OptionalColumn("sold_at", i18n.Key("Sold at")),
			tabular.OptionalColumn("terminal", i18n.Key("Window")),
			tabular.OptionalColumn("sold_by", i18n.Key("By")),
			tabular.OptionalColumn("refunded", i18n.Key("Paid back")),
			tabular.OptionalColumn("fee", i18n.Key("Fee")),
			tabular.OptionalColumn("ended_at", i18n.Key("Ended at")),
			tabular.OptionalColumn("ended_terminal", i18n.Key("Ended on")),
			tabular.OptionalColumn("ended_by", i18n.Key("Ended by")),
		},
		Rows: tabular.StreamRows(tickets, func(ticket station.Ticket) tabular.Row {
			return append(tabular.Row{
				ticket.Number.String(),
				ticket.Order.String(),
				ticket.Departure.String(),
				ticket.Departs,
				ticket.Trip,
				ticket.Carrier,
				catalog.StopName(ticket.From),
				catalog.StopName(ticket.To),
				ticket.Seat.String(),
				ticket.Name,
				catalog.DescribeItem(ticket.FareType),
				ticket.Fare,
				tabular.TranslatedCell(ticket.State),
				ticket.Sold.Day.String(),
				ticket.Sold.At,
				catalog.Terminal(ticket.Sold.Terminal).Name,
				formatActor(ticket.Sold.Actor),
				ticket.Changed.Refunded,
				ticket.Changed.Fee,
			}, formatEndingCells(catalog, ticket)...)
		}),
	}
}

// formatEndingCells returns the cells of the columns ended_at, ended_terminal and ended_by. They are empty for a
// ticket that is issued or boarded.
func formatEndingCells(catalog *catalog.Catalog, ticket station.Ticket) tabular.Row {
	if ticket.State.IsValidForTravel() {
		return tabular.Row{nil, "", ""}
	}
	change := ticket.Changed
	return tabular.Row{change.At, formatTerminalCell(catalog, change.Terminal), formatActor(change.Actor)}
}

// BuildFilteredTicketTable is BuildTicketTable for the tickets that filter selected. For ended tickets, a narrow
// screen shows who ended them, where and when, instead of the ride.
func BuildFilteredTicketTable(
	filter report.TicketFilter, catalog *catalog.Catalog, tickets iter.Seq2[station.Ticket, error],
) tabular.Table {
	table := BuildTicketTable(catalog, tickets)
	if filter.EndState == "" {
		return table
	}
	for i, column := range table.Columns {
		table.Columns[i].Optional = !slices.Contains(endedTicketColumnKeys, column.Key)
	}
	return table
}

// BuildSkippedNumberTable returns a table with one row for each of ranges.
func BuildSkippedNumberTable(catalog *catalog.Catalog, ranges []station.SkippedRange) tabular.Table {
	return tabular.Table{
		Key:   "skipped",
		Title: i18n.Key("Skipped numbers"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("numbers", i18n.Key("Numbers")),
			tabular.RequiredColumn("count", i18n.Key("Count")),
			tabular.RequiredColumn("terminal", i18n.Key("Window")),
			tabular.RequiredColumn("reason", i18n.Key("Reason")),
		},
		Rows: tabular.MapRows(ranges, func(skipped station.SkippedRange) tabular.Row {
			terminalName := ""
			if skipped.Terminal != 0 {
				terminalName = catalog.Terminal(skipped.Terminal).Name
			}
			return tabular.Row{skipped.String(), skipped.Len(), terminalName, tabular.TranslatedCell(skipped.Reason)}
		}),
	}
}

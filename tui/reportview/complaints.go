package reportview

import (
	"context"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/complaint"
	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/tui/tabular"
)

// BuildComplaintTable returns a table with the state and the opening text of each of complaints.
func BuildComplaintTable(complaints []complaint.Complaint) tabular.Table {
	return tabular.Table{
		Key:   "complaints",
		Title: i18n.Key("Complaints"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("order", i18n.Key("Order")),
			tabular.RequiredColumn("state", i18n.Key("State")),
			tabular.RequiredColumn("updated", i18n.Key("Time")),
			tabular.OptionalColumn("by", i18n.Key("By")),
			tabular.RequiredColumn("text", i18n.Key("Complaint")),
		},
		Rows: tabular.MapRows(complaints, buildComplaintRow),
	}
}

func buildComplaintRow(complaint complaint.Complaint) tabular.Row {
	state := i18n.Key("resolved")
	if complaint.IsOpen() {
		state = i18n.Key("unresolved")
	}
	return tabular.Row{
		complaint.Order.String(),
		tabular.TranslatedCell(state),
		complaint.LastRecord().At,
		complaint.LastRecord().Operator,
		complaint.History[0].Detail,
	}
}

var orderColumns = []tabular.Column{
	tabular.RequiredColumn("order", i18n.Key("Order")),
	tabular.RequiredColumn("sold_at", i18n.Key("Sold at")),
	tabular.OptionalColumn("terminal", i18n.Key("Window")),
	tabular.RequiredColumn("name", i18n.Key("Name")),
	tabular.RequiredColumn("phone", i18n.Key("Phone")),
	tabular.OptionalColumn("trip", i18n.Key("Trip")),
	tabular.OptionalColumn("total", i18n.Key("Amount")),
	tabular.OptionalColumn("state", i18n.Key("State")),
}

func buildOrderRow(catalog *catalog.Catalog, order station.Order) tabular.Row {
	trip := ""
	if len(order.Tickets) > 0 {
		trip = order.Tickets[0].Trip
	}
	return tabular.Row{
		order.ID.String(),
		order.Sold.At,
		catalog.Terminal(order.Sold.Terminal).Name,
		order.Buyer.Name,
		order.Buyer.Phone,
		trip,
		order.Total,
		tabular.TranslatedCell(order.State()),
	}
}

// BuildOrderTable returns a table with one row for each of orders.
func BuildOrderTable(catalog *catalog.Catalog, orders []station.Order) tabular.Table {
	return tabular.Table{
		Key:     "orders",
		Title:   i18n.Key("Orders"),
		Columns: orderColumns,
		Rows: tabular.MapRows(orders, func(order station.Order) tabular.Row {
			return buildOrderRow(catalog, order)
		}),
	}
}

// LoadComplaintDocument returns a document with the order orderID, its tickets and the history of its complaint.
func LoadComplaintDocument(
	ctx context.Context, complaints complaint.Service, orderID station.OrderID,
) (tabular.Document, error) {
	document := tabular.Document{Title: i18n.Key("Order")}
	catalog := complaints.Queries.Catalog()
	order, err := complaints.Queries.GetOrder(ctx, station.Actor{}, orderID)
	if err != nil {
		return document, err
	}
	complaint, err := complaints.GetByOrder(ctx, orderID)
	if err != nil {
		return document, err
	}
	document.Fields = tabular.BuildFields(orderColumns, buildOrderRow(catalog, order))
	document.Tables = []tabular.Table{
		BuildTicketTable(catalog, tabular.IterateSlice(order.Tickets)),
		buildComplaintHistoryTable(complaint.History),
	}
	return document, nil
}

func buildComplaintHistoryTable(history []report.AuditRecord) tabular.Table {
	return tabular.Table{
		Key:   "steps",
		Title: i18n.Key("Complaint"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("at", i18n.Key("Time")),
			tabular.RequiredColumn("by", i18n.Key("By")),
			tabular.RequiredColumn("step", i18n.Key("Action")),
			tabular.RequiredColumn("text", i18n.Key("Detail")),
		},
		Rows: tabular.MapRows(history, func(record report.AuditRecord) tabular.Row {
			return tabular.Row{record.At, record.Operator, tabular.TranslatedCell(record.Action), record.Detail}
		}),
	}
}

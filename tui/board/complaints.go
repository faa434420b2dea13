package board

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/complaint"
	"wicket/station/i18n"
	"wicket/tui"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

var orderSearchHint = i18n.Key("the ID's last 4 digits or more, a name or a phone")

func (b *Board) newComplaintList() screen {
	return &list[complaint.Complaint]{
		board:      b,
		searchHint: orderSearchHint,
		emptyText:  i18n.Key("No complaints. To open one, find its order under Orders."),
		fetch: func(ctx context.Context, query listQuery) (tabular.Document, []complaint.Complaint, error) {
			complaints, err := b.complaints.List(ctx, query.searchText)
			return tabular.NewListDocument(reportview.BuildComplaintTable(complaints)), complaints, err
		},
		buildItemKeyMap: func(selected complaint.Complaint) tui.KeyMap { return b.buildOrderKeyMap(selected.Order) },
	}
}

func (b *Board) newOrderList() screen {
	return &list[station.Order]{
		board:      b,
		searchHint: orderSearchHint,
		emptyText:  i18n.Key("No orders. Press / to search the last six months."),
		fetch: func(ctx context.Context, query listQuery) (tabular.Document, []station.Order, error) {
			orders, err := b.admin.Queries.Search(ctx, query.searchText)
			return tabular.NewListDocument(reportview.BuildOrderTable(b.catalog(), orders)), orders, err
		},
		buildItemKeyMap: func(order station.Order) tui.KeyMap { return b.buildOrderKeyMap(order.ID) },
	}
}

func (b *Board) buildOrderKeyMap(orderID station.OrderID) tui.KeyMap {
	return tui.KeyMap{tui.Bind("open", func() tea.Cmd { return b.openOrder(orderID) }, "enter")}
}

// openOrder opens the order orderID, with its tickets and the history of its complaint.
func (b *Board) openOrder(orderID station.OrderID) tea.Cmd {
	newHandler := func(title string, action complaint.Action) func() tea.Cmd {
		submit := b.newSubmitFunc(func(ctx context.Context, actor station.Actor, values []string) error {
			return b.complaints.RecordAction(ctx, actor, orderID, action, values[0])
		})
		return func() tea.Cmd { return b.openForm(title, submit, &tui.Field{Label: i18n.Key("Detail")}) }
	}
	return b.openOverlay(&readOnlyList{
		board:     b,
		title:     b.T("Order"),
		emptyText: i18n.Key("No complaint about this order."),
		fetch: func(ctx context.Context, _ listQuery) (tabular.Document, []struct{}, error) {
			document, err := reportview.LoadComplaintDocument(ctx, b.complaints, orderID)
			return document, nil, err
		},
		staticKeys: tui.KeyMap{
			tui.Bind("complain", newHandler(b.T("Open a complaint"), complaint.ActionOpen), "o"),
			tui.Bind("note", newHandler(b.T("Add a note"), complaint.ActionNote), "n"),
			tui.Bind("resolve", newHandler(b.T("Resolve the complaint"), complaint.ActionResolve), "r"),
		},
	})
}

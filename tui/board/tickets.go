package board

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/tui"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

// ticketCategories are the totals of a breakdown row whose tickets can be listed, in the order that Tab visits them.
var ticketCategories = []struct {
	title    string
	endState station.TicketState
}{
	{title: i18n.Key("Sold")},
	{title: i18n.Key("Refunded"), endState: station.TicketRefunded},
	{title: i18n.Key("Voided"), endState: station.TicketVoid},
	{title: i18n.Key("Exchanged"), endState: station.TicketExchanged},
}

// openFilteredTickets opens the tickets of ticketCategories[categoryIndex] in the breakdown row that is called
// rowName and that filter selects.
func (b *Board) openFilteredTickets(rowName string, filter report.TicketFilter, categoryIndex int) tea.Cmd {
	category := ticketCategories[categoryIndex]
	filter.EndState = category.endState
	nextIndex := wrapIndex(categoryIndex+1, len(ticketCategories))
	openNextCategory := func() tea.Cmd {
		b.popOverlay()
		return b.openFilteredTickets(rowName, filter, nextIndex)
	}
	return b.openOverlay(&readOnlyList{
		board: b,
		title: b.Translate(category.title) + " · " + rowName + " · " + b.renderPeriodTitle(filter.Period).String(),
		fetch: func(ctx context.Context, _ listQuery) (tabular.Document, []struct{}, error) {
			table := reportview.BuildFilteredTicketTable(filter, b.catalog(), b.reports.ScanTickets(ctx, filter))
			return tabular.NewListDocument(table), nil, nil
		},
		staticKeys: tui.KeyMap{tui.Bind(ticketCategories[nextIndex].title, openNextCategory, "right", "tab")},
	})
}

func (b *Board) openTickets(title string, tickets []station.Ticket) tea.Cmd {
	return b.openOverlay(&readOnlyList{
		board: b,
		title: title,
		fetch: func(context.Context, listQuery) (tabular.Document, []struct{}, error) {
			table := reportview.BuildTicketTable(b.catalog(), tabular.IterateSlice(tickets))
			return tabular.NewListDocument(table), nil, nil
		},
	})
}

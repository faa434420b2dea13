package board

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/tui"
	"wicket/tui/tabular"
)

var conflictTitles = map[station.ConflictKind]string{
	station.ConflictSeatLost:      i18n.Key("Sold without a seat"),
	station.ConflictCancelled:     i18n.Key("Sold for a cancelled bus"),
	station.ConflictDuplicateID:   i18n.Key("Two tickets for one ID"),
	station.ConflictNotBooked:     i18n.Key("Not booked"),
	station.ConflictEntriesLost:   i18n.Key("Lost entries"),
	station.ConflictDispatchClash: i18n.Key("Offline change clashed"),
}

func (b *Board) newConflictList() screen {
	return &list[station.Conflict]{
		board:        b,
		pollInterval: fastPollInterval,
		emptyText:    i18n.Key("There are no conflicts."),
		fetch: func(ctx context.Context, _ listQuery) (tabular.Document, []station.Conflict, error) {
			conflicts, err := b.listOpenConflicts(ctx)
			return tabular.NewListDocument(b.buildConflictTable(conflicts)), conflicts, err
		},
		buildItemKeyMap: b.buildConflictKeyMap,
	}
}

func (b *Board) listOpenConflicts(ctx context.Context) ([]station.Conflict, error) {
	const includeResolved = false
	return b.admin.Queries.ListConflicts(ctx, includeResolved)
}

func (b *Board) buildConflictTable(conflicts []station.Conflict) tabular.Table {
	return tabular.Table{
		Title: i18n.Key("Conflicts"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("at", i18n.Key("Time")),
			tabular.RequiredColumn("terminal", i18n.Key("Terminal")),
			tabular.RequiredColumn("kind", i18n.Key("Reason")),
			tabular.RequiredColumn("ticket", i18n.Key("Ticket")),
			tabular.RequiredColumn("amount", i18n.Key("Amount")),
			tabular.OptionalColumn("detail", i18n.Key("Detail")),
			tabular.OptionalColumn("id", i18n.Key("Conflict")),
		},
		Rows: tabular.MapRows(conflicts, func(conflict station.Conflict) tabular.Row {
			return tabular.Row{
				conflict.At,
				b.catalog().Terminal(conflict.Terminal).Name,
				tabular.TranslatedCell(conflictTitles[conflict.Kind]),
				conflict.Ticket.String(),
				conflict.Amount,
				conflict.Detail,
				strconv.FormatInt(int64(conflict.ID), 10),
			}
		}),
	}
}

func (b *Board) buildConflictKeyMap(conflict station.Conflict) tui.KeyMap {
	allowed := conflict.AllowedResolutions()
	hasOrder := conflict.Kind != station.ConflictNotBooked && conflict.Ticket != 0
	return tui.KeyMap{
		tui.Bind("reseat", func() tea.Cmd { return b.openReseatForm(conflict) }, "s").
			EnabledIf(slices.Contains(allowed, station.ResolutionReseat)),
		tui.Bind("refund", func() tea.Cmd { return b.confirmConflictRefund(conflict) }, "r").
			EnabledIf(slices.Contains(allowed, station.ResolutionRefund)),
		tui.Bind("accept", func() tea.Cmd { return b.confirmConflictAccept(conflict) }, "a").
			EnabledIf(slices.Contains(allowed, station.ResolutionAccept)),
		tui.Bind("its order", func() tea.Cmd { return b.openTicketOrder(conflict.Ticket) }, "o").EnabledIf(hasOrder),
	}
}

func (b *Board) formatConflictTitle(conflict station.Conflict) string {
	return b.Translate(conflictTitles[conflict.Kind]) + " · " + conflict.Ticket.String()
}

// openReseatForm prompts for the target departure. An empty trip means the ticket's own departure.
func (b *Board) openReseatForm(conflict station.Conflict) tea.Cmd {
	actor := b.actor()
	today := b.admin.Today()
	submit := func(values []string) tea.Cmd {
		trip := values[0]
		dateText := values[1]
		reseat := func(ctx context.Context) (receipt station.Receipt, err error) {
			var target station.DepartureID
			if trip != "" {
				target, err = b.resolveTarget(trip, dateText, today)
				if err != nil {
					return station.Receipt{}, err
				}
			}
			return b.admin.ResolveConflict(ctx, actor, conflict.ID, station.ResolutionReseat, target)
		}
		return b.runAction(reseat, b.showResolution)
	}
	tripHint := b.T("the same")
	if conflict.Kind == station.ConflictCancelled {
		tripHint = b.T("like K102")
	}
	return b.openForm(b.formatConflictTitle(conflict), submit, newTargetFields(tripHint, today)...)
}

func (b *Board) confirmConflictRefund(conflict station.Conflict) tea.Cmd {
	question := b.T("Record that the passenger gets %s back?", b.formatMoney(conflict.Amount))
	return b.confirmResolution(conflict, station.ResolutionRefund, question)
}

func (b *Board) confirmConflictAccept(conflict station.Conflict) tea.Cmd {
	question := b.T("Close this conflict and change nothing?")
	if conflict.Kind == station.ConflictEntriesLost {
		question = b.T("Put the withheld seats back on sale?")
	}
	return b.confirmResolution(conflict, station.ResolutionAccept, question)
}

// confirmResolution shows question, and then applies resolution, which must not need a target departure.
func (b *Board) confirmResolution(conflict station.Conflict, resolution station.Resolution, question string) tea.Cmd {
	const noTarget station.DepartureID = 0
	actor := b.actor()
	resolve := func(ctx context.Context) (station.Receipt, error) {
		return b.admin.ResolveConflict(ctx, actor, conflict.ID, resolution, noTarget)
	}
	submit := func([]string) tea.Cmd { return b.runAction(resolve, b.showResolution) }
	return b.openConfirmation(b.formatConflictTitle(conflict), submit, question)
}

// showResolution reports the new seats and the payments of receipt, and closes the form.
func (b *Board) showResolution(receipt station.Receipt) tea.Cmd {
	sentences := []string{b.T("Done.")}
	for _, ticket := range receipt.Changed {
		if ticket.State == station.TicketIssued {
			sentences = append(sentences, b.T("Ticket %s now has seat %s on %s at %s; reprint it.",
				ticket.Number, cmp.Or(ticket.Seat.String(), "–"), ticket.Trip, b.catalog().FormatTime(ticket.Departs)))
		}
	}
	for _, payment := range receipt.Payments {
		amount := b.formatMoney(-payment.Amount)
		sentences = append(sentences, b.T("Pay back %s by %s, from the office.", amount, payment.Method))
	}
	b.showSuccess(sentences...)
	return b.closeOverlay()
}

// openTicketOrder opens the order of the ticket number, which has the buyer's name and phone number.
func (b *Board) openTicketOrder(number station.TicketNumber) tea.Cmd {
	findOrder := func(ctx context.Context) (station.OrderID, error) {
		_, order, err := b.admin.Queries.GetTicket(ctx, station.Actor{}, number)
		return order.ID, err
	}
	return b.runAction(findOrder, b.openOrder)
}

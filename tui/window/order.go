package window

import (
	"context"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/ticketing"
	"wicket/tui"
)

// orderScreen shows one order, and what can be done to it. Its rows are the tickets, and then the extras.
type orderScreen struct {
	baseScreen
	w *Window
	orderView
	selectedIndex int
	marked        map[int]bool // by row
}

type orderView struct {
	order    station.Order
	previews []preview // one for each row
}

func (w *Window) buildOrderView(order station.Order) orderView {
	view := orderView{order: order}
	for _, ticket := range order.Tickets {
		p := w.buildTicketPreview(ticket, order.Extras)
		p.code = nil // only a logged reprint makes another code that boards
		if !ticket.State.IsValidForTravel() {
			p.title = i18n.Capitalize(w.T("%s", ticket.State))
			p.text = p.text.WithStyle(tui.StyleDim)
		}
		view.previews = append(view.previews, p)
	}
	if len(order.Extras) > 0 {
		view.previews = append(
			view.previews,
			slices.Repeat([]preview{w.buildReceiptPreview(order)}, len(order.Extras))...)
	}
	return view
}

// openOrder shows an order with one ticket chosen, and calls onDone, which may be nil.
func (w *Window) openOrder(
	order station.Order,
	number station.TicketNumber,
	onDone func(*orderScreen) tea.Cmd,
) tea.Cmd {
	buildView := func(context.Context) (orderView, error) { return w.buildOrderView(order), nil }
	return w.runBlocking(buildView, func(view orderView, _ error) tea.Cmd {
		o := &orderScreen{w: w, orderView: view, marked: map[int]bool{}}
		o.selectedIndex = slices.Index(listNumbers(order.Tickets), number)
		if o.selectedIndex < 0 {
			o.selectedIndex = max(
				slices.IndexFunc(order.Tickets, func(t station.Ticket) bool { return t.State.IsValidForTravel() }),
				0,
			)
		}
		w.pushScreen(o)
		if onDone == nil {
			return nil
		}
		return onDone(o)
	})
}

// reload loads the order again after a change.
func (o *orderScreen) reload() tea.Cmd {
	w := o.w
	id := o.order.ID
	clear(o.marked)
	return w.runBlocking(func(ctx context.Context) (orderView, error) {
		order, err := w.sales.Queries.GetOrder(ctx, station.Actor{}, id)
		return w.buildOrderView(order), err
	}, func(view orderView, err error) tea.Cmd {
		if err != nil { // The change is committed, and its notice must stay on the screen.
			return w.goHome()
		}
		if len(view.order.Tickets) > len(o.order.Tickets) {
			o.selectedIndex = len(o.order.Tickets) // the first that an exchange has added
		}
		o.orderView = view
		return nil
	})
}

func (o *orderScreen) keyMap() tui.KeyMap {
	count := len(o.previews)
	tickets := o.listSelectedTickets()
	hasOnlyTickets := len(tickets) == len(o.listSelectedRows())
	isRefundable := o.isRowRefundable(o.listSelectedRows()[0])
	return tui.KeyMap{
		tui.Bind("back", o.w.popScreen, "esc", "-"),
		tui.Bind("hand over", o.handOver, "f3").EnabledIf(o.isAwaitingPickup()),
		tui.Bind("void it", o.void, "f2").EnabledIf(isRefundable),
		tui.Bind("refund", o.refund, "f4", "ctrl+r").EnabledIf(isRefundable),
		tui.Bind("exchange", o.exchange, "f6").EnabledIf(isRefundable && hasOnlyTickets),
		tui.Bind("reprint", o.reprint, "f8", "ctrl+p").
			EnabledIf(hasOnlyTickets && tickets[0].State.IsValidForTravel()),
		tui.Bind("lost", o.reissue, "l").EnabledIf(hasOnlyTickets && tickets[0].State == station.TicketIssued),
		tui.Bind("receipt", func() tea.Cmd { return o.w.printReceipt(o.order.ID) }, "f12", "ctrl+y").Hidden(),
		tui.Bind("mark", o.toggleMark, "space").EnabledIf(count > 1),
		tui.Bind("mark all", o.markAll, "*").EnabledIf(count > 1).Hidden(),
		tui.Bind("up", func() tea.Cmd {
			o.selectedIndex = tui.MoveSelection(o.selectedIndex, -1, count)
			return nil
		}, "up").Hidden(),
		tui.Bind("down", func() tea.Cmd {
			o.selectedIndex = tui.MoveSelection(o.selectedIndex, 1, count)
			return nil
		}, "down").Hidden(),
	}
}

// isAwaitingPickup reports whether this is an online order that its buyer has yet to collect.
func (o *orderScreen) isAwaitingPickup() bool {
	return o.order.IsAwaitingPickup()
}

func (o *orderScreen) toggleMark() tea.Cmd {
	o.marked[o.selectedIndex] = !o.marked[o.selectedIndex]
	return nil
}

func (o *orderScreen) markAll() tea.Cmd {
	for row := range o.previews {
		// The extras of tickets end with them, as their terms say.
		isOwnRow := row < len(o.order.Tickets) || len(o.order.Tickets) == 0
		o.marked[row] = isOwnRow && o.isRowRefundable(row) && len(o.previews) > 1
	}
	return nil
}

// listSelectedRows returns what an action applies to: the marked rows, or else the chosen one.
func (o *orderScreen) listSelectedRows() []int {
	var rows []int
	for row := range o.previews {
		if o.marked[row] {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return []int{o.selectedIndex}
	}
	return rows
}

// getExtra returns the extra of a row, unless that is a ticket's.
func (o *orderScreen) getExtra(row int) (extra station.Extra, isExtra bool) {
	if row < len(o.order.Tickets) {
		return station.Extra{}, false
	}
	return o.order.Extras[row-len(o.order.Tickets)], true
}

// getSelectedTicket returns the ticket of the chosen row, or of its extra.
func (o *orderScreen) getSelectedTicket() (station.Ticket, bool) {
	if extra, isExtra := o.getExtra(o.selectedIndex); isExtra {
		return o.order.Ticket(extra.Ticket)
	}
	return o.order.Tickets[o.selectedIndex], true
}

func (o *orderScreen) isRowRefundable(row int) bool {
	if extra, isExtra := o.getExtra(row); isExtra {
		return extra.State == station.TicketIssued
	}
	return ticketing.IsRefundable(o.w.catalog(), o.order.Tickets[row])
}

func (o *orderScreen) listSelectedTickets() []station.Ticket {
	var tickets []station.Ticket
	for _, row := range o.listSelectedRows() {
		if row < len(o.order.Tickets) {
			tickets = append(tickets, o.order.Tickets[row])
		}
	}
	return tickets
}

func (o *orderScreen) buildSelection() ticketing.Selection {
	selection := ticketing.Selection{Order: o.order.ID, Numbers: listNumbers(o.listSelectedTickets())}
	for _, row := range o.listSelectedRows() {
		if extra, isExtra := o.getExtra(row); isExtra {
			selection.ExtraLines = append(selection.ExtraLines, extra.Line)
		}
	}
	return selection
}

func (o *orderScreen) reprint() tea.Cmd {
	w := o.w
	tickets := o.listSelectedTickets()
	copies := slices.DeleteFunc(slices.Clone(tickets), func(ticket station.Ticket) bool {
		return w.printing.isOriginalWaiting(ticket.Number)
	})
	return w.reprintTickets(tickets, o.order.Extras, func() tea.Cmd {
		if len(copies) == 0 {
			return nil
		}
		return w.showSuccess(w.T("A copy of %s is logged.", formatNumbers(copies)))
	})
}

// reprintTickets prints tickets again. Each is a logged copy, unless its original is still waiting to be printed.
func (w *Window) reprintTickets(tickets []station.Ticket, extras []station.Extra, onDone func() tea.Cmd) tea.Cmd {
	items := make([]printItem, len(tickets))
	for i, ticket := range tickets {
		items[i] = printItem{ticket: ticket, extras: extras, isCopy: !w.printing.isOriginalWaiting(ticket.Number)}
	}
	return w.runWithApproval(w.actor(), func(_ context.Context, actor station.Actor) (printJob, error) {
		if err := w.logCopies(actor, items); err != nil {
			return printJob{}, err
		}
		return w.submitItems(items, false), nil
	}, func(job printJob, _ station.Actor) tea.Cmd {
		w.printing.removeTickets(tickets) // Another key press before the job ends prints a copy.
		return tea.Batch(w.watchPrintJob(job), onDone())
	})
}

func (o *orderScreen) handOver() tea.Cmd {
	w := o.w
	field := &tui.Field{Label: i18n.Key("Last 4 digits"), NormalizeWidth: true}
	request := ticketing.CollectRequest{Key: station.NewIdempotencyKey(), Code: o.order.Pickup.Code}
	collect := func() tea.Cmd {
		request.PhoneLast4 = field.Value()
		field.SetValue("")
		return w.runWithApproval(w.actor(), func(ctx context.Context, actor station.Actor) (printJob, error) {
			request.Actor = actor
			order, err := w.sales.Collect(ctx, request)
			if err != nil {
				return printJob{}, err
			}
			valid := slices.DeleteFunc(
				order.Tickets,
				func(t station.Ticket) bool { return !t.State.IsValidForTravel() },
			)
			return w.printTickets(valid, order.Extras, nil), nil
		}, func(job printJob, _ station.Actor) tea.Cmd {
			return tea.Batch(
				w.popScreen(),
				w.showSuccess(w.T("Handed over %s.", formatNumbers(listItemTickets(job.items)))),
				w.watchPrintJob(job),
				o.reload(),
			)
		})
	}
	return w.pushScreen(&dialog{
		w:       w,
		title:   w.T("Hand over"),
		body:    wrapDialogText(w.T("Ask for the end of the phone number that the order was made with.")),
		form:    &tui.Form{Fields: []*tui.Field{field}},
		actions: tui.KeyMap{tui.Bind("print", collect, "enter", "+")},
	})
}

func (o *orderScreen) render(width, height int) tui.Lines {
	const maxTableWidth = 60
	w := o.w
	left := min(width-previewWidth-gutter, maxTableWidth)
	details := o.renderDetails(left)
	table := tui.Table{
		Columns: []tui.Column{
			{Title: "  " + w.T("Ticket")},
			{Title: w.T("Seat"), AlignRight: true},
			{Title: w.T("Fare"), AlignRight: true},
			{Title: w.T("State"), Flex: true},
		},
		RowCount:      len(o.previews),
		SelectedIndex: o.selectedIndex,
		RenderRow:     o.renderRow,
	}.Render(left, height-len(details)-1)
	panels := tui.JoinHorizontal(
		tui.JoinVertical(table, tui.Lines{nil}, details),
		left+gutter,
		o.previews[o.selectedIndex].renderBox(height),
	)
	return panels.Center(width, max(height*2/3, len(panels)))
}

func (o *orderScreen) renderRow(row int) []tui.Line {
	const maxNameWidth = 14
	mark := "  "
	if o.marked[row] {
		mark = "✓ "
	}
	renderCells := func(name, detail string, amount station.Money, state station.TicketState) []tui.Line {
		style := tui.StyleError
		if state.IsValidForTravel() {
			style = tui.StyleSuccess
		}
		nameCell := tui.StylePlain.Render(mark + name)
		return []tui.Line{
			nameCell.FitWidth(min(nameCell.Width(), maxNameWidth)), tui.StylePlain.Render(detail),
			tui.StylePlain.Render(o.w.formatMoney(amount)), style.Render(o.w.T("%s", state)),
		}
	}
	if extra, isExtra := o.getExtra(row); isExtra {
		return renderCells(o.w.formatItem(extra.ID), "×"+strconv.Itoa(extra.Count), extra.Amount, extra.State)
	}
	ticket := o.order.Tickets[row]
	seat := ticket.Seat.String()
	if len(station.ListDepartureIDs(o.order.Tickets)) > 1 {
		seat = ticket.Trip + " " + seat
	}
	return renderCells(ticket.Number.String(), seat, ticket.Fare, ticket.State)
}

func (o *orderScreen) renderDetails(width int) tui.Lines {
	w := o.w
	order := o.order
	ticket, hasTicket := o.getSelectedTicket()
	var details tui.Lines
	add := func(label, value string) {
		if value != "" {
			details = append(details, renderLabeledValue("  "+label, tui.StylePlain.Render(value), width-1))
		}
	}
	formatTimeAndTerminal := func(metadata station.Metadata) string {
		if metadata.At.IsZero() {
			return ""
		}
		return w.toLocalTime(metadata.At).Format("01-02 15:04 ") + w.catalog().Terminal(metadata.Terminal).Name
	}
	add(w.T("Order"), order.ID.String())
	add(w.T("Sold"), formatTimeAndTerminal(order.Sold))
	for _, payment := range order.Payments {
		add(w.formatMethod(payment.Method), w.formatMoney(payment.Amount))
		add(w.T("Reference"), payment.Reference)
	}
	add(w.T("Buyer"), order.Buyer.Name)
	add(w.T("Collected"), formatTimeAndTerminal(order.Collected))
	if hasTicket && ticket.State != station.TicketIssued {
		add(i18n.Capitalize(w.T("%s", ticket.State)), formatTimeAndTerminal(ticket.Changed.Metadata))
	}
	if o.isAwaitingPickup() {
		details = append(details, tui.StyleWarning.Render("  "+w.T("Not collected yet.")))
	}
	if _, isCancelled := w.catalog().GetDepartureTime(ticket); hasTicket && isCancelled {
		details = append(details, tui.StyleError.Render("  "+w.T("The departure is cancelled.")))
	}
	return details
}

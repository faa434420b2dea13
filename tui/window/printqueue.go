package window

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/tui/printer"
)

// printItem is a ticket or another document to print.
type printItem struct {
	// A ticket's document is built at each attempt, so that it has the current time and gate.
	ticket station.Ticket
	extras []station.Extra
	isCopy bool

	document printer.Document // used if ticket is zero
}

func (i printItem) isTicket() bool { return i.ticket.Number != 0 }

func listItemTickets(items []printItem) []station.Ticket {
	var tickets []station.Ticket
	for _, item := range items {
		if item.isTicket() {
			tickets = append(tickets, item.ticket)
		}
	}
	return tickets
}

// submitItems hands items to the spooler as one job.
func (w *Window) submitItems(items []printItem, opensDrawer bool) printJob {
	job := printer.Job{OpenDrawer: opensDrawer}
	for _, item := range items {
		if !item.isTicket() {
			job.Documents = append(job.Documents, item.document)
			continue
		}
		job.Documents = append(job.Documents, printer.BuildTicketDocuments(
			w.catalog(), w.spooler.Language(), []station.Ticket{item.ticket}, item.isCopy, item.extras...)...)
	}
	return printJob{items: items, outcome: w.spooler.Submit(job)}
}

// logCopies adds each copy among items to the audit log.
func (w *Window) logCopies(actor station.Actor, items []printItem) error {
	for _, item := range items {
		if !item.isCopy {
			continue
		}
		if err := w.sales.LogReprint(actor, item.ticket); err != nil {
			return err
		}
	}
	return nil
}

// printAgain logs the copies among items, and prints each item as its own job, so that another jam leaves only one
// in doubt. It skips a ticket that has been refunded or voided meanwhile.
func (w *Window) printAgain(ctx context.Context, actor station.Actor, items []printItem) ([]printJob, error) {
	var validItems []printItem
	for _, item := range items {
		if item.isTicket() {
			// Offline, another terminal's ticket cannot be read. It is then printed as it was.
			if current, _, err := w.sales.Queries.GetTicket(ctx, station.Actor{}, item.ticket.Number); err == nil {
				item.ticket = current
			}
			if !item.ticket.State.IsValidForTravel() {
				continue
			}
		}
		validItems = append(validItems, item)
	}
	if err := w.logCopies(actor, validItems); err != nil {
		return nil, err
	}
	jobs := make([]printJob, len(validItems))
	for i, item := range validItems {
		jobs[i] = w.submitItems([]printItem{item}, false)
	}
	return jobs, nil
}

// printWaiting prints everything that a fault of the printer has held up.
func (w *Window) printWaiting() tea.Cmd {
	items := slices.Clone(w.printing.waiting)
	// They leave the list now, so that a second key press cannot print them twice.
	w.printing.waiting = nil
	actor := w.actor()
	return w.runBlocking(func(ctx context.Context) ([]printJob, error) {
		return w.printAgain(ctx, actor, items)
	}, func(jobs []printJob, err error) tea.Cmd {
		if err != nil {
			w.printing.waiting = append(items, w.printing.waiting...)
			return w.showError(err)
		}
		watchers := make([]tea.Cmd, len(jobs))
		for i, job := range jobs {
			watchers[i] = w.watchPrintJob(job)
		}
		return tea.Sequence(watchers...)
	})
}

// pollPrinter asks the printer for its status while there is a warning, so that the warning ends with its cause.
func (w *Window) pollPrinter() tea.Cmd {
	if w.printing.isPolling || !w.printing.hasWarning() && !w.printing.isPaperLow {
		return nil
	}
	w.printing.isPolling = true
	return func() tea.Msg {
		result := <-w.spooler.Submit(printer.Job{})
		return resultMsg(func() tea.Cmd {
			w.printing.isPolling = false
			if w.printing.hasWarning() || w.printing.isPaperLow { // unless it was dismissed meanwhile
				w.printing.recordResult(nil, result)
			}
			return nil
		})
	}
}

// printerStatus is the printer's fault, and what it has held up. Both stay on the screen until resolved or dismissed.
type printerStatus struct {
	waiting    []printItem // oldest first
	failure    error       // of the latest job or poll
	isPaperLow bool
	isPolling  bool
}

func (p *printerStatus) hasWarning() bool { return p.failure != nil || len(p.waiting) > 0 }

// recordResult adds the items of a failed job to the waiting ones. A ticket that may have come out becomes a copy.
func (p *printerStatus) recordResult(items []printItem, result printer.JobResult) {
	p.removeTickets(listItemTickets(items))
	p.isPaperLow = result.PaperLow
	p.failure = result.Err
	if result.Err == nil {
		return
	}
	mayHavePrinted := station.GetErrorCode(result.Err) != printer.CodeNotPrinted
	for _, item := range items {
		item.isCopy = item.isCopy || mayHavePrinted && item.isTicket()
		p.waiting = append(p.waiting, item)
	}
}

// removeTickets drops tickets that have been printed, or need not be.
func (p *printerStatus) removeTickets(tickets []station.Ticket) {
	numbers := listNumbers(tickets)
	p.waiting = slices.DeleteFunc(p.waiting, func(item printItem) bool {
		return slices.Contains(numbers, item.ticket.Number)
	})
}

// isOriginalWaiting reports whether the ticket with number is known never to have been printed.
func (p *printerStatus) isOriginalWaiting(number station.TicketNumber) bool {
	return slices.ContainsFunc(p.waiting, func(item printItem) bool {
		return item.ticket.Number == number && !item.isCopy
	})
}

func (p *printerStatus) dismiss() tea.Cmd {
	*p = printerStatus{isPolling: p.isPolling}
	return nil
}

func (p *printerStatus) formatWarning(language i18n.Language) string {
	state := language.T("The printer is ready.")
	if p.failure != nil {
		state = language.FormatErrorSentence(p.failure)
	}
	switch tickets := listItemTickets(p.waiting); {
	case len(tickets) > 0:
		return "! " + language.T("Sold but not printed: %s. F8 prints all. %s", formatNumbers(tickets), state)
	case len(p.waiting) > 0:
		return "! " + language.T("Slips not printed: %d. F8 prints all. %s", len(p.waiting), state)
	case p.failure != nil:
		return "! " + state
	case p.isPaperLow:
		return "! " + language.T("The printer is low on paper.")
	}
	return ""
}

package window

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/tui/printer"
)

func (w *Window) buildReceiptDocument(order station.Order) printer.Document {
	return printer.BuildReceiptDocument(w.catalog(), w.spooler.Language(), order)
}

func (w *Window) buildReceiptPreview(order station.Order) preview {
	return newPreview(w.buildReceiptDocument(order))
}

// printDocument hands a document that is not a ticket to the spooler, and opens the drawer if cash moved.
func (w *Window) printDocument(document printer.Document, payments []station.Payment) printJob {
	return w.submitItems([]printItem{{document: document}}, hasCash(payments))
}

// printMutation prints the new tickets of an exchange, or else the slip of a refund or a void.
func (w *Window) printMutation(receipt station.Receipt) printJob {
	if len(receipt.Issued) > 0 {
		return w.printTickets(receipt.Issued, receipt.Extras, receipt.Payments)
	}
	return w.printDocument(printer.BuildSlipDocument(w.catalog(), w.spooler.Language(), receipt), receipt.Payments)
}

// printReceipt prints the receipt of an order, which it reads again because the order may have changed.
func (w *Window) printReceipt(id station.OrderID) tea.Cmd {
	readAndPrint := func(ctx context.Context) (printJob, error) {
		order, err := w.sales.Queries.GetOrder(ctx, station.Actor{}, id)
		if err != nil {
			return printJob{}, err
		}
		return w.printDocument(w.buildReceiptDocument(order), nil), nil
	}
	return w.runBlocking(readAndPrint, func(job printJob, err error) tea.Cmd {
		if err != nil {
			return w.showError(err)
		}
		return tea.Batch(w.showSuccess(w.T("The receipt is on its way to the printer.")), w.watchPrintJob(job))
	})
}

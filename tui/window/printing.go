package window

import (
	"image/color"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/boombuler/barcode/qr"

	"wicket/station"
	"wicket/tui"
	"wicket/tui/printer"
)

// printJob is a job that the spooler has.
type printJob struct {
	items   []printItem
	outcome <-chan printer.JobResult
}

// printTickets hands tickets to the spooler, each with its own of extras, and opens the drawer if cash moved.
// It is called in the command that made them, so they print even if the screen is lost.
func (w *Window) printTickets(
	tickets []station.Ticket, extras []station.Extra, payments []station.Payment,
) printJob {
	items := make([]printItem, len(tickets))
	for i, ticket := range tickets {
		items[i] = printItem{ticket: ticket, extras: extras}
	}
	return w.submitItems(items, hasCash(payments))
}

func hasCash(payments []station.Payment) bool {
	return slices.ContainsFunc(
		payments,
		func(payment station.Payment) bool { return payment.Method == station.MethodCash },
	)
}

// watchPrintJob records the job's result when the spooler reports it.
func (w *Window) watchPrintJob(job printJob) tea.Cmd {
	return func() tea.Msg {
		result := <-job.outcome
		if result.Err != nil {
			w.sales.Log.Warn("not printed", "tickets", formatNumbers(listItemTickets(job.items)), "cause", result.Err)
		}
		return resultMsg(func() tea.Cmd {
			w.printing.recordResult(job.items, result)
			return nil
		})
	}
}

const (
	previewColumns = 33 // the narrow paper, and room for a ticket's QR code with a margin
	previewWidth   = previewColumns + 4
)

// preview is a document as the screen shows it.
type preview struct {
	title      string
	text, code tui.Lines
}

func (w *Window) buildTicketPreview(ticket station.Ticket, extras []station.Extra) preview {
	return newPreview(
		printer.BuildTicketDocuments(w.catalog(), w.spooler.Language(), []station.Ticket{ticket}, false, extras...)[0],
	)
}

func newPreview(document printer.Document) preview {
	var p preview
	for _, line := range document.RenderLines(previewColumns) {
		switch {
		case line.Large:
			p.text = append(p.text, tui.StyleStrong.Render(line.Text))
		case line.Text == strings.Repeat("-", previewColumns):
			p.text = append(p.text, tui.NewSeparator(previewColumns))
		default:
			p.text = append(p.text, tui.StylePlain.Render(line.Text))
		}
	}
	if document.QR != "" {
		p.code = renderQRCode(document.QR)
	}
	return p
}

// renderQRCode draws a QR code two modules to a cell, which a scanner can read off the screen.
func renderQRCode(text string) tui.Lines {
	const margin = 2
	code, err := qr.Encode(text, qr.M, qr.Auto)
	if err != nil {
		return nil
	}
	size := code.Bounds().Dx()
	getModule := func(x, y int) int {
		if x < 0 || y < 0 || x >= size || y >= size || color.GrayModel.Convert(code.At(x, y)) != (color.Gray{}) {
			return 0
		}
		return 1
	}
	var lines tui.Lines
	for y := -margin; y < size+margin; y += 2 {
		var row strings.Builder
		for x := -margin; x < size+margin; x++ {
			row.WriteString([]string{" ", "▀", "▄", "█"}[getModule(x, y)+2*getModule(x, y+1)])
		}
		lines = append(lines, tui.StyleQRCode.Render(row.String()).AlignCenter(previewColumns))
	}
	return lines
}

// renderBox frames the preview in at most height lines, with its code if there is room.
func (p preview) renderBox(height int) tui.Lines {
	body := p.text
	if len(p.code) > 0 && len(body)+len(p.code)+3 <= height {
		body = tui.JoinVertical(body, tui.Lines{nil}, p.code)
	}
	return tui.RenderBox(p.title, body.FitHeight(min(len(body), height-2)), previewWidth)
}

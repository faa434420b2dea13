package window

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/ticketing"
	"wicket/tui"
)

const maxScansShown = 50

// boardingScreen checks tickets as passengers board.
type boardingScreen struct {
	baseScreen
	w            *Window
	code         tui.Field
	departure    *station.Departure // nil lets any bus board that leaves about now
	scans        []scanResult       // newest first
	boardedCount int
	lastCode     string
}

type scanResult struct {
	at     time.Time
	ticket station.Ticket
	err    error
}

func newBoardingScreen(w *Window) *boardingScreen {
	return &boardingScreen{w: w, code: tui.Field{NormalizeWidth: true}}
}

func (b *boardingScreen) keyMap() tui.KeyMap {
	return tui.KeyMap{
		tui.Bind("board", b.submitCode, "enter", "+"),
		tui.Bind("back", b.w.popScreen, "esc", "-"),
		tui.Bind("next bus", func() tea.Cmd { return b.cycleDeparture(1) }, "down", "tab", "*"),
		tui.Bind("previous bus", func() tea.Cmd { return b.cycleDeparture(-1) }, "up", "shift+tab"),
		tui.Bind("undo boarding", b.undoBoarding, "/"),
	}
}

func (b *boardingScreen) focusedField() *tui.Field { return &b.code }

func (b *boardingScreen) getInputTarget() tui.InputTarget {
	accepts := func(_, text string) bool { return isNumeric(strings.TrimSuffix(text, "/")) && !tui.IsLongNumber(text) }
	return tui.InputTarget{Accepts: accepts, DetectsTypedNumbers: true}
}

func (b *boardingScreen) getDepartureTime(departure *station.Departure) time.Time {
	return ticketing.GetDepartureTimeAt(b.w.catalog(), departure, b.w.sales.Terminal.Station)
}

// cycleDeparture moves the gate's departure by offset in the list of those that are boarding.
func (b *boardingScreen) cycleDeparture(offset int) tea.Cmd {
	w := b.w
	listDepartures := func(context.Context) ([]*station.Departure, error) {
		return ticketing.ListBoardingDepartures(w.catalog(), w.sales.Terminal.Station, w.sales.Now()), nil
	}
	return w.runBlocking(listDepartures, func(departures []*station.Departure, _ error) tea.Cmd {
		index := slices.IndexFunc(
			departures,
			func(d *station.Departure) bool { return b.departure != nil && d.ID == b.departure.ID },
		)
		choices := append([]*station.Departure{nil}, departures...)
		b.departure = choices[tui.MoveSelection(index+1, offset, len(choices))]
		b.boardedCount = 0
		return nil
	})
}

func (b *boardingScreen) submitCode() tea.Cmd {
	code := b.code.Value()
	b.code.SetValue("")
	return b.handleScan(code)
}

func (b *boardingScreen) handleScan(code string) tea.Cmd {
	w := b.w
	request := ticketing.BoardRequest{Actor: w.actor(), Code: code}
	if request.Code == "" {
		return nil
	}
	if b.departure != nil {
		request.Departure = b.departure.ID
	}
	b.lastCode = request.Code
	board := func(ctx context.Context) (station.Ticket, error) { return w.sales.Board(ctx, request) }
	return w.runBlocking(board, func(ticket station.Ticket, err error) tea.Cmd {
		b.scans = slices.Insert(b.scans[:min(len(b.scans), maxScansShown)], 0, scanResult{w.sales.Now(), ticket, err})
		if err != nil {
			return tea.Raw("\a") // whoever scans is looking at the passenger
		}
		b.boardedCount++
		return nil
	})
}

func (b *boardingScreen) render(width, height int) tui.Lines {
	w := b.w
	bus := tui.StylePlain.Render(b.w.T("any that leaves soon"))
	if b.departure != nil {
		last := b.departure.Calls[len(b.departure.Calls)-1].Stop
		departureTime := b.getDepartureTime(b.departure).Format(timeOfDayLayout)
		bus = tui.StyleAccent.Render(departureTime + "  " + b.departure.Trip + "  " + w.catalog().StopName(last))
	}
	b.code.Placeholder = w.T("scan a ticket, or type its number")
	lines := tui.Lines{
		tui.Justify(
			tui.Concat(tui.RenderPrompt(w.T("Bus"), false).FitWidth(promptWidth), bus),
			tui.StyleDim.Render(w.T("%d boarded", b.boardedCount)),
			width,
		),
		tui.Concat(
			tui.RenderPrompt(w.T("Ticket"), true).FitWidth(promptWidth),
			b.code.Render(width-promptWidth, true),
		),
		nil,
	}
	lines = tui.JoinVertical(lines, b.renderResultBanner(width), tui.Lines{nil})
	for _, earlier := range b.scans[min(len(b.scans), 1):] {
		style, mark, text := b.describeScan(earlier)
		lines = append(
			lines,
			tui.JoinWithSpacing(
				2,
				tui.StyleDim.Render("  "+w.toLocalTime(earlier.at).Format(time.TimeOnly)),
				style.Render(mark).FitWidth(promptWidth),
				tui.StyleDim.Render(text),
			).FitWidth(width),
		)
	}
	return lines.FitHeight(height)
}

// renderResultBanner draws the result of the last scan, large enough to read from a distance.
func (b *boardingScreen) renderResultBanner(width int) tui.Lines {
	const lines = 6
	if len(b.scans) == 0 {
		return tui.RenderBox(
			b.w.T("Boarding"),
			tui.Lines{tui.StyleDim.Render(b.w.T("Each scan's answer shows here."))}.Center(width-4, lines-2),
			width,
		)
	}
	_, mark, text := b.describeScan(b.scans[0])
	banner := tui.JoinVertical(
		tui.Lines{tui.StylePlain.Render(mark), nil},
		tui.WrapText(tui.StylePlain, text, width-4),
	).FitHeight(lines - 2)
	style := tui.StyleBannerOK
	if b.scans[0].err != nil {
		style = tui.StyleBannerError
	}
	for i, line := range banner {
		banner[i] = line.AlignCenter(width - 4)
	}
	return tui.RenderBox(b.w.T("Boarding"), banner, width).WithStyle(style)
}

func (b *boardingScreen) describeScan(s scanResult) (style tui.Style, mark, text string) {
	w := b.w
	switch {
	case s.err != nil:
		return tui.StyleError, "✗ " + w.T("STOP"), w.FormatErrorSentence(s.err)
	case s.ticket.To == "":
		return tui.StyleSuccess, "✓ " + w.T("GO"), w.T("%s has a good signature", s.ticket.Number)
	}
	seat := w.T("Seat %s", formatSeats(w, listSeats([]station.Ticket{s.ticket})))
	return tui.StyleSuccess, "✓ " + w.T("GO"), tui.JoinWithSpacing(
		2,
		tui.StylePlain.Render(
			s.ticket.Number.String(),
		),
		tui.StylePlain.Render(s.ticket.Trip),
		tui.StylePlain.Render(seat),
		tui.StylePlain.Render(w.formatItem(s.ticket.FareType)),
		tui.StylePlain.Render(w.catalog().StopName(s.ticket.To)),
		tui.StylePlain.Render(s.ticket.Name),
	).String()
}

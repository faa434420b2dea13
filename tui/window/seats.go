package window

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/query"
	"wicket/station/seating"
	"wicket/station/ticketing"
	"wicket/tui"
)

// The map shows a bus from above, its front at the left: two seats, the aisle, two seats.
const (
	seatsAbreast = 4
	seatCells    = 6
)

// seatMapScreen lets the passengers choose their seats.
type seatMapScreen struct {
	baseScreen
	sale         *saleScreen
	availability query.Availability
	cursor       station.Seat
	seatsField   tui.Field // the chosen seats' numbers, which Space also edits
}

func (s *saleScreen) chooseSeats() tea.Cmd {
	m := &seatMapScreen{
		sale:         s,
		availability: s.getSelectedDeparture().Availability,
		seatsField:   tui.Field{NormalizeWidth: true},
	}
	m.cursor = station.Seat(max(slices.IndexFunc(m.availability.SeatStates, isSeatOnSale), 0) + 1)
	return s.w.pushScreen(m)
}

func isSeatOnSale(state seating.SeatState) bool {
	return state == seating.SeatFree || state == seating.SeatAllotted
}

func (m *seatMapScreen) keyMap() tui.KeyMap {
	move := func(offset int) func() tea.Cmd {
		return func() tea.Cmd {
			m.cursor = station.Seat(tui.MoveSelection(int(m.cursor)-1, offset, m.availability.Seats) + 1)
			return nil
		}
	}
	return tui.KeyMap{
		tui.Bind("take these", m.confirmSeats, "enter", "+"),
		tui.Bind("back", m.sale.w.popScreen, "esc", "-"),
		tui.Bind("pick", m.toggleSeat, "space", "*"),
		tui.Bind("up", move(-1), "up").Hidden(), tui.Bind("down", move(1), "down").Hidden(),
		tui.Bind("left", move(-seatsAbreast), "left").Hidden(), tui.Bind("right", move(seatsAbreast), "right").Hidden(),
	}
}

func (m *seatMapScreen) focusedField() *tui.Field { return &m.seatsField }

func (m *seatMapScreen) getInputTarget() tui.InputTarget {
	accepts := func(_, text string) bool { return isNumeric(text) && strings.ContainsAny(text, " .,") }
	return tui.InputTarget{Accepts: accepts, DetectsTypedNumbers: true}
}

func (m *seatMapScreen) refresh() tea.Cmd {
	w := m.sale.w
	ride := m.availability.Ride
	return w.runInBackground(func(ctx context.Context) (query.Availability, error) {
		return w.sales.GetAvailability(ctx, ride.ID, ride.From(), ride.To())
	}, func(availability query.Availability, err error) tea.Cmd {
		if err == nil {
			m.availability = availability
		}
		return nil
	})
}

// parseSeats reads the typed seats. On an error it returns those before it.
func (m *seatMapScreen) parseSeats() ([]station.Seat, error) {
	isSeparator := func(r rune) bool { return strings.ContainsRune(" .,、", r) }
	var seats []station.Seat
	for text := range strings.FieldsFuncSeq(m.seatsField.Value(), isSeparator) {
		seat, err := station.ParseSeat(text)
		if err != nil {
			return seats, err
		}
		if !slices.Contains(seats, seat) {
			seats = append(seats, seat)
		}
	}
	return seats, nil
}

// toggleSeat picks or drops the seat under the cursor. After a typed number it only ends that number.
func (m *seatMapScreen) toggleSeat() tea.Cmd {
	seats, _ := m.parseSeats()
	index := slices.Index(seats, m.cursor)
	switch {
	case m.sale.w.previousTypedText != "":
	case index >= 0:
		seats = slices.Delete(seats, index, index+1)
	default:
		seats = append(seats, m.cursor)
	}
	m.seatsField.SetValue("")
	if len(seats) > 0 {
		m.seatsField.SetValue(formatSeats(m.sale.w, seats) + " ")
	}
	return nil
}

func (m *seatMapScreen) confirmSeats() tea.Cmd {
	s := m.sale
	w := m.sale.w
	seats, err := m.parseSeats()
	if err != nil {
		return w.showError(err)
	}
	if len(seats) == 0 {
		seats = []station.Seat{m.cursor}
	}
	for _, seat := range seats {
		if !m.isSelectable(seat) {
			return w.showError(
				station.Errorf(station.CodeSeatTaken, "seat %s is not free; choose another", seat.String()),
			)
		}
	}
	party := s.counts.readParty()
	if len(seats) != party.CountSeats(w.catalog()) {
		if s.counts.hasExplicitCounts() {
			// Space must still end a typed number, and not pick the cursor's seat.
			w.lastTypedText = w.previousTypedText
			return w.showError(
				station.Errorf(
					station.CodeInvalid,
					"choose %d seats, one for each passenger",
					party.CountSeats(w.catalog()),
				),
			)
		}
		s.counts.setParty(ticketing.NewFullFareParty(len(seats)))
	}
	w.popScreen()
	if s.step == stepDeparture {
		return s.advance(func() tea.Cmd {
			s.seats = seats
			return s.selectDeparture()
		})
	}
	s.seats = seats
	return s.holdSeats()
}

// isSelectable reports whether seat is on sale, or already held for this sale.
func (m *seatMapScreen) isSelectable(seat station.Seat) bool {
	states := m.availability.SeatStates
	if int(seat) > len(states) {
		return false
	}
	return isSeatOnSale(states[seat-1]) || slices.Contains(m.sale.getFirstHold().Seats, seat)
}

func (m *seatMapScreen) render(width, height int) tui.Lines {
	w := m.sale.w
	seats, _ := m.parseSeats()
	if len(seats) == 0 {
		seats = m.sale.getFirstHold().Seats
	}
	m.seatsField.Placeholder = w.T("type numbers, or use the arrows and Space")
	box := min(width, max(tui.MinWidth-2, (len(m.availability.SeatStates)/seatsAbreast+2)*seatCells))
	prompt := tui.Concat(
		tui.RenderPrompt(w.T("Seats"), true).FitWidth(promptWidth),
		m.seatsField.Render(box-promptWidth, true),
	)
	return tui.JoinVertical(w.renderSeatBox(m.availability, seats, m.cursor, box), tui.Lines{nil, prompt}).
		Center(width, height)
}

// renderSeatBox draws as much of a bus as fits, around the cursor. Marks, not colours, tell the states apart.
func (w *Window) renderSeatBox(
	availability query.Availability,
	selected []station.Seat,
	cursor station.Seat,
	width int,
) tui.Lines {
	rows := (len(availability.SeatStates) + seatsAbreast - 1) / seatsAbreast
	visibleRows := (width - 4) / seatCells
	first := max(min(int(cursor-1)/seatsAbreast-visibleRows/2, rows-visibleRows), 0)
	grid := make(tui.Lines, seatsAbreast)
	for i := first * seatsAbreast; i < min((first+visibleRows)*seatsAbreast, len(availability.SeatStates)); i++ {
		seat := station.Seat(i + 1)
		cell := renderSeat(seat, availability.SeatStates[i], slices.Contains(selected, seat))
		if seat == cursor {
			cell = tui.Concat(tui.StylePlain.Render("▸"), cell).WithStyle(tui.StyleSelected)
		}
		grid[i%seatsAbreast] = tui.Concat(grid[i%seatsAbreast], cell.AlignRight(seatCells))
	}
	legend := tui.StyleDim.Render(w.T("← front   [1] chosen   (1) held   · sold   ? unavailable"))
	title := w.T(
		"%s at %s, %d of %d seats free",
		availability.Trip,
		availability.Departs().Format(timeOfDayLayout),
		availability.SeatsLeft,
		availability.Seats,
	)
	return tui.RenderBox(title, tui.Lines{nil, grid[0], grid[1], nil, grid[2], grid[3], nil, legend}, width)
}

func renderSeat(seat station.Seat, state seating.SeatState, selected bool) tui.Line {
	switch {
	case selected:
		return tui.StyleAccent.Render("[" + seat.String() + "]")
	case isSeatOnSale(state):
		return tui.StylePlain.Render(seat.String() + " ")
	case state == seating.SeatHeld:
		return tui.StyleWarning.Render("(" + seat.String() + ")")
	case state == seating.SeatStranded:
		return tui.StyleDim.Render("? ")
	}
	return tui.StyleDim.Render("· ")
}

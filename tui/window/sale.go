package window

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/ticketing"
	"wicket/tui"
)

type saleStep int

const (
	stepDeparture saleStep = iota // a destination, then a bus
	stepPassengers
	stepPayment
)

// saleScreen is the home screen: one sale, from the destination to the change.
type saleScreen struct {
	departurePicker
	step saleStep

	itinerary  []saleRide // in the order of travel, from stepPassengers on
	counts     *partyForm
	actor      station.Actor
	passengers []ticketing.Passenger
	seats      []station.Seat // selected on the map, for the first ride
	key        station.IdempotencyKey
	tender     *tenderForm // from stepPayment on

	lastSale *completedSale
}

// completedSale is the last sale, which stays on the screen and can be repeated.
type completedSale struct {
	route   route
	rides   []saleRide // empty if the sale cannot be repeated
	party   ticketing.Party
	order   station.Order
	tender  ticketing.Tender
	preview preview

	seatWarning string // empty unless the seats sold differ from those that were held
}

func newSaleScreen(w *Window) *saleScreen {
	s := &saleScreen{departurePicker: newDeparturePicker(w, w.sales.Terminal.Station)}
	s.offersConnections = true
	s.reset()
	return s
}

func (s *saleScreen) reset() {
	s.step = stepDeparture
	s.isListFocused = false
	s.date = 0
	s.from = s.w.sales.Terminal.Station
	s.loadedRoute = route{}
	s.counts = s.w.newPartyForm(s.w.listPartyItems(s.w.catalog().Prices.FareTypes))
	s.actor = station.Actor{}
	s.passengers = nil
	s.seats = nil
	s.itinerary = nil
	s.query.SetValue("")
	s.rowField.SetValue("")
	s.search()
}

// clear abandons the sale.
func (s *saleScreen) clear() tea.Cmd {
	release := s.releaseHold()
	s.reset()
	return tea.Batch(release, s.refresh())
}

func (s *saleScreen) isIdle() bool {
	return !s.isListFocused && s.query.Value() == "" && s.selectedIndex < 0
}

func (s *saleScreen) hasHold() bool { return s.step == stepPayment }

// releaseHold returns from the payment step, and releases the seats.
func (s *saleScreen) releaseHold() tea.Cmd {
	if !s.hasHold() {
		return nil
	}
	id := s.getFirstHold().ID
	s.step = stepPassengers
	release := func(ctx context.Context) (struct{}, error) {
		s.w.holds.release(ctx, id)
		return struct{}{}, nil
	}
	return s.w.runInBackground(release, func(struct{}, error) tea.Cmd { return s.refresh() })
}

func (s *saleScreen) keyMap() tui.KeyMap {
	var keys tui.KeyMap
	switch s.step {
	case stepDeparture:
		keys = append(
			s.departurePicker.keyMap(s.selectDeparture),
			tui.Bind("clear", s.clear, s.getBackKeys()...).
				EnabledIf(!s.isIdle() || s.date > s.today() || s.from != s.w.sales.Terminal.Station),
			tui.Bind("dismiss the printer's warning", s.w.printing.dismiss, "esc").
				EnabledIf(s.w.printing.hasWarning()).Hidden(),
			tui.Bind("again", s.repeatLastSale, "f3", "*").
				EnabledIf(s.lastSale != nil && len(s.lastSale.rides) > 0),
			tui.Bind("receipt", func() tea.Cmd { return s.w.printReceipt(s.lastSale.order.ID) }, "f12", "ctrl+y").
				EnabledIf(s.lastSale != nil).Hidden(),
			tui.Bind("extras alone", s.openExtras, "ctrl+e").
				EnabledIf(len(s.w.catalog().Prices.ListOptionalExtras()) > 0).Hidden(),
			tui.Bind("find", s.w.openSearch, "/").EnabledIf(s.isIdle()).Hidden(),
			tui.Bind("leave from elsewhere", func() tea.Cmd { return s.w.chooseOrigin(s.setOrigin) }, "f6").Hidden(),
		)
	case stepPassengers:
		keys = tui.KeyMap{
			tui.Bind("next", s.holdSeats, "enter", "+"),
			tui.Bind("back", s.returnToDepartures, "esc", "-"),
			tui.Bind("fare type", s.counts.NewFocusHandler(1), "tab", "right", "*"),
			tui.Bind("one way", s.removeReturn, "f3", ".").EnabledIf(s.hasReturn()),
			tui.Bind("return trip", s.openReturn, "f3", "."),
			tui.Bind("previous field", s.counts.NewFocusHandler(-1), "shift+tab", "left").Hidden(),
		}
		keys = append(keys, s.counts.bindLetters()...)
	case stepPayment:
		keys = tui.KeyMap{
			tui.Bind("sell", s.sell, "enter", "+"),
			tui.Bind("back", s.releaseHold, "esc", "-"),
		}
		keys = append(append(keys, s.tender.keyMap()...),
			tui.Bind("reserve", s.askBuyer, "f4", "ctrl+r"), tui.Bind("names", s.askNames, "f6"))
	}
	bus := s.getSelectedDeparture()
	seats := tui.Bind("seats", s.chooseSeats, "f2", "/").
		EnabledIf(s.isListFocused && bus.Departure != nil && !bus.IsUnreserved())
	return slices.Insert(keys, 2, seats)
}

func (s *saleScreen) focusedField() *tui.Field {
	switch s.step {
	case stepPassengers:
		return s.counts.FocusedField()
	case stepPayment:
		return s.tender.focusedField()
	default:
		return s.departurePicker.focusedField()
	}
}

func (s *saleScreen) handleEdit() tea.Cmd {
	if s.step == stepPassengers {
		s.counts.updateDefault()
	}
	if s.step != stepDeparture {
		return nil
	}
	return s.departurePicker.handleEdit()
}

func (s *saleScreen) getInputTarget() tui.InputTarget {
	switch s.step {
	case stepPassengers:
		return tui.InputTarget{DetectsTypedNumbers: true}
	case stepPayment:
		return s.tender.getInputTarget()
	default:
		return s.departurePicker.getInputTarget()
	}
}

func (s *saleScreen) setOrigin(from station.StopID) tea.Cmd {
	s.reset()
	s.from = from
	return s.refresh()
}

// selectDeparture advances to the passengers, after a supervisor's approval if sales have closed.
func (s *saleScreen) selectDeparture() tea.Cmd {
	rides := s.listSelectedRides()
	return s.runIfOnSale(rides[0].Ride, s.w.actor(), func() tea.Cmd {
		s.itinerary = rides
		s.step = stepPassengers
		s.counts.syncWithCatalog()
		s.counts.FocusIndex = 0
		return nil
	})
}

func (s *saleScreen) runIfOnSale(ride station.Ride, actor station.Actor, onDone func() tea.Cmd) tea.Cmd {
	proceed := func(actor station.Actor) tea.Cmd {
		s.actor = actor
		return onDone()
	}
	err := s.w.catalog().CheckClerkSale(ride, s.w.sales.Now(), actor)
	switch {
	case station.IsApprovable(err):
		return s.w.askApproval(err, proceed)
	case err != nil:
		return s.w.showError(err)
	}
	return proceed(actor)
}

// repeatLastSale repeats the last sale up to the payment.
func (s *saleScreen) repeatLastSale() tea.Cmd {
	last := s.lastSale
	s.reset()
	s.counts.setParty(last.party)
	return s.setRoute(last.route, last.rides[0].ID, func() tea.Cmd {
		bus := s.getSelectedDeparture()
		if bus.Departure != nil && bus.ID == last.rides[0].ID && bus.isSellable() {
			s.itinerary = slices.Clone(last.rides)
			s.reloadRides()
			s.step = stepPassengers
			s.actor = s.w.actor()
			return s.holdSeats()
		}
		s.cursor = max(s.findFirstSellable(), 0)
		return s.w.showError(
			station.Errorf(station.CodeSalesClosed, "that bus is full or closed now; choose another departure"),
		)
	})
}

func (s *saleScreen) returnToDepartures() tea.Cmd {
	s.step = stepDeparture
	s.seats = nil
	s.actor = station.Actor{}
	return nil
}

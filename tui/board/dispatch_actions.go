package board

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"wicket/station"
	"wicket/station/admin"
	"wicket/station/i18n"
	"wicket/station/query"
	"wicket/station/seating"
	"wicket/tui"
	"wicket/tui/reportview"
)

// maxGateLabelWidth is the width to which the gate form truncates the names of stops.
const maxGateLabelWidth = 30

// dispatchActions has the handlers of the changes that a supervisor can make to one departure.
type dispatchActions struct {
	board          *Board
	departure      *station.Departure
	ride           station.Ride         // of departure, from the stop at which the board dispatches it
	dayDepartures  []*station.Departure // all departures of the same date, earliest first
	availabilities map[station.DepartureID]query.Availability
}

// dispatchFunc changes a departure on behalf of actor, with the values of a form.
type dispatchFunc func(ctx context.Context, actor station.Actor, values []string) (admin.DispatchResult, error)

func (s *dispatchScreen) newActions(departure *station.Departure) dispatchActions {
	return dispatchActions{
		board:          s.board,
		departure:      departure,
		ride:           s.board.catalog().GetDispatchRide(departure, s.board.stationID),
		dayDepartures:  s.day.departures,
		availabilities: s.availabilities,
	}
}

func (s *dispatchScreen) buildActionKeyMap(departure *station.Departure) tui.KeyMap {
	actions := s.newActions(departure)
	isActive := !departure.IsCancelled()
	return tui.KeyMap{
		tui.Bind("stop", actions.stopSales, "s").EnabledIf(departure.Status == station.DepartureRunning),
		tui.Bind("resume", actions.resumeSales, "s").EnabledIf(departure.Status == station.DepartureStopped),
		tui.Bind("delay", actions.openDelayForm, "l").EnabledIf(isActive),
		tui.Bind("gate", actions.openGateForm, "g").EnabledIf(isActive),
		tui.Bind("block", actions.openBlockForm, "b").EnabledIf(isActive && !departure.IsUnreserved()),
		tui.Bind("swap", actions.openSwapForm, "w").EnabledIf(isActive),
		tui.Bind("move", actions.openMoveForm, "m"),
		tui.Bind("extra", actions.openExtraBusForm, "x"),
		tui.Bind("cancel", actions.confirmCancellation, "c").EnabledIf(isActive),
	}
}

// runChange runs change with values, and shows its result.
func (a dispatchActions) runChange(change dispatchFunc, values []string) tea.Cmd {
	actor := a.board.actor()
	action := func(ctx context.Context) (admin.DispatchResult, error) { return change(ctx, actor, values) }
	return a.board.runAction(action, a.showResult)
}

func (a dispatchActions) newSubmitFunc(change dispatchFunc) submitFunc {
	return func(values []string) tea.Cmd { return a.runChange(change, values) }
}

// newConfirmableSubmitFunc is newSubmitFunc for values that the service may find implausible.
func (a dispatchActions) newConfirmableSubmitFunc(change dispatchFunc) submitFunc {
	return func(values []string) tea.Cmd {
		action := func(ctx context.Context, actor station.Actor) (admin.DispatchResult, error) {
			return change(ctx, actor, values)
		}
		return a.board.runConfirmableAction(a.formatDeparture(), action, a.showResult)
	}
}

// showResult reports result and closes the form, if there is one. If passengers were moved, it lists their new seats.
func (a dispatchActions) showResult(result admin.DispatchResult) tea.Cmd {
	b := a.board
	b.showSuccess(reportview.FormatDispatchNotices(b.Language, b.catalog(), result)...)
	if len(result.Moved) == 0 {
		return b.closeOverlay()
	}
	b.popOverlay()
	return b.openTickets(b.T("Moved tickets"), result.Moved)
}

func (a dispatchActions) formatDeparture() string {
	return a.board.catalog().FormatDeparture(a.departure)
}

func (a dispatchActions) formatTitle(actionName string) string {
	return actionName + " · " + a.formatDeparture()
}

func (a dispatchActions) stopSales() tea.Cmd {
	return a.runChange(func(ctx context.Context, actor station.Actor, _ []string) (admin.DispatchResult, error) {
		return a.board.admin.StopSales(ctx, actor, a.departure.ID)
	}, nil)
}

func (a dispatchActions) resumeSales() tea.Cmd {
	return a.runChange(func(ctx context.Context, actor station.Actor, _ []string) (admin.DispatchResult, error) {
		return a.board.admin.ResumeSales(ctx, actor, a.departure.ID)
	}, nil)
}

func (a dispatchActions) confirmCancellation() tea.Cmd {
	b := a.board
	cancelDeparture := func(ctx context.Context, actor station.Actor, _ []string) (admin.DispatchResult, error) {
		return b.admin.CancelDeparture(ctx, actor, a.departure.ID)
	}
	confirmation := newConfirmation(b, a.formatDeparture(), a.newSubmitFunc(cancelDeparture),
		b.T("Cancel %s? This cannot be undone.", a.departure.Trip),
		b.T("Its passengers can be moved, or refunded without a fee."),
	)
	return a.openCountedForm(confirmation, nil)
}

func (a dispatchActions) openDelayForm() tea.Cmd {
	b := a.board
	setDelay := func(ctx context.Context, actor station.Actor, values []string) (admin.DispatchResult, error) {
		delay, err := admin.ParseDelay(values[0])
		if err != nil {
			return admin.DispatchResult{}, err
		}
		return b.admin.SetDelay(ctx, actor, a.departure.ID, delay)
	}
	field := &tui.Field{Label: i18n.Key("Minutes late"), Placeholder: b.T("0 is on time"), NormalizeWidth: true}
	return a.openCountedForm(newForm(b, a.formatTitle(b.T("Delay")), a.newSubmitFunc(setDelay), field), nil)
}

// openGateForm prompts for the gate at each of the group's stations on the route. The board's station has the focus,
// and an empty value leaves a gate unchanged.
func (a dispatchActions) openGateForm() tea.Cmd {
	b := a.board
	catalog := b.catalog()
	callIndexes := catalog.ListStaffedCalls(a.departure)
	var fields []*tui.Field
	for _, callIndex := range callIndexes {
		stopName := catalog.StopName(a.departure.Calls[callIndex].Stop)
		fields = append(fields, &tui.Field{
			Label:       ansi.Truncate(stopName, maxGateLabelWidth, "…"),
			Placeholder: a.departure.GateAt(callIndex),
		})
	}
	submit := func(values []string) tea.Cmd {
		var gates []admin.StopGate
		for i, gate := range values {
			if gate != "" {
				gates = append(gates, admin.StopGate{Stop: a.departure.Calls[callIndexes[i]].Stop, Gate: gate})
			}
		}
		if len(gates) == 0 {
			return b.closeOverlay()
		}
		return a.runChange(func(ctx context.Context, actor station.Actor, _ []string) (admin.DispatchResult, error) {
			return b.admin.SetGates(ctx, actor, a.departure.ID, gates...)
		}, nil)
	}
	gateForm := newForm(b, a.formatTitle(b.T("Gate")), submit, fields...)
	gateForm.FocusIndex = max(slices.Index(callIndexes, a.ride.Legs.From), 0)
	return a.openCountedForm(gateForm, func(ticket station.Ticket) bool {
		return isWaiting(ticket) && slices.Contains(callIndexes, ticket.Legs.From)
	})
}

func (a dispatchActions) openBlockForm() tea.Cmd {
	b := a.board
	blockSeats := func(ctx context.Context, actor station.Actor, values []string) (admin.DispatchResult, error) {
		seats, err := seating.ParseSeats(values[0])
		if err != nil {
			return admin.DispatchResult{}, err
		}
		return b.admin.BlockSeats(ctx, actor, a.departure.ID, seats, a.departure.Blocked)
	}
	field := newPrefilledField(i18n.Key("Blocked seats"), seating.FormatSeats(a.departure.Blocked))
	field.Placeholder = b.T("like 1,2,40-45; empty for none")
	field.NormalizeWidth = true
	return b.openForm(a.formatTitle(b.T("Blocked seats")), a.newSubmitFunc(blockSeats), field)
}

func (a dispatchActions) newSeatCountField() *tui.Field {
	return &tui.Field{Label: i18n.Key("Seats"), Placeholder: strconv.Itoa(a.departure.Seats), NormalizeWidth: true}
}

func (a dispatchActions) openSwapForm() tea.Cmd {
	b := a.board
	swapBus := func(ctx context.Context, actor station.Actor, values []string) (admin.DispatchResult, error) {
		seatCountText := values[0]
		bus := admin.Bus{Vehicle: values[1], Driver: values[2], Carrier: values[3]}
		seatCount, err := admin.ParseBusSize(seatCountText)
		if err != nil {
			return admin.DispatchResult{}, err
		}
		bus.Seats = seatCount
		return b.admin.SwapBus(ctx, actor, a.departure.ID, bus)
	}
	swapForm := newForm(b, a.formatTitle(b.T("Swap the bus")), a.newConfirmableSubmitFunc(swapBus),
		a.newSeatCountField(),
		&tui.Field{Label: i18n.Key("Vehicle"), Placeholder: a.departure.Vehicle},
		&tui.Field{Label: i18n.Key("Driver"), Placeholder: a.departure.Driver},
		&tui.Field{Label: i18n.Key("Carrier"), Placeholder: a.departure.Carrier},
	)
	return a.openCountedForm(swapForm, nil)
}

func (a dispatchActions) openExtraBusForm() tea.Cmd {
	b := a.board
	addExtraBus := func(ctx context.Context, actor station.Actor, values []string) (admin.DispatchResult, error) {
		departureTime := values[0]
		seatCountText := values[1]
		vehicle := values[2]
		trip := values[3]
		gate := values[4]
		driver := values[5]
		carrier := values[6]
		seatCount, err := admin.ParseBusSize(seatCountText)
		if err != nil {
			return admin.DispatchResult{}, err
		}
		return b.admin.AddExtraBus(ctx, actor, admin.ExtraBus{
			Template:      a.departure.ID,
			DepartureTime: departureTime,
			Seats:         seatCount,
			Vehicle:       vehicle,
			Trip:          trip,
			Gate:          gate,
			Driver:        driver,
			Carrier:       carrier,
		})
	}
	return b.openForm(a.formatTitle(b.T("Extra bus")), a.newConfirmableSubmitFunc(addExtraBus),
		&tui.Field{Label: i18n.Key("Leaves"), Placeholder: b.T("like 14:30"), NormalizeWidth: true},
		a.newSeatCountField(),
		&tui.Field{Label: i18n.Key("Vehicle")},
		&tui.Field{Label: i18n.Key("Trip"), Placeholder: a.departure.Trip + "+"},
		&tui.Field{Label: i18n.Key("Gate"), Placeholder: a.departure.Gate},
		&tui.Field{Label: i18n.Key("Driver")},
		&tui.Field{Label: i18n.Key("Carrier"), Placeholder: a.departure.Carrier},
	)
}

func (a dispatchActions) openMoveForm() tea.Cmd {
	b := a.board
	defaultDate := a.departure.ID.Date()
	var defaultTrip string
	if target, found := b.admin.SuggestMoveTarget(a.departure, a.dayDepartures, a.availabilities); found {
		defaultTrip = target.Trip + " " + target.Calls[0].Departs.Format(timeOfDayLayout)
	}
	movePassengers := func(ctx context.Context, actor station.Actor, values []string) (admin.DispatchResult, error) {
		trip := values[0]
		dateText := values[1]
		numbersText := values[2]
		target, err := b.resolveTarget(cmp.Or(trip, defaultTrip), dateText, defaultDate)
		if err != nil {
			return admin.DispatchResult{}, err
		}
		numbers, err := station.ParseTicketNumbers(numbersText)
		if err != nil {
			return admin.DispatchResult{}, err
		}
		return b.admin.MovePassengers(ctx, actor, a.departure.ID, target, numbers)
	}
	fields := append(newTargetFields(defaultTrip, defaultDate), &tui.Field{
		Label:          i18n.Key("Only tickets"),
		Placeholder:    b.T("everyone, and sales stop"),
		NormalizeWidth: true,
	})
	moveForm := newForm(b, a.formatTitle(b.T("Move passengers")), a.newSubmitFunc(movePassengers), fields...)
	return a.openCountedForm(moveForm, isWaiting)
}

// isWaiting reports whether the passenger of ticket has yet to board.
func isWaiting(ticket station.Ticket) bool { return ticket.State == station.TicketIssued }

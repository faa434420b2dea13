package window

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"wicket/tui"
)

// passengerForm takes each passenger's name and ID, while their seats are held.
type passengerForm struct {
	baseScreen
	sale *saleScreen
	form tui.Form // a name and an ID for each passenger
}

func (s *saleScreen) askNames() tea.Cmd {
	f := &passengerForm{sale: s}
	for _, passenger := range s.passengers {
		name := &tui.Field{}
		id := &tui.Field{NormalizeWidth: true}
		name.SetValue(passenger.Name)
		id.SetValue(passenger.ID)
		f.form.Fields = append(f.form.Fields, name, id)
	}
	return s.w.pushScreen(f)
}

func (f *passengerForm) keyMap() tui.KeyMap {
	return append(
		tui.KeyMap{tui.Bind("next", f.submitField, "enter"), tui.Bind("back", f.cancel, "esc")},
		f.form.KeyMap()...)
}

func (f *passengerForm) focusedField() *tui.Field { return f.form.FocusedField() }

func (f *passengerForm) getInputTarget() tui.InputTarget {
	if isIDField := f.form.FocusIndex%2 == 1; isIDField {
		return tui.InputTarget{Accepts: func(string, string) bool { return true }}
	}
	return tui.InputTarget{Accepts: f.focusedField().AcceptsText}
}

func (f *passengerForm) submitField() tea.Cmd {
	if !f.form.FocusNext() {
		return nil
	}
	s := f.sale
	passengers := slices.Clone(s.passengers)
	for i := range passengers {
		passengers[i].Name = f.form.Fields[2*i].Value()
		passengers[i].ID = f.form.Fields[2*i+1].Value()
	}
	if err := s.checkPassengers(passengers); err != nil {
		f.form.FocusIndex = max(
			slices.IndexFunc(f.form.Fields, func(field *tui.Field) bool { return field.Value() == "" }),
			0,
		)
		return s.w.showError(err)
	}
	s.passengers = passengers
	return s.w.popScreen()
}

// cancel leaves the payment too, if the sale cannot go on without names.
func (f *passengerForm) cancel() tea.Cmd {
	s := f.sale
	s.w.popScreen()
	if err := s.checkPassengers(s.passengers); err != nil {
		return s.releaseHold()
	}
	return nil
}

func (f *passengerForm) render(width, height int) tui.Lines {
	const inner, labelWidth, nameWidth, frameLines = 68, 16, 26, 7
	s := f.sale
	w := f.sale.w
	rows := tui.Lines{
		tui.Concat(
			tui.NewSpacer(labelWidth),
			tui.StyleDim.Render(w.T("Name")).FitWidth(nameWidth),
			tui.StyleDim.Render(w.T("ID number")),
		),
	}
	first := max(f.form.FocusIndex/2-(height-frameLines-1), 0)
	for i := first; i < min(len(s.passengers), first+height-frameLines); i++ {
		id := f.form.Fields[2*i+1]
		id.Masked = f.form.FocusIndex != 2*i+1 // the next in the queue can see this screen
		rows = append(rows, tui.Concat(
			tui.RenderPrompt(fmt.Sprint(i+1, ". ", w.formatItem(s.passengers[i].FareType)), f.form.FocusIndex/2 == i).
				FitWidth(labelWidth),
			f.form.Fields[2*i].Render(nameWidth-2, f.form.FocusIndex == 2*i).FitWidth(nameWidth),
			id.Render(inner-labelWidth-nameWidth, !id.Masked),
		))
	}
	seats := tui.Concat(tui.RenderPrompt(w.T("Seats"), false).FitWidth(labelWidth), s.renderSeats())
	return tui.RenderBox(
		w.T("Passengers on %s", s.itinerary[0].Trip),
		tui.JoinVertical(tui.Lines{nil}, rows, tui.Lines{nil, seats}),
		inner+4,
	).Center(width, height)
}

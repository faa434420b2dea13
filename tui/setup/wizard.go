// Package setup asks the questions of a first run. Each step hands its answers
// to a function, and asks again, with the reason, for as long as that fails.
package setup

import (
	"context"
	"errors"
	"slices"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/timetable"
	"wicket/tui/internal/stopsearch"
)

// Wizard asks in one language.
type Wizard struct{ i18n.Language }

var (
	// ErrCancelled means that the user left the set-up. The steps that were finished are kept.
	ErrCancelled = errors.New("set-up was left")
	// ErrBack means that the user wants to choose again.
	ErrBack = errors.New("back to the first question")
)

// Choice is what to do with a new machine.
type Choice int

// The choices.
const (
	ChoiceDemo Choice = iota
	ChoiceNewGroup
	ChoiceJoinGroup
)

func (w Wizard) newPage(title, intro string) *page {
	p := &page{title: title, intro: intro}
	p.Language = w.Language
	return p
}

// promptOption returns the index of the one of options that the user chooses.
func (w Wizard) promptOption(ctx context.Context, title, intro string, options ...string) (int, error) {
	p := w.newPage(title, intro)
	p.listOptions = func(string) []string { return options }
	p.submit = func(context.Context) error { return nil }
	err := p.run(ctx)
	return p.selectedIndex, err
}

// PromptChoice asks what to do with a machine that has not been set up.
func (w Wizard) PromptChoice(ctx context.Context) (Choice, error) {
	options := []string{
		ChoiceDemo:      w.T("Try the demo: six made-up stations, and nothing is kept"),
		ChoiceNewGroup:  w.T("Start a station on this machine, without servers"),
		ChoiceJoinGroup: w.T("Join a group that has MySQL and Redis"),
	}
	index, err := w.promptOption(ctx,
		w.T("Welcome to Wicket"), w.T("This machine is not set up yet. What would you like to do?"), options...)
	return Choice(index), err
}

// PromptGroup asks for what is fixed when a group starts.
func (w Wizard) PromptGroup(
	ctx context.Context,
	start func(ctx context.Context, timezone, currency string) error,
) error {
	p := w.newPage(
		w.T("Start a station"),
		w.T("The books are kept in one time zone and one currency. Neither can be changed later."),
	)
	timezone := p.addField(i18n.Key("Time zone"), w.T("Such as Asia/Shanghai or Europe/Berlin."), "")
	currency := p.addField(i18n.Key("Currency"), w.T("Its three letters, such as CNY or EUR."), "")
	if w.Language == i18n.Chinese {
		timezone.SetValue("Asia/Shanghai")
		currency.SetValue("CNY")
	}
	p.canGoBack = true
	p.submit = func(ctx context.Context) error { return start(ctx, timezone.Value(), currency.Value()) }
	return p.run(ctx)
}

// PromptServers asks where a group's stores are.
func (w Wizard) PromptServers(ctx context.Context, connect func(ctx context.Context, mysql, redis string) error) error {
	p := w.newPage(w.T("Join a group"), w.T("Whoever runs the group's servers has these two addresses."))
	mysql := p.addField("MySQL", "user:password@tcp(host:3306)/wicket", "")
	redis := p.addField("Redis", "redis://:password@host:6379", "")
	mysql.NormalizeWidth, redis.NormalizeWidth = false, false // a password is taken as it is typed
	p.canGoBack = true
	p.submit = func(ctx context.Context) error {
		if mysql.Value() == "" || redis.Value() == "" {
			return station.Errorf(
				station.CodeInvalid,
				"both addresses are needed; ask whoever runs the group's servers",
			)
		}
		return connect(ctx, mysql.Value(), redis.Value())
	}
	return p.run(ctx)
}

// PromptWindow asks where this window is, and what to call it.
func (w Wizard) PromptWindow(
	ctx context.Context,
	stops []timetable.Stop,
	join func(ctx context.Context, name string, stationID station.StopID) error,
) error {
	const maxListed = 200
	index := stopsearch.NewIndex(
		slices.DeleteFunc(slices.Clone(stops), func(stop timetable.Stop) bool { return stop.Parent != "" }),
	)
	p := w.newPage(w.T("This window"), w.T("Choose the station that this window sells from."))
	p.addField(i18n.Key("Station"), w.T("No station matches."), "").Placeholder = w.T("name, code or pinyin")
	name := p.addField(i18n.Key("Window's name"), w.T("Printed on tickets. Each terminal needs its own."), "W1")
	var matches []timetable.Stop
	p.listOptions = func(typed string) (names []string) {
		matches = index.Search(typed, nil, maxListed)
		for _, stop := range matches {
			name := stop.Name
			if name != string(stop.ID) { // two stations may share a name
				name += " (" + string(stop.ID) + ")"
			}
			names = append(names, name)
		}
		return names
	}
	p.submit = func(ctx context.Context) error {
		if len(matches) == 0 {
			return station.Errorf(station.CodeNotFound, "no station matches; try fewer letters")
		}
		return join(ctx, name.Value(), matches[p.selectedIndex].ID)
	}
	return p.run(ctx)
}

// PromptSupervisor asks for the group's first operator.
func (w Wizard) PromptSupervisor(ctx context.Context, add func(context.Context, station.Operator) error) error {
	p := w.newPage(
		w.T("The first supervisor"),
		w.T("A supervisor sells, and approves exceptions. Add clerks later with:"),
	)
	p.command = "wicket operator add"
	id := p.addField(i18n.Key("Operator"), w.T("What they type to sign in."), "01")
	name := p.addField(i18n.Key("Name"), w.T("Shown on the screen and on shift sheets."), "")
	pin := p.addField(i18n.Key("PIN"), "", "")
	pinAgain := p.addField(i18n.Key("PIN again"), "", "")
	id.Credential = true
	name.NormalizeWidth = false
	pin.Masked = true
	pinAgain.Masked = true
	p.submit = func(ctx context.Context) error {
		if pin.Value() != pinAgain.Value() {
			return station.Errorf(station.CodeInvalid, "the two PINs differ; type them again")
		}
		operator := station.Operator{ID: id.Value(), Name: name.Value(), Role: station.RoleSupervisor}
		if err := operator.SetPIN(pin.Value()); err != nil {
			return err
		}
		return add(ctx, operator)
	}
	return p.run(ctx)
}

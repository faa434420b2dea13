// Package board is the supervisor's terminal UI: live sales, dispatch, alerts, reports and setup.
//
// The board shows one screen at a time: the current page of the current tab, or the top of a stack of overlays.
// Update does no I/O. The poller loads the top screen in the background, and runAction runs a supervisor's changes.
package board

import (
	"context"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/admin"
	"wicket/station/auth"
	"wicket/station/catalog"
	"wicket/station/complaint"
	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/tui"
	"wicket/tui/printer"
	"wicket/tui/tabular"
)

// Config has the dependencies and the settings of a Board.
type Config struct {
	Admin          *admin.Service
	Reports        report.Service
	Complaints     complaint.Service
	Authenticator  *auth.Authenticator
	Spooler        *printer.Spooler // for manifests; it may be nil. The board closes it.
	Language       i18n.Language
	Station        station.StopID   // the station of the data directory, if it has one
	Operator       station.Operator // if set, the board starts with this operator signed in
	WelcomeMessage string
}

// Board is the root Bubble Tea model.
type Board struct {
	tui.Renderer
	ctx           context.Context
	admin         *admin.Service
	reports       report.Service
	complaints    complaint.Service
	authenticator *auth.Authenticator
	spooler       *printer.Spooler
	stationID     station.StopID

	operator   station.Operator // zero while the board is locked
	signInForm *form            // the top screen while the board is locked

	tabs           []*tab
	tabIndex       int
	overlays       []screen      // the stack of screens over the current page
	selectedPeriod report.Period // zero while the board follows the current business day
	notice         notice

	poller          poller
	alertCounts     alertCounts
	isActionRunning bool
	// actionMu is read-locked while an action runs, so that Close can wait for it.
	actionMu sync.RWMutex
}

// New returns a board. The caller must call Close after the board's program has ended.
func New(ctx context.Context, config Config) *Board {
	b := &Board{
		Renderer:      tui.Renderer{Language: config.Language},
		ctx:           ctx,
		admin:         config.Admin,
		reports:       config.Reports,
		complaints:    config.Complaints,
		authenticator: config.Authenticator,
		spooler:       config.Spooler,
		stationID:     config.Station,
		operator:      config.Operator,
		notice:        notice{style: tui.StyleAccent, text: config.WelcomeMessage},
	}
	b.tabs = b.newTabs()
	if b.isLocked() {
		b.lockScreen()
	}
	return b
}

// Run shows a board on the terminal until the supervisor quits or the terminal is disconnected.
func Run(ctx context.Context, config Config) error {
	ctx, cancel := context.WithCancel(ctx)
	b := New(ctx, config)
	defer b.Close()
	defer cancel()
	return tui.Run(ctx, b)
}

// Close waits for a running action to finish, and stops polling.
func (b *Board) Close() {
	b.actionMu.Lock()
	defer b.actionMu.Unlock()
	b.poller.stop()
	if b.spooler != nil {
		b.spooler.Close()
	}
}

// clockTickMsg makes the board render again, which updates the clock in its header.
type clockTickMsg struct{}

func scheduleClockTick() tea.Cmd {
	return tea.Every(time.Second, func(time.Time) tea.Msg { return clockTickMsg{} })
}

// resultMsg is the continuation of a background command. Update calls it, so it may modify the model.
type resultMsg func() tea.Cmd

// Init implements [tea.Model]. It starts the clock, the poller and the summarizing of past days.
func (b *Board) Init() tea.Cmd {
	return tea.Batch(b.Renderer.Init(), scheduleClockTick(), b.reloadScreen(), b.summarizeNextDay)
}

// Update implements [tea.Model].
func (b *Board) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	b.HandleMessage(msg)
	b.Input.Push(msg)
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case resultMsg:
		cmd = msg()
	case clockTickMsg:
		cmd = scheduleClockTick()
	}
	return b, tea.Batch(cmd, b.Input.Dispatch(b))
}

func (b *Board) catalog() *catalog.Catalog { return b.admin.Catalog() }

func (b *Board) actor() station.Actor { return station.Actor{Operator: b.operator.ID} }

// getLocalTime returns the current time in the station's time zone.
func (b *Board) getLocalTime() time.Time { return b.admin.Now().In(b.catalog().Zone) }

func (b *Board) newFormatter() tabular.Formatter {
	return tabular.NewFormatter(b.catalog(), b.Language)
}

func (b *Board) formatMoney(amount station.Money) string {
	return b.catalog().Group.Currency.Format(amount)
}

// Package window is the clerk's screen: sign-in, selling, after-sales, boarding and the shift.
//
// One root model holds a stack of screens. Update and View never wait: whatever
// touches a store or the printer runs in a command, and keys typed meanwhile are kept.
package window

import (
	"context"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/admin"
	"wicket/station/auth"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/station/pos"
	"wicket/tui"
	"wicket/tui/printer"
)

// Config holds the dependencies of a Window.
type Config struct {
	Sales          *pos.Service
	Admin          *admin.Service // for reclaiming the seats of a terminal that is off
	Authenticator  *auth.Authenticator
	Printer        *printer.Spooler
	Language       i18n.Language
	Operator       station.Operator // already signed in, if it has an ID
	WelcomeMessage string           // shown until the first key
}

// Window is the root model.
type Window struct {
	tui.Renderer
	sales         *pos.Service
	admin         *admin.Service
	authenticator *auth.Authenticator
	spooler       *printer.Spooler
	ctx           context.Context
	holds         holdTracker

	// Each command holds commandMu for reading, so that Close can wait for them all.
	commandMu sync.RWMutex
	isClosed  bool

	operator station.Operator
	stack    []screen
	sale     *saleScreen

	busySince         time.Time // zero unless a command is blocking input
	lastTypedText     string    // the text of the last key, unless it was a command
	previousTypedText string    // lastTypedText before the key being handled

	status         pos.Status // as of the last tick or command, since it counts the whole allotment
	notice         notice
	printing       printerStatus
	unacknowledged []station.Receipt
	salesByStop    map[station.StopID]int
	isPolling      bool
}

// screen is one element of the stack. Only the top one is drawn and gets keys.
type screen interface {
	keyMap() tui.KeyMap
	render(width, height int) tui.Lines
	// focusedField returns the field that receives typing, or nil. handleEdit follows each change to it.
	focusedField() *tui.Field
	handleEdit() tea.Cmd
	// getInputTarget says how to tell typing from a scan. The window fills in Keys and Field.
	getInputTarget() tui.InputTarget
	// refresh is called every few seconds.
	refresh() tea.Cmd
}

// baseScreen gives a screen the defaults: no field, and nothing to refresh.
type baseScreen struct{}

func (baseScreen) focusedField() *tui.Field { return nil }

func (baseScreen) handleEdit() tea.Cmd { return nil }

func (baseScreen) refresh() tea.Cmd { return nil }

func (baseScreen) getInputTarget() tui.InputTarget { return tui.InputTarget{DetectsTypedNumbers: true} }

// New returns a window. Close it once its program has ended.
func New(ctx context.Context, config Config) *Window {
	w := &Window{
		Renderer:      tui.Renderer{Language: config.Language},
		ctx:           context.WithoutCancel(ctx),
		sales:         config.Sales,
		admin:         config.Admin,
		authenticator: config.Authenticator,
		spooler:       config.Printer,
		holds:         holdTracker{sales: config.Sales},
		operator:      config.Operator,
		notice:        notice{tui.StyleAccent, config.WelcomeMessage},
		salesByStop:   map[station.StopID]int{},
	}
	w.status = w.sales.Status()
	w.sale = newSaleScreen(w)
	w.stack = []screen{w.buildHomeScreen()}
	return w
}

// Run shows a window on the terminal until the clerk quits or the terminal is lost.
func Run(ctx context.Context, config Config) error {
	w := New(ctx, config)
	defer w.Close()
	return tui.Run(ctx, w)
}

// Close lets a sale that has begun finish, and releases any held seats.
func (w *Window) Close() {
	w.commandMu.Lock()
	defer w.commandMu.Unlock()
	w.isClosed = true
	w.holds.release(w.ctx, w.holds.id)
}

type tickMsg time.Time

func scheduleTick() tea.Cmd {
	return tea.Every(time.Second, func(at time.Time) tea.Msg { return tickMsg(at) })
}

// Init starts the clock and loads what the first screen needs.
func (w *Window) Init() tea.Cmd {
	return tea.Batch(w.Renderer.Init(), scheduleTick(), w.loadSalesByStop(), w.sale.ensureIndex(w.reviewUnacknowledged))
}

// Update handles one message.
func (w *Window) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	w.HandleMessage(msg)
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case resultMsg:
		w.status = w.sales.Status()
		cmd = msg()
	case tickMsg:
		w.status = w.sales.Status()
		cmd = tea.Batch(scheduleTick(), w.pollStores(time.Time(msg)))
	case tea.KeyPressMsg, tea.PasteMsg:
		cmd = w.enqueueInput(msg)
	default:
		w.Input.Push(msg)
	}
	if w.IsTooSmall() && !w.isBusy() && w.sale.hasHold() {
		cmd = tea.Batch(cmd, w.sale.releaseHold(), w.goHome())
	}
	return w, tea.Batch(cmd, w.Input.Dispatch(w))
}

// pollStores keeps seat counts live, and detects disabled operators and unacknowledged sales.
func (w *Window) pollStores(now time.Time) tea.Cmd {
	const everySeconds = 2
	if now.Unix()%everySeconds != 0 || w.isBusy() || w.isPolling || w.operator.ID == "" {
		return nil
	}
	if current, ok := w.catalog().FindOperator(w.operator.ID); !ok || current.Disabled {
		return w.signOut()
	}
	w.isPolling = true
	setUnacknowledged := func(receipts []station.Receipt, _ error) tea.Cmd {
		w.isPolling = false
		w.unacknowledged = receipts
		return nil
	}
	return tea.Batch(
		w.topScreen().refresh(),
		w.pollPrinter(),
		w.runInBackground(w.sales.ListUnacknowledged, setUnacknowledged),
	)
}

func (w *Window) topScreen() screen { return w.stack[len(w.stack)-1] }

func (w *Window) pushScreen(s screen) tea.Cmd {
	w.stack = append(w.stack, s)
	return nil
}

func (w *Window) popScreen() tea.Cmd {
	w.stack = w.stack[:max(len(w.stack)-1, 1)]
	return nil
}

func (w *Window) goHome() tea.Cmd {
	w.stack = []screen{w.buildHomeScreen()}
	return nil
}

// buildHomeScreen returns the sale screen, or the first screen that the clerk must complete before it.
func (w *Window) buildHomeScreen() screen {
	shift, open := w.sales.Shifts.Current()
	switch {
	case w.operator.ID == "":
		return w.newSignInScreen()
	case !open:
		return w.newOpenShiftScreen()
	case shift.Operator != w.operator.ID:
		return w.newShiftScreen()
	}
	return w.sale
}

func (w *Window) catalog() *catalog.Catalog { return w.sales.Catalog() }

func (w *Window) actor() station.Actor { return station.Actor{Operator: w.operator.ID} }

func (w *Window) formatMoney(amount station.Money) string {
	return w.catalog().Group.Currency.Format(amount)
}

package window_test

import (
	"cmp"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/auth"
	"wicket/station/i18n"
	"wicket/station/sample"
	"wicket/station/storage"
	"wicket/store/testserver"
	"wicket/tui/printer"
	"wicket/tui/printer/printertest"
	"wicket/tui/tuitest"
	"wicket/tui/window"
)

func TestMain(m *testing.M) { testserver.RunTests(m) }

const pin = "1234"

var getOperatorWithPIN = sync.OnceValues(func() (operator station.Operator, err error) {
	err = operator.SetPIN(pin)
	return operator, err
})

// fixture is window W3 at East Station at 08:11, with clerk 07 in a shift whose float is 200.00.
// To Hangzhou, row 1 is the 08:10 that has just left, row 2 the 08:20 at 105.00, and row 3 the 08:25 at 68.00.
type fixture struct {
	*tuitest.Terminal
	t           *testing.T
	cluster     *wickettest.Cluster
	node        *wickettest.Node
	fakePrinter *printertest.Printer
}

func newFixture(t *testing.T, backend wickettest.Backend, rules ...string) *fixture {
	return newFixtureWithOptions(t, wickettest.Options{Backend: backend}, rules...)
}

func newFixtureWithOptions(t *testing.T, options wickettest.Options, rules ...string) *fixture {
	t.Parallel()
	options.Timetable = cmp.Or(options.Timetable, sample.NewDemoTimetable(20270301))
	options.StartTime = time.Date(2027, 3, 1, 8, 11, 0, 0, time.FixedZone("", 8*3600))
	f := &fixture{t: t, cluster: wickettest.NewCluster(t, options)}
	operator, err := getOperatorWithPIN()
	require.NoError(t, err)
	roles := map[string]station.Role{"01": station.RoleSupervisor, "07": station.RoleClerk, "08": station.RoleClerk}
	for id, role := range roles {
		operator.ID = id
		operator.Role = role
		require.NoError(t, f.cluster.AdminApp.Admin.PutOperator(t.Context(), station.Actor{}, operator))
	}
	for i := 0; i < len(rules); i += 2 {
		f.cluster.SetRule(rules[i], rules[i+1])
	}
	f.node = f.cluster.AddNode("W3", station.TerminalWindow)
	f.fakePrinter = printertest.Start(t).SaveSettings(f.node.App.Dir)
	_, err = f.node.Shifts.Open(station.Actor{Operator: "07"}, 200_00)
	require.NoError(t, err)
	return f
}

// openWindow opens the window, with the clerk signed in.
func (f *fixture) openWindow(language i18n.Language) *fixture {
	dir := f.node.App.Dir
	clerk, _ := f.node.Catalog().FindOperator("07")
	spooler := printer.NewSpooler(dir, language)
	w := window.New(f.t.Context(), window.Config{
		Sales:         f.node.Service,
		Admin:         f.node.App.Admin,
		Authenticator: auth.New(f.node.App.Client, dir),
		Printer:       spooler,
		Language:      language,
		Operator:      clerk,
	})
	f.t.Cleanup(spooler.Close)
	f.t.Cleanup(w.Close)
	f.Terminal = tuitest.StartModel(f.t, w, 80, 24).WaitForText("W3 · 07")
	return f
}

func openFixture(t *testing.T, rules ...string) *fixture {
	return newFixture(t, wickettest.BackendSQLite, rules...).openWindow(i18n.English)
}

// advanceToPayment chooses one full fare to Hangzhou on a row.
func (f *fixture) advanceToPayment(row string) *tuitest.Terminal {
	f.t.Helper()
	return f.Press("hz", "enter", row, "enter", "enter").WaitForText("held")
}

// sell sells one full fare to Hangzhou, and waits for its number.
func (f *fixture) sell(row, number string) {
	f.t.Helper()
	f.advanceToPayment(row).Press("enter").WaitForText("✓ " + number)
}

// Rows of the list to Hangzhou.
const (
	rowDeparted = "1"
	rowSoon     = "3"  // 08:25, 68.00
	rowLater    = "16" // 11:25, 68.00
)

func (f *fixture) requireTicketStates(states ...station.TicketState) []station.Ticket {
	f.t.Helper()
	tickets := f.cluster.ListTickets()
	require.Len(f.t, tickets, len(states))
	for i, ticket := range tickets {
		require.Equal(f.t, states[i], ticket.State, "ticket %s", ticket.Number)
	}
	return tickets
}

// findLastEntry returns the journal's newest entry that matches filter.
func (f *fixture) findLastEntry(filter storage.JournalFilter) *station.Entry {
	f.t.Helper()
	require.NoError(f.t, f.node.Pipeline.Flush())
	for found, err := range f.node.App.Client.Journal.ScanReverse(f.t.Context(), filter) {
		require.NoError(f.t, err)
		return found.Entry
	}
	require.FailNowf(f.t, "no entry matches the filter", "%+v", filter)
	return nil
}

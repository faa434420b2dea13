package ledger

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
	"wicket/store/testserver"
)

func TestMain(m *testing.M) { testserver.RunTests(m) }

const (
	testTerminal  station.TerminalID  = 7
	testDay       station.Date        = 20270301
	testDeparture station.DepartureID = station.DepartureID(testDay)*station.RunKeys + 1
	testCarrier                       = "Blue Coach"
)

var testTime = time.UnixMicro(1_803_859_200_000_001).UTC()

// testLedger is a new ledger with one terminal, and that terminal's counters.
type testLedger struct {
	*Ledger
	t             *testing.T
	lastSeq       station.Seq
	lastCommitSeq station.CommitSeq
}

// runOnEachEngine runs test in parallel on SQLite, MySQL and MariaDB, or on the cluster that the environment selects.
func runOnEachEngine(t *testing.T, test func(t *testing.T, l *testLedger)) {
	t.Helper()
	t.Parallel()
	openerByEngine := map[string]func(*testing.T) (*Ledger, error){
		"sqlite": func(t *testing.T) (*Ledger, error) { return OpenSQLite(filepath.Join(t.TempDir(), "a ledger?.db")) },
		"mysql": func(t *testing.T) (*Ledger, error) {
			return OpenMySQL(testserver.NewTestDatabase(t, testserver.EngineMySQL84))
		},
		"mariadb": func(t *testing.T) (*Ledger, error) {
			return OpenMySQL(testserver.NewTestDatabase(t, testserver.EngineMariaDB))
		},
	}
	if engine := testserver.GetClusterEngine(); engine.IsCluster() {
		clear(openerByEngine)
		openerByEngine[string(engine)] = func(t *testing.T) (*Ledger, error) {
			return OpenMySQL(testserver.NewTestClusterDatabase(t))
		}
	}
	for name, openLedger := range openerByEngine {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ledger, err := openLedger(t)
			require.NoError(t, err)
			t.Cleanup(func() { require.NoError(t, ledger.Close()) })
			require.NoError(t, ledger.CreateGroup(t.Context(), station.Group{ID: "g"}, 1))
			l := &testLedger{Ledger: ledger, t: t}
			l.saveRecords(station.Terminal{ID: testTerminal}.Record())
			test(t, l)
		})
	}
}

func (l *testLedger) isStandalone() bool { return l.dialect.commitOverlapped == nil }

func (l *testLedger) saveRecords(records ...station.Record) {
	l.t.Helper()
	plan := func() ([]station.Record, []*station.Entry, error) { return records, nil, nil }
	require.NoError(l.t, l.UpdateCatalog(l.t.Context(), plan))
}

func (l *testLedger) newEntry(kind station.EntryKind) *station.Entry {
	l.lastSeq++
	return station.NewEntry(kind, station.Metadata{Terminal: testTerminal, Seq: l.lastSeq, At: testTime, Day: testDay})
}

// newSale returns a sale of one ticket on legs 0 and 1. Its ticket number, order ID and seat all equal id.
func (l *testLedger) newSale(id int) *station.Entry {
	entry := l.newEntry(station.KindSale)
	entry.OrderID = station.OrderID(id)
	entry.Key = station.NewDigest(entry.OrderID.String(), string(station.NewIdempotencyKey()))
	entry.Order = &station.Order{ID: entry.OrderID, Total: 4500}
	entry.Tickets = []station.Ticket{{
		Number:    station.TicketNumber(id),
		Order:     entry.OrderID,
		Departure: testDeparture,
		Legs:      station.Legs{To: 2},
		Seat:      station.Seat(id),
		Departs:   entry.At,
		Carrier:   testCarrier,
		FareType:  station.FareFull,
		Fare:      4500,
		State:     station.TicketIssued,
		Version:   1,
	}}
	entry.AddedClaims = station.ListTicketClaims(entry.Tickets...)
	entry.Payments = []station.Payment{{Method: station.MethodCash, Amount: 4500}}
	return entry
}

// newSaleWithNumber is newSale with another ticket number.
func (l *testLedger) newSaleWithNumber(id int, number station.TicketNumber) *station.Entry {
	entry := l.newSale(id)
	entry.Tickets[0].Number = number
	entry.AddedClaims = station.ListTicketClaims(entry.Tickets...)
	return entry
}

func (l *testLedger) newRefund(sale *station.Entry) *station.Entry {
	entry := l.newEntry(station.KindRefund)
	entry.EndTicket(sale.Tickets[0], station.TicketRefunded, 4000, 500)
	entry.Payments = []station.Payment{{Method: station.MethodCash, Amount: -4000}}
	return entry
}

func (l *testLedger) newFence() storage.Fence {
	l.lastCommitSeq++
	return storage.Fence{Writer: testTerminal, CommitSeq: l.lastCommitSeq, Revision: station.AnyRevision}
}

// applyEntries returns the rejection of the whole transaction, or else that of its last entry.
func (l *testLedger) applyEntries(entries ...*station.Entry) error {
	err := l.Apply(l.t.Context(), l.newFence(), storage.NewAttempts(entries...))
	if rejected, ok := errors.AsType[storage.BatchError](err); ok && len(rejected) == 1 {
		return rejected[entries[len(entries)-1].ID].Rejection
	}
	return err
}

func (l *testLedger) countTickets() int {
	l.t.Helper()
	tickets, err := sqldb.CollectRows(l.ScanTickets(l.t.Context()))
	require.NoError(l.t, err)
	return len(tickets)
}

func (l *testLedger) countRows(table string) int {
	l.t.Helper()
	rowCount, err := sqldb.QueryValue[int](l.t.Context(), l.reader, "SELECT COUNT(*) FROM "+table)
	require.NoError(l.t, err)
	return rowCount
}

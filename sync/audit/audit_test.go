package audit_test

import (
	"database/sql"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/ticketing"
	"wicket/store/testserver"
	"wicket/sync/audit"
)

func TestMain(m *testing.M) { testserver.RunTests(m) }

// standaloneLedgerFile is the SQLite ledger in a standalone data directory.
const standaloneLedgerFile = "ledger.db"

// corruptions apply to the ledger of newFixture.
var corruptions = []struct {
	name       string
	corruptSQL string
	revertSQL  string
	expected   station.AuditCheck
}{
	{
		name:       "seat sold twice",
		corruptSQL: "UPDATE tickets SET seat = 1 WHERE number = 2",
		revertSQL:  "UPDATE tickets SET seat = 2 WHERE number = 2",
		expected:   station.CheckSeatUnclaimed,
	},
	{
		name:       "sold leg only held",
		corruptSQL: "UPDATE seats SET kind = 3 WHERE seat = 1 AND leg = 1",
		revertSQL:  "UPDATE seats SET kind = 1 WHERE seat = 1",
		expected:   station.CheckSeatUnclaimed,
	},
	{
		name:       "refunded ticket has a seat",
		corruptSQL: "INSERT INTO seats SELECT departure, 9, 0, 1, 3, 0 FROM tickets WHERE number = 3",
		revertSQL:  "DELETE FROM seats WHERE seat = 9",
		expected:   station.CheckSeatWithoutTicket,
	},
	{
		name:       "issued number registered as reserved",
		corruptSQL: "UPDATE numbers SET state = 2 WHERE number = 1",
		revertSQL:  "UPDATE numbers SET state = 1 WHERE number = 1",
		expected:   station.CheckTicketUnregistered,
	},
	{
		name:       "ticket missing",
		corruptSQL: "UPDATE tickets SET number = 77 WHERE number = 2",
		revertSQL:  "UPDATE tickets SET number = 2 WHERE number = 77",
		expected:   station.CheckNumberWithoutTicket,
	},
	{
		name:       "gap in the register",
		corruptSQL: "DELETE FROM numbers WHERE number = 4",
		revertSQL:  "INSERT INTO numbers VALUES (4, 3, 0, 'unused')",
		expected:   "number_unexplained",
	},
	{
		name:       "number skipped without a reason",
		corruptSQL: "UPDATE numbers SET reason = NULL WHERE number = 4",
		revertSQL:  "UPDATE numbers SET reason = 'unused' WHERE number = 4",
		expected:   "number_unexplained",
	},
	{
		name:       "payment too low",
		corruptSQL: "UPDATE payments SET amount = amount - 1",
		revertSQL:  "UPDATE payments SET amount = amount + 1",
		expected:   station.CheckEntryUnbalanced,
	},
	{
		name:       "payment in another shift",
		corruptSQL: "UPDATE payments SET shift = 5",
		revertSQL:  "UPDATE payments SET shift = 0",
		expected:   station.CheckEntryUnbalanced,
	},
	{
		name:       "payment on another day",
		corruptSQL: "UPDATE payments SET day = day + 1",
		revertSQL:  "UPDATE payments SET day = day - 1",
		expected:   station.CheckEntryUnbalanced,
	},
	{
		name:       "order total too high",
		corruptSQL: "UPDATE orders SET total = total + 1",
		revertSQL:  "UPDATE orders SET total = total - 1",
		expected:   station.CheckOrderUnbalanced,
	},
	{
		name:       "refund fee too high",
		corruptSQL: "UPDATE changes SET fee = fee + 1",
		revertSQL:  "UPDATE changes SET fee = fee - 1",
		expected:   station.CheckRefundUnbalanced,
	},
	{
		name:       "refund missing from the ticket",
		corruptSQL: "UPDATE tickets SET state = 'issued', version = 1 WHERE number = 3",
		revertSQL:  "UPDATE tickets SET state = 'refunded', version = 2 WHERE number = 3",
		expected:   station.CheckHistoryBroken,
	},
	{
		name:       "unboarding without a boarding",
		corruptSQL: "UPDATE changes SET kind = 'unboard' WHERE number = 3",
		revertSQL:  "UPDATE changes SET kind = 'refund' WHERE number = 3",
		expected:   station.CheckHistoryBroken,
	},
	{
		name:       "void without a change row",
		corruptSQL: "UPDATE tickets SET state = 'void' WHERE number = 1",
		revertSQL:  "UPDATE tickets SET state = 'issued' WHERE number = 1",
		expected:   station.CheckHistoryBroken,
	},
}

func TestRun_DetectsCorruption(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		f := newFixture(t, backend)
		for _, corruption := range corruptions {
			require.Empty(t, f.listFailedChecks(), "before %q", corruption.name)
			f.execSQL(corruption.corruptSQL)
			require.Contains(t, f.listFailedChecks(), corruption.expected, corruption.name)
			f.execSQL(corruption.revertSQL)
		}

		// A repeated number needs a table without the primary key.
		f.execSQL("CREATE TABLE unconstrained_tickets AS SELECT * FROM tickets")
		f.execSQL("INSERT INTO unconstrained_tickets SELECT * FROM tickets WHERE number = 1")
		f.execSQL("DROP TABLE tickets")
		f.execSQL("ALTER TABLE unconstrained_tickets RENAME TO tickets")
		require.Contains(t, f.listFailedChecks(), station.CheckNumberRepeated)
	})
}

// fixture is an auditor, and a direct connection to its ledger.
type fixture struct {
	t       *testing.T
	auditor audit.Auditor
	db      *sql.DB
}

// newFixture creates a ledger in which tickets 1 and 2 are one order with seats 1 and 2,
// ticket 3 is refunded, and number 4 is skipped.
func newFixture(t *testing.T, backend wickettest.Backend) *fixture {
	t.Helper()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend})
	node := cluster.AddNode("C1", station.TerminalChannel)
	ride := cluster.FindRide("A", "C", 24*time.Hour)
	node.MustSell(ride, 2)
	node.MustSell(ride, 1)
	refund := ticketing.RefundRequest{Key: station.NewIdempotencyKey(), Tickets: []station.TicketNumber{3}}
	_, err := node.Refund(t.Context(), refund)
	require.NoError(t, err)
	require.NoError(t, node.App.Close())
	require.NoError(t, cluster.AdminApp.Ledger.SkipThrough(t.Context(), 4))

	driverName, dsn := "mysql", cluster.DSN
	if backend == wickettest.BackendSQLite {
		driverName, dsn = "sqlite", filepath.Join(cluster.AdminApp.Dir, standaloneLedgerFile)
	}
	db, err := sql.Open(driverName, dsn)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	auditor := audit.Auditor{Client: cluster.AdminApp.Client, Ledger: cluster.AdminApp.Ledger}
	return &fixture{t: t, auditor: auditor, db: db}
}

func (f *fixture) execSQL(statement string) {
	f.t.Helper()
	_, err := f.db.ExecContext(f.t.Context(), statement)
	require.NoError(f.t, err)
}

// listFailedChecks audits the entire ledger, and returns the check of each violation.
func (f *fixture) listFailedChecks() []station.AuditCheck {
	f.t.Helper()
	report, err := f.auditor.Run(f.t.Context())
	require.NoError(f.t, err)
	var checks []station.AuditCheck
	for _, violation := range report.Violations {
		checks = append(checks, violation.Check)
	}
	return checks
}

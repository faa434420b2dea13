package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// journalFiles holds the contents of a journal's files by name.
type journalFiles map[string][]byte

const walFile = app.JournalFile + "-wal"

// corruptEntryStatement removes the first byte of the entry with a given sequence number.
const corruptEntryStatement = "UPDATE entries SET body = substr(body, 2) WHERE seq = ?"

// snapshotJournal returns the journal's files as SIGKILL would leave them.
func snapshotJournal(t *testing.T, node *wickettest.Node) journalFiles {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(node.App.Dir, app.JournalFile+"*"))
	require.NoError(t, err)
	files := journalFiles{}
	for _, path := range paths {
		files[filepath.Base(path)], err = os.ReadFile(path)
		require.NoError(t, err)
	}
	delete(files, app.JournalFile+"-shm")
	return files
}

func restartWithFiles(t *testing.T, node *wickettest.Node, files journalFiles) {
	t.Helper()
	require.NoError(t, node.App.Close())
	for name, data := range files {
		require.NoError(t, os.WriteFile(filepath.Join(node.App.Dir, name), data, 0o600))
	}
	node.Start(node.App.Dir)
}

func stopAndCorruptJournal(t *testing.T, node *wickettest.Node, statement string, args ...any) {
	t.Helper()
	require.NoError(t, node.App.Close())
	db, err := sqldb.OpenSQLite(filepath.Join(node.App.Dir, app.JournalFile))
	require.NoError(t, err)
	_, err = db.Writer.ExecContext(t.Context(), statement, args...)
	require.NoError(t, err)
	require.NoError(t, db.Close())
}

// requireLossConflict returns the only open conflict, which must fail the audit.
func requireLossConflict(t *testing.T, cluster *wickettest.Cluster) station.Conflict {
	t.Helper()
	conflict := requireOpenConflicts(t, cluster, 1)[0]
	require.Equal(t, station.ConflictKind("entries_lost"), conflict.Kind)
	auditReport, err := newAuditor(cluster).Run(t.Context())
	require.NoError(t, err)
	require.Len(t, auditReport.Violations, 1)
	return conflict
}

func acceptLoss(t *testing.T, cluster *wickettest.Cluster, node *wickettest.Node, conflict station.Conflict) {
	t.Helper()
	adminService := cluster.AdminApp.Admin
	_, err := adminService.ResolveConflict(t.Context(), station.Actor{}, conflict.ID, station.ResolutionAccept, 0)
	require.NoError(t, err)
	wickettest.WaitUntil(t, "the warning to end", func() bool { return node.Status().Warning == nil })
	requireAuditPasses(t, cluster)
}

func TestStartSales_LostEntriesRepeatNothing(t *testing.T) {
	t.Parallel()
	const lostFrameOffset = 100 // from the start of the first WAL frame that is lost
	for name, corruptFiles := range map[string]func(files, older journalFiles){
		"flipped WAL bit": func(files, older journalFiles) {
			files[walFile][len(older[walFile])+lostFrameOffset] ^= 1
		},
		"truncated WAL": func(files, older journalFiles) {
			files[walFile] = files[walFile][:len(older[walFile])+lostFrameOffset]
		},
		"older journal": func(files, older journalFiles) {
			files[app.JournalFile] = older[app.JournalFile]
			files[walFile] = older[walFile]
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
			kiosk.DisconnectLedger()
			kiosk.Restart() // Empties the WAL.
			retained := sellOrders(kiosk, ride, 5)
			older := snapshotJournal(t, kiosk)
			lost := sellOrders(kiosk, ride, 10)
			files := snapshotJournal(t, kiosk)
			corruptFiles(files, older)
			restartWithFiles(t, kiosk, files)

			lostNumbers := station.NumberRange{First: lost[0].Tickets[0].Number, Last: lost[9].Tickets[0].Number}
			require.ErrorContains(t, kiosk.Status().Warning, lostNumbers.String())
			retained = append(retained, sellOrders(kiosk, ride, 2)...)
			kiosk.Restart()
			require.ErrorContains(t, kiosk.Status().Warning, lostNumbers.String())
			retained = append(retained, sellOrders(kiosk, ride, 3)...)
			numbers := map[station.TicketNumber]bool{}
			seats := map[station.Seat]bool{}
			seqs := map[station.Seq]bool{}
			for _, order := range slices.Concat(retained, lost) {
				numbers[order.Tickets[0].Number] = true
				seats[order.Tickets[0].Seat] = true
				seqs[order.Sold.Seq] = true
			}
			orderCount := len(retained) + len(lost)
			require.Len(t, numbers, orderCount)
			require.Len(t, seats, orderCount)
			require.Len(t, seqs, orderCount)

			kiosk.Reconnect()
			requireLedgerMatches(t, cluster, retained...)
			conflict := requireLossConflict(t, cluster)
			require.Contains(t, conflict.Detail, lostNumbers.String())
			require.Equal(t, "skipped", getNumberStatus(t, cluster, lostNumbers.First))
			kiosk.WaitForSeats(cluster.FindRide("A", "C", 2*time.Hour), kioskSeatCount)
			kiosk.Restart() // Releases every seat that is not withheld.
			kiosk.WaitForSeats(cluster.FindRide("A", "C", 2*time.Hour), kioskSeatCount)
			resale := newSeatSaleRequest(ride, lost[0].Tickets[0].Seat)
			_, err := kiosk.Sell(t.Context(), resale)
			require.Error(t, err)

			acceptLoss(t, cluster, kiosk, conflict)
			wickettest.WaitUntil(t, "the withheld seat to go on sale", func() bool {
				resale.Key = station.NewIdempotencyKey()
				_, err := kiosk.Sell(t.Context(), resale)
				return err == nil
			})
		})
	}
}

func TestStartSales_NoLossWarningAfterKill(t *testing.T) {
	t.Parallel()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
	kiosk.DisconnectLedger()
	orders := sellOrders(kiosk, ride, 3)
	restartWithFiles(t, kiosk, snapshotJournal(t, kiosk))
	require.NoError(t, kiosk.Status().Warning)
	kiosk.Reconnect()
	requireLedgerMatches(t, cluster, orders...)
	require.Zero(t, requireAuditPasses(t, cluster).OpenConflictCount)
}

func TestStartSales_StandaloneLoss(t *testing.T) {
	t.Parallel()
	skipSlowTest(t) // The warning ends at the next periodic review of the loss.
	for name, isLedgerRestored := range map[string]bool{"journal only": false, "journal and ledger": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := newCluster(t, wickettest.BackendSQLite)
			kiosk := cluster.AddNode("K1", station.TerminalKiosk)
			ride := cluster.FindRide("A", "C", time.Hour)
			dataDir := kiosk.App.Dir
			backupDir := t.TempDir()
			kiosk.MustSell(ride, 1)
			require.NoError(t, kiosk.App.Journal.Backup(t.Context(), filepath.Join(backupDir, app.JournalFile)))
			if isLedgerRestored {
				require.NoError(t, kiosk.App.Ledger.Backup(t.Context(), filepath.Join(backupDir, app.LedgerFile)))
			}
			lost := kiosk.MustSell(ride, 1)
			require.NoError(t, kiosk.App.Close())
			require.NoError(t, cluster.AdminApp.Close())
			backupFiles, err := os.ReadDir(backupDir)
			require.NoError(t, err)
			for _, file := range backupFiles {
				backupPath := filepath.Join(backupDir, file.Name())
				require.NoError(t, os.Rename(backupPath, filepath.Join(dataDir, file.Name())))
			}
			cluster.AdminApp = cluster.OpenApp(dataDir)
			kiosk.Start(dataDir)

			if isLedgerRestored {
				requireSaleError(t, kiosk, wickettest.NewSaleRequest(ride, 1), station.CodeHalted)
				acceptLoss(t, cluster, kiosk, requireLossConflict(t, cluster))
			}
			require.Greater(t, kiosk.MustSell(ride, 1).Tickets[0].Number, lost.Tickets[0].Number)
			require.Zero(t, requireAuditPasses(t, cluster).OpenConflictCount)
		})
	}
}

func TestUpload_CorruptEntryBecomesOneConflict(t *testing.T) {
	t.Parallel()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
	otherRide := cluster.FindRide("A", "C", 2*time.Hour)
	kiosk.WaitForSeats(otherRide, kioskSeatCount)
	kiosk.DisconnectLedger()
	orders := append(sellOrders(kiosk, ride, 15), sellOrders(kiosk, otherRide, 10)...)
	corrupt := orders[10]
	stopAndCorruptJournal(t, kiosk, corruptEntryStatement, corrupt.Sold.Seq)
	kiosk.Start(kiosk.App.Dir)
	kiosk.Reconnect()
	requireLedgerMatches(t, cluster, slices.Delete(orders, 10, 11)...)
	conflict := requireLossConflict(t, cluster)
	require.Contains(t, conflict.Detail, corrupt.Tickets[0].Number.String())
	acceptLoss(t, cluster, kiosk, conflict)
}

func TestOpenApp_CorruptCatalogIsFetchedAgain(t *testing.T) {
	t.Parallel()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
	const corruptRecords = "UPDATE records SET body = x'7b' WHERE kind = ?"
	stopAndCorruptJournal(t, kiosk, corruptRecords, station.RecordTimetable)
	kiosk.MySQLProxy.Disconnect()
	_, err := app.Open(kiosk.App.Dir, cluster.AppOptions("K1"))
	require.ErrorContains(t, err, "corrupt")
	kiosk.MySQLProxy.Restore()
	kiosk.Start(kiosk.App.Dir)
	kiosk.WaitForSeats(ride, kioskSeatCount)
	kiosk.DisconnectLedger()

	stopAndCorruptJournal(t, kiosk, corruptRecords, station.RecordTerminal)
	kiosk.Start(kiosk.App.Dir)
	order := kiosk.MustSell(ride, 1)
	kiosk.Reconnect()
	requireLedgerMatches(t, cluster, order)
	_, _, err = kiosk.App.Client.Journal.ListRecords(t.Context())
	require.NoError(t, err)
}

func TestSell_RetryOfLostSaleIsNotSoldAgain(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendMySQL)
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", time.Hour)
	request := wickettest.NewSaleRequest(ride, 1)
	expected := requireSale(t, kiosk, request)
	// With sales stopped, only a look-up of the key can succeed.
	_, err := cluster.AdminApp.Admin.StopSales(t.Context(), station.Actor{}, ride.ID)
	require.NoError(t, err)
	stopAndCorruptJournal(t, kiosk, corruptEntryStatement, expected.Sold.Seq)
	kiosk.Start(kiosk.App.Dir)
	require.Equal(t, expected.ID, requireSale(t, kiosk, request).ID)

	key := station.NewDigest(fmt.Sprint(int(kiosk.Terminal.ID)), "", string(request.Key))
	wickettest.WaitUntil(t, "the idempotency key to be restored", func() bool {
		record, err := kiosk.Pipeline.FindByKey(key)
		return err == nil && record.State == storage.StateKeyOnly
	})
	kiosk.DisconnectLedger()
	requireSaleError(t, kiosk, request, station.CodeInDoubt)

	kiosk.Reconnect()
	require.Equal(t, expected.ID, requireSale(t, kiosk, request).ID)
	require.Len(t, cluster.ListTickets(), 1)
}

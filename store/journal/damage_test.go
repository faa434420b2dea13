package journal

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

const testTerminal station.TerminalID = 7

var testTime = time.Date(2027, 3, 1, 8, 0, 0, 0, time.UTC)

func newAllottedSeat(seat station.Seat) station.Claim {
	return station.Claim{Departure: 1, Seat: seat, Legs: station.Legs{To: 1}, Kind: station.ClaimAllotted}
}

func newResources(first, last int) (reserved station.ReservedResources) {
	for i := first; i <= last; i++ {
		reserved.Numbers = append(reserved.Numbers, station.TicketNumber(i))
		reserved.Seats = append(reserved.Seats, newAllottedSeat(station.Seat(i)))
	}
	return reserved
}

// openAndDetectLoss opens a journal as the selling process does, and returns the truncation, or nil.
func openAndDetectLoss(t *testing.T, path string) (journal *Journal, truncation *storage.Truncation) {
	t.Helper()
	journal, err := Open(t.Context(), path)
	require.NoError(t, err)
	t.Cleanup(func() { _ = journal.Close() })
	require.NoError(t, journal.DetectLoss(t.Context(), testTerminal, func(detected storage.Truncation) error {
		truncation = &detected
		return nil
	}))
	return journal, truncation
}

// appendSales appends entries that each spend the number and the seat of their Seq. The first gains 10 of both.
func appendSales(t *testing.T, journal *Journal, first, last int, state storage.EntryState) {
	t.Helper()
	for i := first; i <= last; i++ {
		metadata := station.Metadata{Terminal: testTerminal, Seq: station.Seq(i), At: testTime}
		entry := station.NewEntry(station.KindAuditEvent, metadata)
		entry.Key = station.Digest{byte(i)}
		entry.Tickets = []station.Ticket{
			{Number: station.TicketNumber(i), Legs: station.Legs{To: 1}, Name: "Passenger"},
		}
		write := storage.JournalWrite{Entry: entry, Append: true, State: state, Spent: newResources(i, i)}
		if i == 1 {
			write.Gained = newResources(2, 10)
		}
		require.NoError(t, journal.Write(t.Context(), []storage.JournalWrite{write}))
	}
}

func TestDetectLoss_WatermarkStates(t *testing.T) {
	simulateReboot := func(t *testing.T, path string) {
		file, err := openWatermark(path)
		require.NoError(t, err)
		file.watermark.Closed = false
		file.watermark.BootID = station.NewDigest("previous boot")
		file.writeSlot()
		require.NoError(t, file.close())
	}
	for name, test := range map[string]struct {
		isJournalOld, isWatermarkOld bool
		damage                       func(*testing.T, string)
		expectedWithheld             station.ReservedResources
		expectedNextSeq              station.Seq // zero for no loss
	}{
		"clean shutdown": {},
		"power failure":  {isWatermarkOld: true, damage: simulateReboot},
		"torn watermark": {damage: func(t *testing.T, path string) {
			require.NoError(t, os.WriteFile(path, make([]byte, 5000), 0o600))
		}},
		"no watermark": {damage: func(t *testing.T, path string) { require.NoError(t, os.Remove(path)) }},
		"old journal":  {isJournalOld: true, expectedWithheld: newResources(4, 6), expectedNextSeq: 7},
		"old journal and power failure": {
			isJournalOld:     true,
			damage:           simulateReboot,
			expectedWithheld: newResources(4, 10),
			expectedNextSeq:  7 + unknownLossSeqGap,
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "journal.db")
			journal, _ := openAndDetectLoss(t, path)
			appendSales(t, journal, 1, 3, storage.StateQueued)
			require.NoError(t, journal.Backup(t.Context(), path+".old"))
			oldWatermark, err := os.ReadFile(path + WatermarkSuffix)
			require.NoError(t, err)
			appendSales(t, journal, 4, 6, storage.StateQueued)
			require.NoError(t, journal.Close())
			if test.isJournalOld {
				require.NoError(t, os.Rename(path+".old", path))
			}
			if test.isWatermarkOld {
				require.NoError(t, os.WriteFile(path+WatermarkSuffix, oldWatermark, 0o600))
			}
			if test.damage != nil {
				test.damage(t, path+WatermarkSuffix)
			}

			_, actual := openAndDetectLoss(t, path)
			if test.expectedNextSeq == 0 {
				require.Nil(t, actual)
				return
			}
			require.NotNil(t, actual)
			require.Equal(t, test.expectedNextSeq, actual.NextSeq)
			require.Equal(t, test.expectedWithheld, actual.Withheld)
		})
	}
}

// corruptJournal runs statement with the tables' type checks disabled, to simulate damage to the file.
func corruptJournal(t *testing.T, path, statement string) {
	t.Helper()
	const disableTypeChecks = `PRAGMA writable_schema = ON;
		UPDATE sqlite_schema SET sql = replace(replace(sql, 'STRICT,', ''), ') STRICT', ')')`
	for _, script := range []string{disableTypeChecks, statement} {
		db, err := sqldb.OpenSQLite(path)
		require.NoError(t, err)
		_, err = db.Writer.ExecContext(t.Context(), script)
		require.NoError(t, err)
		require.NoError(t, db.Close())
	}
}

func TestJournal_CorruptEntryBlocksNoOperation(t *testing.T) {
	for name, statement := range map[string]string{
		"invalid JSON":      `UPDATE entries SET body = substr(body, 2) WHERE seq = 2`,
		"changed digit":     `UPDATE entries SET body = replace(body, '"fare":0', '"fare":8') WHERE seq = 2`,
		"invalid format 1":  `UPDATE entries SET body = '{"seq":2,"name":"Passenger"}', checksum = NULL WHERE seq = 2`,
		"missing body":      `DELETE FROM entries WHERE seq = 2`,
		"text time":         `UPDATE entries SET at = 'x' WHERE seq = 2`,
		"text state":        `UPDATE states SET state = 'x' WHERE seq = 2`,
		"text mark and key": `UPDATE states SET mark = 'x', key = 'y' WHERE seq = 2`,
	} {
		t.Run(name, func(t *testing.T) {
			ctx := t.Context()
			path := filepath.Join(t.TempDir(), "journal.db")
			journal, _ := openAndDetectLoss(t, path)
			appendSales(t, journal, 1, 4, storage.StateSent)
			require.NoError(t, journal.Close())
			corruptJournal(t, path, statement)
			journal, truncation := openAndDetectLoss(t, path)
			require.Nil(t, truncation)

			page, err := journal.ListByState(ctx, 1, 1, storage.StateSent)
			require.NoError(t, err)
			require.Equal(t, station.Seq(3), page[0].Seq)
			intact, err := sqldb.CollectRows(journal.ScanReverse(ctx, storage.JournalFilter{}))
			require.NoError(t, err)
			require.Len(t, intact, 3)
			replays, err := sqldb.CollectRows(journal.ScanSentAfter(ctx, 0))
			require.NoError(t, err)
			require.Len(t, replays, 3)
			recordByKey, err := journal.FindByKey(ctx, station.Digest{2})
			require.NoError(t, err)
			require.Nil(t, recordByKey.Entry)

			corruptEntries, err := journal.ListCorruptEntries(ctx)
			require.NoError(t, err)
			require.Len(t, corruptEntries, 1)
			corruptEntry := &station.Entry{Metadata: station.Metadata{Seq: corruptEntries[0].Seq}}
			writes := []storage.JournalWrite{{Entry: corruptEntry, State: storage.StateQuarantined}}
			for _, record := range intact {
				writes = append(writes, storage.JournalWrite{Entry: record.Entry, State: storage.StateCommitted})
			}
			require.NoError(t, journal.Write(ctx, writes))
			corruptEntries, err = journal.ListCorruptEntries(ctx)
			require.NoError(t, err)
			require.Empty(t, corruptEntries)

			future := time.Now().AddDate(5, 0, 0)
			require.NoError(t, journal.ErasePersonalData(ctx, station.NewDate(future)))
			seqsWithName, err := sqldb.QueryColumn[int](ctx, journal.db.Reader,
				"SELECT seq FROM entries WHERE instr(body, 'Passenger')")
			require.NoError(t, err)
			require.Empty(t, seqsWithName)
			require.NoError(t, journal.Prune(ctx, future))
			remaining, err := sqldb.QueryColumn[int](ctx, journal.db.Reader, "SELECT seq FROM states")
			require.NoError(t, err)
			require.Equal(t, []int{4}, remaining)
		})
	}
}

func TestGetReservedResources_ExcludesCorruptRows(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal.db")
	journal, _ := openAndDetectLoss(t, path)
	appendSales(t, journal, 1, 3, storage.StateQueued)
	require.NoError(t, journal.Close())
	corruptJournal(t, path, `UPDATE block SET number = 2 WHERE number = 10;
		UPDATE block SET checksum = 'x' WHERE number = 9;
		UPDATE allotment SET seat = 2 WHERE seat = 10; UPDATE allotment SET leg = 'x' WHERE seat = 9`)
	journal, _ = openAndDetectLoss(t, path)
	actual, err := journal.GetReservedResources(t.Context())
	require.NoError(t, err)
	require.Equal(t, newResources(4, 8), actual)
}

package journal

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// statementID is an index into statementTexts.
type statementID int

const (
	insertEntry statementID = iota
	insertState
	updateStates
	insertNumber
	deleteNumber
	insertLeg
	deleteLegs
	statementCount
)

// statementTexts has the prepared statements of Write. Their checksums must match isValidNumber and isValidLeg.
var statementTexts = [statementCount]string{
	insertEntry:  "INSERT INTO entries VALUES (?, ?, ?, ?, ?)",
	insertState:  "INSERT INTO states VALUES (?, ?, 0, ?, ?)",
	updateStates: "UPDATE states SET state = ?, mark = MAX(mark, ?) WHERE seq BETWEEN ? AND ?",
	insertNumber: "INSERT OR REPLACE INTO block VALUES (?1, ~?1)",
	deleteNumber: "DELETE FROM block WHERE number = ?",
	insertLeg:    "INSERT OR REPLACE INTO allotment VALUES (?1, ?2, ?3, ~(?1 + ?2 * 1000003 + ?3 * 10007 + ?4), ?4)",
	deleteLegs:   "DELETE FROM allotment WHERE departure = ? AND seat = ? AND leg >= ? AND leg < ?",
}

// Write makes all of writes durable, in order, or none. It ignores the
// cancellation of ctx, because an interrupted commit would be in doubt.
func (j *Journal) Write(ctx context.Context, writes []storage.JournalWrite) error {
	writer := &txWriter{ctx: context.WithoutCancel(ctx), keys: &j.keys, addedKeys: map[int64]station.Seq{}}
	if err := writer.commitWrites(j.db, writes); err != nil {
		return fmt.Errorf("write journal: %w", err)
	}
	j.keys.addAll(writer.addedKeys)
	if file := j.watermark.Load(); file != nil {
		file.recordWrites(writes)
	}
	return nil
}

// txWriter runs the statements of one Write. After the first error it runs no more.
type txWriter struct {
	ctx      context.Context
	tx       *sql.Tx
	prepared [statementCount]*sql.Stmt
	bound    [statementCount]*sql.Stmt // prepared, bound to tx on first use
	err      error

	keys      *keyIndex
	addedKeys map[int64]station.Seq // goes into keys after the commit
}

func (w *txWriter) commitWrites(db *sqldb.SQLite, writes []storage.JournalWrite) error {
	for id, text := range statementTexts {
		statement, err := db.PrepareCached(w.ctx, text)
		if err != nil {
			return err
		}
		w.prepared[id] = statement
	}
	if err := w.keys.load(w.ctx, db.Reader); err != nil {
		return err
	}
	return sqldb.RunInTransaction(w.ctx, db.Writer, nil, func(tx *sql.Tx) error {
		w.tx = tx
		w.writeStates(writes)
		for i := range writes {
			w.updateReservedResources(&writes[i])
		}
		return w.err
	})
}

func (w *txWriter) execute(id statementID, args ...any) {
	if w.err != nil {
		return
	}
	if w.bound[id] == nil {
		w.bound[id] = w.tx.StmtContext(w.ctx, w.prepared[id])
	}
	_, w.err = w.bound[id].ExecContext(w.ctx, args...)
}

// writeStates appends the entries of writes, or updates their states.
func (w *txWriter) writeStates(writes []storage.JournalWrite) {
	for len(writes) > 0 {
		first := &writes[0]
		writeCount := 1
		switch {
		case first.Append:
			w.appendEntry(first.Entry, first.State)
		case first.State == storage.StateQuarantined:
			w.quarantineEntry(first.Entry.Seq)
		default:
			for writeCount < len(writes) && canShareUpdate(&writes[writeCount-1], &writes[writeCount]) {
				writeCount++
			}
			lastSeq := writes[writeCount-1].Entry.Seq
			w.execute(updateStates, int64(first.State), int64(first.CommitSeq), int64(first.Entry.Seq), int64(lastSeq))
		}
		writes = writes[writeCount:]
	}
}

// canShareUpdate reports whether next makes the same state change as previous, to the following entry.
func canShareUpdate(previous, next *storage.JournalWrite) bool {
	return !next.Append && next.State == previous.State && next.CommitSeq == previous.CommitSeq &&
		next.Entry.Seq == previous.Entry.Seq+1
}

func (w *txWriter) appendEntry(entry *station.Entry, state storage.EntryState) {
	body, err := json.Marshal(entry)
	if err != nil {
		w.err = fmt.Errorf("encode entry %d: %w", entry.Seq, err)
		return
	}
	isStock := entry.Kind == station.KindStock
	w.execute(insertEntry, int64(entry.Seq), entry.At.Unix(), isStock, string(body), checksumEntry(body))

	keyPrefix := getKeyPrefix(entry.Key)
	previousSeq := cmp.Or(w.addedKeys[keyPrefix], w.keys.findNewest(keyPrefix))
	w.execute(insertState, int64(entry.Seq), int64(state), keyPrefix, int64(previousSeq))
	if keyPrefix != 0 {
		w.addedKeys[keyPrefix] = entry.Seq
	}
}

func (w *txWriter) updateReservedResources(write *storage.JournalWrite) {
	for _, number := range write.Spent.Numbers {
		w.execute(deleteNumber, int64(number))
	}
	for _, claim := range write.Spent.Seats {
		w.execute(deleteLegs, claim.Departure, claim.Seat, claim.Legs.From, claim.Legs.To)
	}
	for _, number := range write.Gained.Numbers {
		w.execute(insertNumber, int64(number))
	}
	for _, claim := range write.Gained.Seats {
		for leg := claim.Legs.From; leg < claim.Legs.To; leg++ {
			w.execute(insertLeg, int64(claim.Departure), int64(claim.Seat), int64(leg), int64(claim.Lease))
		}
	}
}

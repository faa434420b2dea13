package faulttest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"wicket/store/sqldb"
	"wicket/store/testserver"
)

// The faults in this file destroy only journal entries that the ledger has, so every check applies unchanged.

const (
	// countUnsyncedSQL counts the entries in a state up to storage.StateSent, which the ledger may not have.
	countUnsyncedSQL = "SELECT COUNT(*) FROM states WHERE state < 5"
	// corruptNewestSaleSQL removes the opening brace from the JSON of the newest entry that has tickets.
	corruptNewestSaleSQL = `UPDATE entries SET body = substr(body, 2)
		WHERE seq = (SELECT MAX(seq) FROM entries WHERE instr(body, '"tickets":'))`
)

func (t *terminal) journalPath() string { return filepath.Join(t.Dir.Path, "journal.db") }

// withJournal opens the terminal's journal file for the duration of task.
func (t *terminal) withJournal(task func(*sqldb.SQLite) error) error {
	db, err := sqldb.OpenSQLite(t.journalPath())
	if err != nil {
		return err
	}
	taskErr := task(db)
	return errors.Join(taskErr, db.Close())
}

// rollBackJournal replaces the journal with a copy from a few seconds earlier.
func (p faultParams) rollBackJournal() error {
	backupPath := fmt.Sprint(p.terminal.journalPath(), ".", p.randomValue)
	defer os.Remove(backupPath)
	err := p.terminal.withJournal(func(db *sqldb.SQLite) error { return db.Backup(context.Background(), backupPath) })
	if err != nil {
		return fmt.Errorf("copy the journal: %w", err)
	}
	time.Sleep(p.duration)
	return p.damageJournal(func() error { return os.Rename(backupPath, p.terminal.journalPath()) })
}

// corruptJournalEntry makes the newest sale invalid JSON.
func (p faultParams) corruptJournalEntry() error {
	return p.damageJournal(func() error {
		return p.terminal.withJournal(func(db *sqldb.SQLite) error {
			_, err := db.Writer.ExecContext(context.Background(), corruptNewestSaleSQL)
			return err
		})
	})
}

// damageJournal stops the terminal, calls applyDamage, and restarts the terminal. It blocks faults on
// MySQL meanwhile, because the recovery after a restore would need the entries that are destroyed.
func (p faultParams) damageJournal(applyDamage func() error) error {
	ctx := context.Background()
	p.cluster.mysqlFaultMu.Lock()
	defer p.cluster.mysqlFaultMu.Unlock()
	p.terminal.mysqlLink.faultMu.Lock()
	defer p.terminal.mysqlLink.faultMu.Unlock()
	// A terminal that has just started has checked in, so it has detected any earlier restore.
	if err := p.restartTerminal(); err != nil {
		return err
	}
	if err := p.terminal.waitUntilSynced(ctx); err != nil {
		return err
	}
	if err := p.terminal.Stop(); err != nil {
		return err
	}
	unsyncedCount, err := p.terminal.countUnsyncedEntries(ctx)
	if err != nil {
		return fmt.Errorf("count unsynced entries: %w", err)
	}
	if unsyncedCount > 0 {
		p.cluster.faultLog.Printf("the journal of %s stays intact: %d entries are unsynced",
			p.terminal.name, unsyncedCount)
	} else if err := applyDamage(); err != nil {
		return fmt.Errorf("damage the journal: %w", err)
	}
	if err := p.terminal.Start(); err != nil {
		return err
	}
	if err := p.terminal.waitUntilSynced(ctx); err != nil {
		return err
	}
	return testserver.WaitUntil(quiesceTimeout, func() error { return p.acceptLostEntries(ctx) })
}

func (t *terminal) countUnsyncedEntries(ctx context.Context) (int, error) {
	var count int
	err := t.withJournal(func(db *sqldb.SQLite) (err error) {
		count, err = sqldb.QueryValue[int](ctx, db.Reader, countUnsyncedSQL)
		return err
	})
	return count, err
}

// waitUntilSynced waits until the terminal can reach the ledger and has nothing left to upload.
func (t *terminal) waitUntilSynced(ctx context.Context) error {
	return testserver.WaitUntil(quiesceTimeout, func() error {
		ctx, cancel := context.WithTimeout(ctx, responseTimeout)
		defer cancel()
		status, err := t.GetStatus(ctx)
		if err != nil {
			return err
		}
		if status.Mode == "offline" || status.Unsynced > 0 {
			return t.newNotSyncedError(status)
		}
		return nil
	})
}

// acceptLostEntries resolves the terminal's entries_lost conflicts as a supervisor would. A loss is
// a conflict if it includes a rejected entry, whose sequence number the ledger never had.
func (p faultParams) acceptLostEntries(ctx context.Context) error {
	adminDir := p.cluster.group.AdminDir
	var listing struct {
		Conflicts []struct{ ID, Kind, Terminal string }
	}
	if err := adminDir.RunJSON(ctx, &listing, "conflicts"); err != nil {
		return err
	}
	for _, conflict := range listing.Conflicts {
		if conflict.Kind != "entries_lost" || conflict.Terminal != p.terminal.name {
			continue
		}
		if _, err := adminDir.Run(ctx, "conflicts", "accept", conflict.ID); err != nil {
			return err
		}
	}
	return nil
}

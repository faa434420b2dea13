package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"wicket/station"
	"wicket/store/sqldb"
)

const (
	archiveTablePrefix = "cold_"
	// While a table is being sharded, its Spider table has shardingPrefix. Afterwards the original has unshardedPrefix.
	shardingPrefix  = "sharding_"
	unshardedPrefix = "unsharded_"

	maxShardCount = 64
	// shardCopyRowCount is about how many rows one transaction copies to the shards.
	shardCopyRowCount = 20_000
	// lockKeepAliveInterval is well below the idle timeout of a session.
	lockKeepAliveInterval = time.Second
)

// shardNamePattern matches the names that are safe in the quoted parameters of a Spider table.
var shardNamePattern = regexp.MustCompile(`^[A-Za-z0-9_]{1,60}$`)

// ShardedTable is a table of the archive that ShardArchive has moved to the shards.
type ShardedTable struct {
	Name     string `json:"name"`
	RowCount int64  `json:"rows"`
}

// ShardArchive replaces each table of the archive with a Spider table over shards, the names of CREATE SERVER
// definitions, and moves its rows there. It calls onTable after each. Sales and queries go on meanwhile.
// An original table is dropped only after its copy has been counted, and an interrupted call can be repeated.
func (l *Ledger) ShardArchive(ctx context.Context, shards []string, onTable func(ShardedTable)) error {
	if err := l.checkShards(ctx, shards); err != nil {
		return err
	}
	const insertBounds = "INSERT INTO archive_bounds (id, last_day, move_count)" +
		" SELECT 1, ?, 0 FROM meta WHERE NOT EXISTS (SELECT 1 FROM archive_bounds)"
	if err := l.commit(ctx, lockArchive, newStatement(insertBounds, maxDate)); err != nil {
		return wrapError("create archive bounds", err)
	}
	err := l.runTransaction(ctx, func(tx *sql.Tx) error {
		if err := l.execute(ctx, tx, countArchiveMove); err != nil {
			return err
		}
		var lastDay station.Date
		err := runWithKeepAlive(ctx, tx, func(ctx context.Context) (err error) {
			lastDay, err = l.shardTables(ctx, shards, onTable)
			return err
		})
		if err != nil {
			return err
		}
		return l.execute(ctx, tx, newStatement("UPDATE archive_bounds SET last_day = ? WHERE id = 1", lastDay))
	})
	return wrapError("shard the archive", err)
}

// runWithKeepAlive runs body, which must not use tx, and keeps tx open. It cancels body if tx loses its locks.
func runWithKeepAlive(ctx context.Context, tx *sql.Tx, body func(context.Context) error) error {
	bodyCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	result := make(chan error, 1)
	go func() { result <- body(bodyCtx) }()
	for {
		select {
		case err := <-result:
			return err
		case <-time.After(lockKeepAliveInterval):
		}
		if _, err := tx.ExecContext(ctx, "DO 0"); err != nil {
			cancel()
			return errors.Join(fmt.Errorf("keep the archive locked: %w", err), <-result)
		}
	}
}

// checkShards returns a user error unless the ledger is a Spider head and shards are on distinct hosts.
func (l *Ledger) checkShards(ctx context.Context, shards []string) error {
	isInvalidName := func(name string) bool { return !shardNamePattern.MatchString(name) }
	if len(shards) == 0 || len(shards) > maxShardCount || slices.ContainsFunc(shards, isInvalidName) {
		return station.Errorf(station.CodeInvalid,
			"give 1 to %d names from CREATE SERVER, each of letters, digits and underscores", maxShardCount)
	}
	if err := l.checkSpider(ctx); err != nil {
		return err
	}
	var hosts []string
	for _, shard := range shards {
		host, err := sqldb.QueryValue[string](ctx, l.reader,
			"SELECT LOWER(host) FROM mysql.servers WHERE server_name = ?", shard)
		switch {
		case errors.Is(err, sql.ErrNoRows):
			return station.Errorf(station.CodeNotFound,
				"the ledger's server has no shard %s; define it there with CREATE SERVER", shard)
		case err != nil:
			return station.Errorf(station.CodeInvalid,
				"cannot read the shards' definitions (%v); use an administrator's account", err.Error())
		case slices.Contains(hosts, host): // Spider identifies the members of an XA transaction by their hosts alone.
			return station.Errorf(
				station.CodeInvalid,
				"two of the shards have the host %s; give each a host name or IP address of its own",
				host,
			)
		}
		hosts = append(hosts, host)
	}
	return nil
}

func (l *Ledger) checkSpider(ctx context.Context) error {
	// Without XA, a shard that fails during a commit would lose the orders that the head has just deleted.
	hasXA := false
	if l.nodes != nil {
		var err error
		hasXA, err = sqldb.QueryValue[bool](ctx, l.reader, "SELECT @@spider_internal_xa")
		if err != nil && getMySQLErrorNumber(err) == 0 {
			return wrapError("check for Spider", err)
		}
	}
	if !hasXA {
		return station.Errorf(station.CodeInvalid, "a sharded archive needs a MariaDB ledger that loads "+
			"the Spider engine and has spider_internal_xa = ON; see docs/scaling.md")
	}
	return nil
}

// shardTables shards every table of the archive, and returns the latest date in them.
func (l *Ledger) shardTables(ctx context.Context, shards []string, onTable func(ShardedTable)) (station.Date, error) {
	tables, err := l.listTables(ctx)
	if err != nil {
		return 0, err
	}
	slices.Sort(tables)
	var lastDay station.Date
	for _, table := range tables {
		if !strings.HasPrefix(table, archiveTablePrefix) {
			continue
		}
		sharder := tableSharder{db: l.writer, table: table, shards: shards}
		rowCount, err := sharder.run(ctx, slices.Contains(tables, shardingPrefix+table))
		if err != nil {
			return 0, station.WrapError(table, err)
		}
		tableLastDay, err := sharder.findLastDay(ctx)
		if err != nil {
			return 0, station.WrapError(table, err)
		}
		lastDay = max(lastDay, tableLastDay)
		onTable(ShardedTable{Name: table, RowCount: rowCount})
	}
	return lastDay, nil
}

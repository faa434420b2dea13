package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"wicket/station"
	"wicket/store/sqldb"
)

// tableSharder moves one table of the archive to the shards. Nothing else may write to the table meanwhile.
type tableSharder struct {
	db     *sql.DB
	table  string
	shards []string
}

// run shards the table unless that has been done, and returns its number of rows.
// isResumed says that an interrupted run has left its Spider table.
func (s tableSharder) run(ctx context.Context, isResumed bool) (rowCount int64, err error) {
	definition, err := s.readDefinition(ctx, s.table)
	if err != nil {
		return 0, err
	}
	if isSpiderTable(definition) {
		err = s.checkSameShards(definition)
	} else {
		err = s.replaceTable(ctx, definition, isResumed)
	}
	if err != nil {
		return 0, err
	}
	if err := s.execute(ctx, "DROP TABLE IF EXISTS "+unshardedPrefix+s.table); err != nil {
		return 0, err
	}
	return s.countRows(ctx, s.table)
}

func isSpiderTable(definition string) bool { return strings.Contains(definition, "ENGINE=SPIDER") }

func formatShardParameter(shard string) string { return `srv "` + shard + `"` }

// checkSameShards returns a user error if definition has other partitions than s.shards.
func (s tableSharder) checkSameShards(definition string) error {
	isMissing := func(shard string) bool { return !strings.Contains(definition, formatShardParameter(shard)) }
	if slices.ContainsFunc(s.shards, isMissing) || strings.Count(definition, `srv "`) != len(s.shards) {
		return station.Errorf(station.CodeInvalid,
			"%s is already on other shards; give the same names as before, which SHOW CREATE TABLE lists", s.table)
	}
	return nil
}

func (s tableSharder) replaceTable(ctx context.Context, definition string, isResumed bool) error {
	target := shardingPrefix + s.table
	keyColumns, err := sqldb.QueryColumn[string](ctx, s.db, "SELECT column_name FROM information_schema.statistics"+
		" WHERE table_schema = DATABASE() AND table_name = ? AND index_name = 'PRIMARY' ORDER BY seq_in_index", s.table)
	if err != nil {
		return fmt.Errorf("read the primary key: %w", err)
	}
	if isResumed {
		if err := s.discardPartialCopy(ctx, target, definition); err != nil {
			return err
		}
	}
	if err := s.createSpiderTable(ctx, definition, target, keyColumns); err != nil {
		return err
	}
	if err := s.copyRows(ctx, target, keyColumns[0]); err != nil {
		return err
	}
	expectedCount, err := s.countRows(ctx, s.table)
	if err != nil {
		return err
	}
	actualCount, err := s.countRows(ctx, target)
	if err != nil {
		return err
	}
	if actualCount != expectedCount {
		return station.Errorf(
			station.CodeInvalid,
			"the shards have %d rows of %s, and not %d; the table is unchanged. "+
				"Check that each shard is a database of its own",
			actualCount,
			s.table,
			expectedCount,
		)
	}
	return s.execute(ctx, fmt.Sprintf("RENAME TABLE %s TO %s%[1]s, %[3]s TO %[1]s", s.table, unshardedPrefix, target))
}

// discardPartialCopy empties and drops target. It was created over empty tables, so all its rows are copies.
func (s tableSharder) discardPartialCopy(ctx context.Context, target, definition string) error {
	if err := s.createShardTables(ctx, definition); err != nil {
		return err
	}
	if err := s.execute(ctx, "TRUNCATE TABLE "+target); err != nil {
		return err
	}
	return s.execute(ctx, "DROP TABLE "+target)
}

// createShardTables creates the table of definition on each shard that lacks it.
func (s tableSharder) createShardTables(ctx context.Context, definition string) error {
	definition = strings.Replace(definition, "CREATE TABLE", "CREATE TABLE IF NOT EXISTS", 1)
	for _, shard := range s.shards {
		if err := s.executeOnShard(ctx, shard, definition); err != nil {
			return station.Errorf(station.CodeInvalid, "cannot create %s on the shard %s (%v); "+
				"check its address, account and database", s.table, shard, err.Error())
		}
	}
	return nil
}

// createSpiderTable creates the table of definition on each shard, and target over them.
func (s tableSharder) createSpiderTable(ctx context.Context, definition, target string, keyColumns []string) error {
	if err := s.createShardTables(ctx, definition); err != nil {
		return err
	}
	// The subquery fails, with more than one row, if the shard's table has any.
	requireEmpty := "SELECT (SELECT 1 UNION ALL (SELECT 1 FROM " + s.table + " LIMIT 1)) INTO @unused"
	var partitions []string
	for _, shard := range s.shards {
		if err := s.executeOnShard(ctx, shard, requireEmpty); err != nil {
			return station.Errorf(station.CodeInvalid,
				"the shard %s already has rows in %s; give each shard an empty database", shard, s.table)
		}
		partitions = append(partitions, "PARTITION p_"+shard+" COMMENT = '"+formatShardParameter(shard)+"'")
	}
	// A day or a terminal would fill the shards unevenly.
	keyIndex := slices.IndexFunc(
		keyColumns,
		func(column string) bool { return column != "day" && column != "terminal" },
	)
	spiderDefinition := strings.NewReplacer(
		"`"+s.table+"`",
		target,
		"ENGINE=InnoDB",
		"ENGINE=SPIDER",
	).Replace(
		definition,
	)
	return s.execute(ctx, fmt.Sprintf(`%s COMMENT = 'wrapper "mysql", table "%s"' PARTITION BY HASH (%s) (%s)`,
		spiderDefinition, s.table, keyColumns[max(0, keyIndex)], strings.Join(partitions, ", ")))
}

// copyRows copies the table to target, in ranges of rangeColumn, an integer that begins the primary key.
func (s tableSharder) copyRows(ctx context.Context, target, rangeColumn string) error {
	fromWhere := " FROM " + s.table + " WHERE " + rangeColumn + " > ?"
	selectRangeEnd := "SELECT " + rangeColumn + fromWhere + " ORDER BY 1 LIMIT 1 OFFSET ?"
	copyRange := "INSERT INTO " + target + " SELECT *" + fromWhere + " AND " + rangeColumn + " <= ?"
	for after := int64(math.MinInt64); after < math.MaxInt64; {
		rangeEnd, err := sqldb.QueryValue[int64](ctx, s.db, selectRangeEnd, after, shardCopyRowCount)
		if errors.Is(err, sql.ErrNoRows) {
			rangeEnd = math.MaxInt64
		} else if err != nil {
			return fmt.Errorf("find the next rows to copy: %w", err)
		}
		if err := s.execute(ctx, copyRange, after, rangeEnd); err != nil {
			return err
		}
		after = rangeEnd
	}
	return nil
}

// findLastDay returns the latest business day or service date in the table.
func (s tableSharder) findLastDay(ctx context.Context) (station.Date, error) {
	columns, err := sqldb.QueryColumn[string](ctx, s.db, "SELECT column_name FROM information_schema.columns"+
		" WHERE table_schema = DATABASE() AND table_name = ? AND column_name IN ('day', 'departure')", s.table)
	if err != nil {
		return 0, fmt.Errorf("list the columns: %w", err)
	}
	var lastDay station.Date
	for _, column := range columns {
		highest, err := sqldb.QueryValue[sql.NullInt64](ctx, s.db, "SELECT MAX("+column+") FROM "+s.table)
		if err != nil {
			return 0, fmt.Errorf("find the last %s: %w", column, err)
		}
		if column == "day" {
			lastDay = max(lastDay, station.Date(highest.Int64))
		} else {
			lastDay = max(lastDay, station.DepartureID(highest.Int64).Date())
		}
	}
	return lastDay, nil
}

func (s tableSharder) readDefinition(ctx context.Context, table string) (string, error) {
	var name, definition string
	err := s.db.QueryRowContext(ctx, "SHOW CREATE TABLE "+table).Scan(&name, &definition)
	return definition, wrapError("read the table's definition", err)
}

func (s tableSharder) countRows(ctx context.Context, table string) (int64, error) {
	rowCount, err := sqldb.QueryValue[int64](ctx, s.db, "SELECT COUNT(*) FROM "+table)
	return rowCount, wrapError("count rows", err)
}

func (s tableSharder) executeOnShard(ctx context.Context, shard, query string) error {
	_, err := s.db.ExecContext(ctx, "SELECT spider_direct_sql(?, '', ?)", query, formatShardParameter(shard))
	return err
}

func (s tableSharder) execute(ctx context.Context, query string, args ...any) error {
	_, err := s.db.ExecContext(ctx, query, args...)
	operation, _, _ := strings.Cut(query, " ")
	return wrapError(strings.ToLower(operation), err)
}

package ledger

import (
	"database/sql/driver"
	"errors"
	"slices"

	"github.com/go-sql-driver/mysql"

	"wicket/station"
)

// shardErrorNumbers are the errors with which a Spider head reports an unreachable shard.
var shardErrorNumbers = []uint16{
	1158, 1159, 1160, 1161, // a read or write failed or timed out
	1429,  // ER_CONNECT_TO_FOREIGN_DATA_SOURCE
	12701, // ER_SPIDER_REMOTE_SERVER_GONE_AWAY
}

// shardError marks a user error whose cause is an unreachable shard.
type shardError struct{ error }

func (e shardError) Unwrap() error { return e.error }

func isShardError(err error) bool {
	_, isShard := errors.AsType[shardError](err)
	return isShard
}

// translateShardError returns a user error if err, which came from a Spider head, is about a shard, and else err.
func translateShardError(err error) error {
	serverError, isServerError := errors.AsType[*mysql.MySQLError](err)
	if !isServerError || !slices.Contains(shardErrorNumbers, serverError.Number) {
		return err
	}
	return shardError{station.Errorf(station.CodeBusy, "this needs the archive, and one of its shards is "+
		"unreachable (%s); selling is not affected. Try again when the shard is back", serverError.Message)}
}

// spiderRows is a result from a Spider head, which can lose a shard after the first rows.
type spiderRows struct{ driver.Rows }

func (r spiderRows) Next(row []driver.Value) error { return translateShardError(r.Rows.Next(row)) }

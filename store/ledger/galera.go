package ledger

import (
	"context"
	"database/sql/driver"
	"errors"
	"strings"

	"github.com/go-sql-driver/mysql"
)

const mysqlUnknownSavepoint = 1305

var errQuorumLost = errors.New("the Galera node lost its quorum during the transaction")

// guardGaleraPacket rewrites a packet that begins, commits or rolls back a transaction of several statements.
//
// Galera rolls a transaction back when it conflicts with another node's. If that happens between two statements of
// one packet, MariaDB runs the remaining ones, and commits each. Without autocommit they form a new transaction
// instead, which lacks the savepoint and so fails before the COMMIT.
func guardGaleraPacket(query string) string {
	if query == "ROLLBACK" {
		return "ROLLBACK;SET autocommit = 1"
	}
	if statements, isBegin := strings.CutPrefix(query, "BEGIN;"); isBegin {
		query = "SET autocommit = 0;BEGIN;SAVEPOINT intact;" + statements
	}
	if statements, isCommit := strings.CutSuffix(query, ";COMMIT"); isCommit {
		query = statements + ";RELEASE SAVEPOINT intact;COMMIT;SET autocommit = 1"
	}
	return query
}

// executeOnGalera is ExecContext for a Galera node. It returns a deadlock error only if nothing was committed.
func (c *nodeConn) executeOnGalera(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	result, err := c.driverConn.ExecContext(ctx, guardGaleraPacket(query), args)
	switch getMySQLErrorNumber(err) {
	case mysqlUnknownSavepoint:
		return nil, &mysql.MySQLError{Number: mysqlDeadlock, Message: "the transaction conflicted with another node's"}
	case mysqlDeadlock:
		// A node without quorum also returns this error for a transaction that the others may have committed.
		// The ROLLBACK ends what followed the abort, whose own conflict would otherwise fail the status query.
		_ = c.execute(ctx, "ROLLBACK")
		if role, _ := c.queryGaleraRole(ctx); role != roleGalera {
			return nil, errQuorumLost
		}
	}
	return result, err
}

package ledger

import (
	"database/sql/driver"
	"errors"
	"net"

	"github.com/go-sql-driver/mysql"

	"wicket/station/storage"
)

// MySQL's error numbers. MariaDB shares those below 1900.
const (
	mysqlErrorOnWrite       = 3
	mysqlDiskFull           = 1021
	mysqlErrorWritingFile   = 1026
	mysqlEngineError        = 1030
	mysqlTableReadOnly      = 1036
	mysqlTooManyConnections = 1040
	mysqlDatabaseDenied     = 1044
	mysqlAccessDenied       = 1045
	mysqlGaleraNotReady     = 1047
	mysqlNullNotAllowed     = 1048
	mysqlUnknownDatabase    = 1049
	mysqlDuplicateKey       = 1062
	mysqlTableFull          = 1114
	mysqlHostBlocked        = 1129
	mysqlHostDenied         = 1130
	mysqlTableAccessDenied  = 1142
	mysqlColumnAccessDenied = 1143
	mysqlNoSuchTable        = 1146
	mysqlErrorDuringCommit  = 1180
	mysqlUserConnections    = 1203
	mysqlLockWaitTimeout    = 1205
	mysqlDeadlock           = 1213
	mysqlUserLimitReached   = 1226
	mysqlOutOfRange         = 1264
	mysqlReadOnlyOption     = 1290
	mysqlIncorrectValue     = 1366
	mysqlDataTooLong        = 1406
	mysqlBinlogFailure      = 1598
	mysqlStatementBinlog    = 1665
	mysqlReadOnlySession    = 1792
	mysqlMustSetPassword    = 1820
	mysqlReadOnlyMode       = 1836
	mysqlPasswordExpired    = 1862
	mysqlInnoDBReadOnly     = 1874
	mysqlInnoDBRecovery     = 1881
	mysqlOfflineMode        = 3032
	mysqlGroupHookFailed    = 3100
	mysqlGroupRollback      = 3101
	mysqlAccountLocked      = 3118
	mysqlInsecureTransport  = 3159
	mysqlGroupNotOnline     = 3796
	mysqlGroupBeforeFailed  = 3797
	mysqlGroupWaitFailed    = 3798
	mariaDBAccountLocked    = 4151
)

// getMySQLErrorNumber returns the number of the server's error in err, or zero if there is none.
func getMySQLErrorNumber(err error) uint16 {
	if serverError, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return serverError.Number
	}
	return 0
}

func classifyMySQLError(err error, onViolation storage.Rejection) storage.Rejection {
	switch getMySQLErrorNumber(err) {
	case mysqlNullNotAllowed, mysqlDuplicateKey:
		return onViolation
	case mysqlLockWaitTimeout, mysqlDeadlock:
		return storage.ErrLockTimeout
	case mysqlOutOfRange, mysqlIncorrectValue, mysqlDataTooLong:
		return storage.ErrMalformed
	}
	// Any other error of the SQLSTATE class "data exception" is also caused by one entry's values.
	if serverError, ok := errors.AsType[*mysql.MySQLError](err); ok && string(serverError.SQLState[:2]) == "22" {
		return storage.ErrMalformed
	}
	return ""
}

// IsConnectionError reports whether err means only that one connection failed.
func (*Ledger) IsConnectionError(err error) bool { return isConnectionError(err) }

func isConnectionError(err error) bool {
	_, isNetworkError := errors.AsType[*net.OpError](err)
	return isNetworkError || errors.Is(err, mysql.ErrInvalidConn) || errors.Is(err, driver.ErrBadConn)
}

// IsOutageError reports whether err means that the server responds but cannot commit.
func (*Ledger) IsOutageError(err error) bool { return isOutageError(err) }

func isOutageError(err error) bool {
	switch getMySQLErrorNumber(err) {
	case mysqlErrorOnWrite, mysqlDiskFull, mysqlErrorWritingFile, mysqlEngineError, mysqlBinlogFailure,
		mysqlErrorDuringCommit, mysqlGaleraNotReady, mysqlGroupHookFailed, mysqlGroupRollback,
		mysqlGroupNotOnline, mysqlGroupBeforeFailed, mysqlGroupWaitFailed:
		return true // The transaction is in doubt.
	}
	return isDefiniteOutageError(err)
}

// isDefiniteOutageError reports whether err is an outage that also proves that the transaction did not commit.
func isDefiniteOutageError(err error) bool {
	switch getMySQLErrorNumber(err) {
	case mysqlReadOnlyOption, mysqlReadOnlySession, mysqlReadOnlyMode, mysqlTableReadOnly, mysqlInnoDBReadOnly,
		mysqlInnoDBRecovery, mysqlStatementBinlog, mysqlTableFull,
		mysqlTooManyConnections, mysqlUserConnections, mysqlUserLimitReached:
		return true
	}
	return false
}

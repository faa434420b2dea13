package ledger

import (
	"context"
	"errors"

	"wicket/station/storage"
)

// ServerFault is a reason that a MySQL server cannot be used, for a diagnosis.
type ServerFault int

// The faults. FaultUnknown includes a server that is down.
const (
	FaultUnknown ServerFault = iota
	FaultTimeout
	FaultLocked
	FaultReadOnly
	FaultFull
	FaultStatementBinlog
	FaultNoConnections
	FaultAccountLimit
	FaultHostBlocked
	FaultLoginDenied
	FaultAccountDisabled
	FaultPrivilegeMissing
	FaultNoDatabase
	FaultTLSRequired
	FaultOfflineMode
	FaultNoQuorum
)

// IdentifyFault returns the fault that err, from any method of a Ledger, shows.
func IdentifyFault(err error) ServerFault {
	switch getMySQLErrorNumber(err) {
	case mysqlLockWaitTimeout:
		return FaultLocked
	case mysqlReadOnlyOption, mysqlReadOnlySession, mysqlReadOnlyMode, mysqlTableReadOnly, mysqlInnoDBReadOnly,
		mysqlInnoDBRecovery:
		return FaultReadOnly
	case mysqlErrorOnWrite, mysqlDiskFull, mysqlErrorWritingFile, mysqlEngineError, mysqlTableFull, mysqlBinlogFailure:
		return FaultFull
	case mysqlStatementBinlog:
		return FaultStatementBinlog
	case mysqlTooManyConnections:
		return FaultNoConnections
	case mysqlUserConnections, mysqlUserLimitReached:
		return FaultAccountLimit
	case mysqlHostBlocked:
		return FaultHostBlocked
	case mysqlAccessDenied, mysqlHostDenied:
		return FaultLoginDenied
	case mysqlMustSetPassword, mysqlPasswordExpired, mysqlAccountLocked, mariaDBAccountLocked:
		return FaultAccountDisabled
	case mysqlDatabaseDenied, mysqlTableAccessDenied, mysqlColumnAccessDenied:
		return FaultPrivilegeMissing
	case mysqlUnknownDatabase:
		return FaultNoDatabase
	case mysqlInsecureTransport:
		return FaultTLSRequired
	case mysqlOfflineMode:
		return FaultOfflineMode
	case mysqlGaleraNotReady, mysqlGroupHookFailed, mysqlGroupNotOnline, mysqlGroupBeforeFailed, mysqlGroupWaitFailed:
		return FaultNoQuorum
	}
	switch {
	case errors.Is(err, storage.ErrLockTimeout):
		return FaultLocked
	case errors.Is(err, context.DeadlineExceeded):
		return FaultTimeout
	}
	return FaultUnknown
}

package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"wicket/station"
	"wicket/store/ledger"
)

const (
	remedyQuorum     = "start the cluster's other nodes or repair the links between them, as docs/scaling.md describes"
	remedyBinlog     = "set binlog_format = ROW in my.cnf, and restart the server"
	remedyUsePrimary = "point this data directory at the primary server with `wicket servers set`"

	// spareConnectionCount is what commands and administrators need besides one connection for each terminal.
	spareConnectionCount = 5
	// minAccountConnections is what one terminal needs for a transaction, a read and a probe.
	minAccountConnections = 3
)

var remediesByFault = map[ledger.ServerFault]string{
	ledger.FaultLocked: "end the session that holds the lock (see SHOW PROCESSLIST), " +
		"and run mysqldump with --single-transaction",
	ledger.FaultReadOnly:        remedyUsePrimary + ", or set read_only = OFF",
	ledger.FaultFull:            "free space on the server's disk, or raise the limit of its tablespace",
	ledger.FaultStatementBinlog: remedyBinlog,
	ledger.FaultNoConnections:   "raise max_connections on the server, or close other programs' connections",
	ledger.FaultAccountLimit:    "raise max_user_connections, or remove the account's limits with ALTER USER",
	ledger.FaultHostBlocked: "run `mysqladmin flush-hosts` on the server, " +
		"and find the program on this address that exceeds max_connect_errors",
	ledger.FaultLoginDenied: "correct the user and password with `wicket servers set`, add tls=true if the account " +
		"requires TLS, or create the account for this host",
	ledger.FaultAccountDisabled:  "unlock the account or renew its password with ALTER USER",
	ledger.FaultPrivilegeMissing: remedyGrant,
	ledger.FaultNoDatabase:       "correct the database's name with `wicket servers set`",
	ledger.FaultTLSRequired:      "add tls=true or tls-ca to the address, because require_secure_transport is ON",
	ledger.FaultOfflineMode:      "set offline_mode = OFF on the server",
	ledger.FaultNoQuorum:         remedyQuorum,
}

// getRemedy returns the remedy for an error of a MySQL server.
func getRemedy(err error) string {
	return cmp.Or(remediesByFault[ledger.IdentifyFault(err)], remedyStartServer)
}

func (c *checker) checkServerSettings(ctx context.Context, store *ledger.Ledger) {
	server, err := store.GetServerSettings(ctx)
	if err != nil {
		c.addWarning("durability", describeReadError(err),
			"check innodb_flush_log_at_trx_commit and sync_binlog on the server")
		return
	}
	if setting := server.ReadOnlySetting; setting != "" {
		c.addError(
			"ledger",
			"the server is read-only, because of "+setting,
			remedyUsePrimary+", or turn "+setting+" off",
		)
	}
	c.checkDurability(server)
	resultCount := len(c.report)
	if server.Binlog && server.BinlogFormat == "STATEMENT" {
		c.addError("settings", "binlog_format is STATEMENT, so the server refuses every sale", remedyBinlog)
	}
	if server.MaxPacketBytes < ledger.MinPacketBytes {
		detail := fmt.Sprintf("max_allowed_packet is %d, so the server can refuse a timetable or an upload",
			server.MaxPacketBytes)
		c.addError("settings", detail, "set max_allowed_packet = 16M in my.cnf")
	}
	if terminalCount, err := countTerminals(ctx, store); err == nil { // The check "ledger" has reported the error.
		c.checkConnectionLimits(server, terminalCount)
	}
	if len(c.report) == resultCount {
		c.addOK(
			"settings",
			fmt.Sprintf("%d of %d connections are in use", server.ConnectionCount, server.MaxConnections),
		)
	}
}

func countTerminals(ctx context.Context, store *ledger.Ledger) (int, error) {
	terminals, err := store.ListTerminals(ctx)
	return len(slices.DeleteFunc(terminals, func(terminal station.Terminal) bool { return terminal.Retired })), err
}

func (c *checker) checkConnectionLimits(server ledger.ServerSettings, terminalCount int) {
	detail := fmt.Sprintf("max_connections is %d for %d terminals", server.MaxConnections, terminalCount)
	remedy := fmt.Sprintf("set max_connections = %d in my.cnf", max(151, 4*terminalCount, 2*server.ConnectionCount))
	switch {
	case server.MaxConnections < terminalCount+spareConnectionCount:
		c.addError("settings", detail+", so some stay offline", remedy)
	case server.MaxConnections < server.ConnectionCount+spareConnectionCount:
		c.addWarning("settings", fmt.Sprintf("%s, and %d are in use", detail, server.ConnectionCount), remedy)
	case ledger.GetConnectionQuota(server.MaxConnections, terminalCount) == 1:
		c.addWarning("settings", detail+", so sales share one connection with background jobs", remedy)
	}

	const accountRemedy = "raise max_user_connections, or give each terminal an account of its own"
	detail = fmt.Sprintf("max_user_connections is %d", server.MaxUserConnections)
	switch {
	case server.MaxUserConnections == 0:
	case server.MaxUserConnections < minAccountConnections:
		c.addError("settings", detail+", which is too few for one terminal", remediesByFault[ledger.FaultAccountLimit])
	case server.MaxUserConnections < minAccountConnections*terminalCount:
		c.addWarning("settings", detail+", so terminals that share this account can stay offline", accountRemedy)
	}
}

func (c *checker) checkDurability(server ledger.ServerSettings) {
	const consequence = "so a power cut at the server can lose sales until terminals replay them"
	isRedoLogDurable := server.FlushAtCommit == 1
	if !isRedoLogDurable {
		detail := fmt.Sprintf("innodb_flush_log_at_trx_commit is %d, %s", server.FlushAtCommit, consequence)
		c.addError("durability", detail, "set innodb_flush_log_at_trx_commit = 1 in my.cnf")
	}
	isBinlogDurable := !server.Binlog || server.SyncBinlog == 1
	if !isBinlogDurable {
		detail := fmt.Sprintf("sync_binlog is %d, %s", server.SyncBinlog, consequence)
		c.addError("durability", detail, "set sync_binlog = 1 in my.cnf")
	}
	if isRedoLogDurable && isBinlogDurable {
		c.addOK("durability", server.Version+" syncs every commit to disk")
	}
}

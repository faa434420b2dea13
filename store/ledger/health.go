package ledger

import (
	"context"
	"slices"
	"time"

	"wicket/store/sqldb"
)

// GetServerTime returns the server's clock.
func (l *Ledger) GetServerTime(ctx context.Context) (time.Time, error) {
	unixMillis, err := sqldb.QueryValue[int64](ctx, l.reader, "SELECT "+l.dialect.nowMillis)
	return time.UnixMilli(unixMillis), wrapError("read server time", err)
}

// MinPacketBytes is the lowest max_allowed_packet that fits a part of a catalog record, with every byte escaped.
const MinPacketBytes = 2*maxPartBytes + 1<<10

// ServerSettings is the configuration of a MySQL server. Any account may read all of it.
type ServerSettings struct {
	Version string
	// ReadOnlySetting is the name of a variable that keeps terminals from writing, or empty.
	ReadOnlySetting    string
	FlushAtCommit      int // innodb_flush_log_at_trx_commit
	Binlog             bool
	BinlogFormat       string
	SyncBinlog         int
	MaxPacketBytes     int
	MaxConnections     int
	MaxUserConnections int // for this account; zero means no limit
	ConnectionCount    int // of all clients, now
}

// readOnlyVariables are ordered so that each precedes those that it implies. An engine lacks some of them.
var readOnlyVariables = []string{
	"innodb_force_recovery",
	"innodb_read_only",
	"super_read_only",
	"read_only",
	"transaction_read_only",
	"tx_read_only",
}

// GetServerSettings reads the settings of a MySQL server.
func (l *Ledger) GetServerSettings(ctx context.Context) (ServerSettings, error) {
	const query = "SELECT VERSION(), @@innodb_flush_log_at_trx_commit, @@log_bin, @@global.binlog_format," +
		" @@sync_binlog, @@global.max_allowed_packet, @@max_connections, @@max_user_connections"
	var settings ServerSettings
	err := l.reader.QueryRowContext(ctx, query).Scan(
		&settings.Version, &settings.FlushAtCommit, &settings.Binlog, &settings.BinlogFormat, &settings.SyncBinlog,
		&settings.MaxPacketBytes, &settings.MaxConnections, &settings.MaxUserConnections)
	if err != nil {
		return settings, wrapError("read server settings", err)
	}
	var name string
	err = l.reader.QueryRowContext(
		ctx,
		"SHOW GLOBAL STATUS LIKE 'Threads_connected'",
	).Scan(
		&name,
		&settings.ConnectionCount,
	)
	if err != nil {
		return settings, wrapError("count connections", err)
	}
	settings.ReadOnlySetting, err = l.findReadOnlySetting(ctx)
	return settings, wrapError("read the read-only settings", err)
}

// findReadOnlySetting returns the first of readOnlyVariables that is on, or "".
func (l *Ledger) findReadOnlySetting(ctx context.Context) (string, error) {
	type variable struct{ name, value string }
	inList, args := sqldb.BuildInList(readOnlyVariables)
	variables, err := sqldb.QueryAll(ctx, l.reader, func(row *variable) []any { return []any{&row.name, &row.value} },
		"SHOW GLOBAL VARIABLES WHERE Variable_name IN "+inList, args...)
	for _, name := range readOnlyVariables {
		isOn := func(row variable) bool { return row.name == name && row.value != "OFF" && row.value != "0" }
		if slices.ContainsFunc(variables, isOn) {
			return name, nil
		}
	}
	return "", err
}

// CheckWritable runs each kind of statement that a sale needs, on no rows, and then a commit.
func (l *Ledger) CheckWritable(ctx context.Context) error {
	err := l.commitStepwise(ctx,
		newStatement("UPDATE fences SET mark = mark WHERE 1 = 0"),
		newStatement("UPDATE tickets SET state = state WHERE 1 = 0"),
		newStatement("INSERT INTO payments SELECT * FROM payments WHERE 1 = 0"),
		newStatement("DELETE FROM seats WHERE 1 = 0"))
	if err != nil {
		return wrapError("check write access", err)
	}
	return l.Ping(ctx)
}

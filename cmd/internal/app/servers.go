package app

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"wicket/station"
	"wicket/store/ledger"
	"wicket/store/redisstore"
)

// The environment variables that supply a password if neither a password file nor the address does.
const (
	MySQLPasswordEnv = "WICKET_MYSQL_PASSWORD"
	RedisPasswordEnv = "WICKET_REDIS_PASSWORD"
)

// connectTimeout limits the first request to a server whose address may be wrong.
// It covers a handshake with TLS at a round trip of 600 ms.
const connectTimeout = 12 * time.Second

// Servers has the addresses of a group's stores. It is zero for a standalone station.
type Servers struct {
	MySQL             string `json:"mysql,omitempty"`
	MySQLPasswordFile string `json:"mysql_password_file,omitempty"`
	Replica           string `json:"replica,omitempty"` // of MySQL, for reports and searches
	Redis             string `json:"redis,omitempty"`
	RedisPasswordFile string `json:"redis_password_file,omitempty"`
}

// IsStandalone reports whether the ledger is a file in the data directory.
func (s Servers) IsStandalone() bool { return s.MySQL == "" }

func (s Servers) validate() error {
	if s == (Servers{}) || (s.MySQL != "" && s.Redis != "") {
		return nil
	}
	return station.Errorf(station.CodeInvalid, "give both --mysql and --redis, or neither for a standalone station")
}

// Redacted returns s with the passwords in its addresses masked, for display.
func (s Servers) Redacted() Servers { return s.mapAddresses(maskPassword) }

// mapAddresses returns s with transform applied to each of its addresses.
func (s Servers) mapAddresses(transform func(address string) string) Servers {
	s.MySQL = transform(s.MySQL)
	s.Replica = transform(s.Replica)
	s.Redis = transform(s.Redis)
	return s
}

// CheckLedgerFile returns an error if a standalone dataDir has lost its ledger. OpenLedger would create an empty one.
func (s Servers) CheckLedgerFile(dataDir string) error {
	if s.IsStandalone() && !hasLedgerFile(dataDir) {
		return station.Errorf(station.CodeNotFound,
			"the ledger is missing from %s; put it back with `wicket restore`", dataDir)
	}
	return nil
}

// OpenLedger returns the ledger at s.MySQL or, if s is standalone, the one in dataDir.
func (s Servers) OpenLedger(dataDir string) (*ledger.Ledger, error) {
	if s.IsStandalone() {
		return ledger.OpenSQLite(filepath.Join(dataDir, LedgerFile))
	}
	dsn, err := resolvePassword(s.MySQL, MySQLPasswordEnv, s.MySQLPasswordFile)
	if err != nil {
		return nil, err
	}
	return ledger.OpenMySQL(dsn)
}

// OpenRedis returns the store at s.Redis for the keys of groupID.
func (s Servers) OpenRedis(groupID string) (*redisstore.Store, error) {
	address, err := resolvePassword(s.Redis, RedisPasswordEnv, s.RedisPasswordFile)
	if err != nil {
		return nil, err
	}
	return redisstore.Open(address, groupID)
}

// withLedger validates s, connects to its ledger, calls fn, and closes the ledger. hasGroup is false if no group
// has been created in the ledger. If s is standalone, withLedger creates dataDir.
func (s Servers) withLedger(
	ctx context.Context, dataDir string, fn func(store *ledger.Ledger, hasGroup bool) error,
) (err error) {
	if err := s.validate(); err != nil {
		return err
	}
	if s.IsStandalone() {
		if err := makePrivateDir(dataDir); err != nil {
			return err
		}
	}
	store, err := s.OpenLedger(dataDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	connectCtx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	hasGroup, err := store.HasGroup(connectCtx)
	if err != nil {
		return station.Errorf(station.CodeNeedsLedger,
			"cannot use MySQL (%v); check its address, user and password, and that the database exists", err.Error())
	}
	return fn(store, hasGroup)
}

// checkLedgerGroup checks that the ledger is reachable and belongs to groupID.
func (s Servers) checkLedgerGroup(ctx context.Context, dataDir, groupID string) error {
	return s.withLedger(ctx, dataDir, func(store *ledger.Ledger, hasGroup bool) error {
		if !hasGroup {
			return station.Errorf(station.CodeNotFound,
				"this database has no group; load the ledger's dump into it first")
		}
		ledgerGroupID, err := store.GetGroupID(ctx)
		if err != nil {
			return err
		}
		if ledgerGroupID != groupID {
			return station.Errorf(station.CodeInvalid,
				"this database has another group's ledger; nothing changed. Check its name")
		}
		return nil
	})
}

// checkLedgerWritable checks that a terminal can commit to the ledger.
func (s Servers) checkLedgerWritable(ctx context.Context, dataDir string) error {
	return s.withLedger(ctx, dataDir, func(store *ledger.Ledger, _ bool) error {
		ctx, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		settings, err := store.GetServerSettings(ctx)
		if err != nil {
			return err
		}
		if settings.ReadOnlySetting != "" {
			return station.Errorf(station.CodeInvalid, "this MySQL server is read-only (%s); nothing changed. "+
				"Give the primary's address, or promote this server first", settings.ReadOnlySetting)
		}
		if err := store.CheckWritable(ctx); err != nil {
			return station.Errorf(station.CodeInvalid, "cannot write to MySQL (%v); nothing changed. "+
				"Check the server's settings and the account's grants", err.Error())
		}
		return nil
	})
}

// checkRedis checks that Redis is usable for groupID. It does nothing if s is standalone.
func (s Servers) checkRedis(ctx context.Context, groupID string) error {
	if s.IsStandalone() {
		return nil
	}
	store, err := s.OpenRedis(groupID)
	if err != nil {
		return err
	}
	defer store.Close()
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if err := store.Ping(ctx); err != nil {
		return station.Errorf(station.CodeInvalid, "cannot use Redis (%v); check its address and password", err.Error())
	}
	return nil
}

package sqldb

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"

	"wicket/station"
)

// Migrate applies the pending migrations in directory of files to db.
// It returns station.CodeHalted if db has a later version than the last migration.
func Migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect, files fs.FS, directory string) error {
	migrations, err := fs.Sub(files, directory)
	if err != nil {
		return fmt.Errorf("open migration directory %s: %w", directory, err)
	}
	provider, err := goose.NewProvider(dialect, db, migrations, goose.WithTableName("schema_versions"))
	if err != nil {
		return fmt.Errorf("load migrations: %w", err)
	}
	storedVersion, latestVersion, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return fmt.Errorf("read schema version: %w", err)
	case storedVersion == latestVersion:
		return nil
	case storedVersion > latestVersion:
		return station.Errorf(station.CodeHalted,
			"this data directory was written by a newer Wicket; install that version here. Nothing in it is lost")
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate schema from version %d to %d: %w", storedVersion, latestVersion, err)
	}
	return nil
}

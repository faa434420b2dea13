package ledger

import (
	"context"
	"io/fs"

	"wicket/station"
	"wicket/store/sqldb"
)

// FormatVersions says which programs can use a ledger.
type FormatVersions struct {
	Schema    int // the last migration that is complete
	MinWriter int // the oldest format that may write; above Schema during an upgrade
}

// IsNewer reports whether a later program than this one has begun to upgrade the ledger.
func (f FormatVersions) IsNewer() bool { return max(f.Schema, f.MinWriter) > CurrentFormat }

// IsOlder reports whether the ledger has yet to be upgraded for this program.
func (f FormatVersions) IsOlder() bool { return f.Schema < CurrentFormat }

// formatColumns selects the fields of FormatVersions. No later schema may change what it reads.
const formatColumns = "(SELECT MAX(version_id) FROM schema_versions), (SELECT COALESCE(MAX(format), 0) FROM fences)"

// GetFormatVersions reads the ledger's format versions. It works on every format.
func (l *Ledger) GetFormatVersions(ctx context.Context) (FormatVersions, error) {
	var formats FormatVersions
	err := l.reader.QueryRowContext(ctx, "SELECT "+formatColumns).Scan(&formats.Schema, &formats.MinWriter)
	return formats, wrapError("read format versions", err)
}

// Upgrade migrates the ledger to CurrentFormat, and returns the format that it had. It is idempotent.
func (l *Ledger) Upgrade(ctx context.Context) (previousFormat int, err error) {
	return l.upgradeTo(ctx, schema, CurrentFormat)
}

// upgradeTo is Upgrade to targetFormat, which is the last migration in schemaFiles.
func (l *Ledger) upgradeTo(ctx context.Context, schemaFiles fs.FS, targetFormat int) (previousFormat int, err error) {
	formats, err := l.GetFormatVersions(ctx)
	switch {
	case err != nil:
		return 0, err
	case max(formats.Schema, formats.MinWriter) > targetFormat:
		return 0, station.Errorf(station.CodeHalted, "the ledger was upgraded by a newer Wicket; "+
			"install that version here. Nothing in this data directory is lost")
	case formats.Schema == targetFormat:
		return targetFormat, nil
	}
	// Every commit updates its writer's fence, so this waits for those in flight and rejects older programs afterwards.
	err = retryOnLockTimeout(func() error {
		return l.commit(ctx, newStatement("UPDATE fences SET format = ?", targetFormat))
	})
	if err != nil {
		return 0, wrapError("raise the minimum writer format", err)
	}
	return formats.Schema, l.migrate(ctx, schemaFiles)
}

func (l *Ledger) migrate(ctx context.Context, schemaFiles fs.FS) error {
	return sqldb.Migrate(ctx, l.writer, l.dialect.name, schemaFiles, l.dialect.schemaDirectory)
}

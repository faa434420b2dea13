// Package datagen generates years of sales into a MySQL ledger that persists between benchmark runs.
// It builds entries and commits them with the ledger's own Apply, so it knows nothing of the ledger's rows.
package datagen

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"wicket/cmd/internal/app"
	"wicket/cmd/wicketlab/internal/harness"
	"wicket/station"
	"wicket/station/sample"
	"wicket/station/storage"
)

const (
	// OrdersPerDay is the number of generated orders on each day. Each order has one ticket.
	OrdersPerDay = 20_000
	// SeatsPerBus is the seat count of the departures that are on sale.
	SeatsPerBus = 45

	// tripsPerDay is the size of the timetable on sale, whose seats last for many measurements.
	tripsPerDay = 4000
	// personalDataDays is the maximum of the personal_days rule. With the default, a selling terminal
	// would erase the names in old generated orders during a measurement.
	personalDataDays = "36600"

	progressIntervalDays = 10
)

// Stops are the stations, in the order of the line.
var Stops = []station.StopID{"A", "B", "C", "D", "E", "F"}

// bulkLoadOptions are the MySQL options that trade durability for speed during Generate.
var bulkLoadOptions = []string{
	"--skip-log-bin", "--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=OFF", "--innodb-buffer-pool-size=3G",
}

// Generate creates dir, and in it a ledger with dayCount days of sales that end yesterday.
// Nothing is synced to disk until the end.
func Generate(ctx context.Context, dir string, dayCount int, progress io.Writer) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return fmt.Errorf("the ledger needs a new directory: %w", err)
	}
	dataset, err := startServers(dir, bulkLoadOptions...)
	if err != nil {
		return err
	}
	populateErr := dataset.populate(ctx, filepath.Join(dir, "office"), dayCount, progress)
	if err := errors.Join(populateErr, dataset.Close()); err != nil {
		return err
	}
	err = os.WriteFile(filepath.Join(dir, completionMarkerFile), nil, 0o600)
	return station.WrapError("mark the ledger as complete", err)
}

// populate creates the group and its sales. adminDir is the path of a temporary data directory.
func (d Dataset) populate(ctx context.Context, adminDir string, dayCount int, progress io.Writer) error {
	defer os.RemoveAll(adminDir) // Its settings have ports that are valid only in this run.
	err := execScript(ctx, d.MySQL.DSN(""),
		"CREATE DATABASE "+databaseName+"; ALTER INSTANCE DISABLE INNODB REDO_LOG")
	if err != nil {
		return err
	}
	adminApp, err := createGroup(ctx, adminDir, d.Servers)
	if err != nil {
		return err
	}
	defer adminApp.Close()
	if err := adminApp.Admin.SetRule(ctx, station.Actor{}, "personal_days", personalDataDays); err != nil {
		return station.WrapError("set personal_days", err)
	}
	if err := loadSales(ctx, adminApp, dayCount, progress); err != nil {
		return err
	}
	if err := execScript(ctx, d.Servers.MySQL, "ALTER INSTANCE ENABLE INNODB REDO_LOG"); err != nil {
		return err
	}
	return analyzeTables(ctx, d.Servers.MySQL)
}

// createGroup creates a group that has the timetable and no sales, and opens its data directory.
func createGroup(ctx context.Context, dir string, servers app.Servers) (*app.App, error) {
	params := app.InitParams{Servers: servers, Timezone: "Asia/Shanghai", Currency: harness.Currency}
	if err := app.InitGroup(ctx, dir, params); err != nil {
		return nil, err
	}
	adminApp, err := app.Open(dir, app.Options{})
	if err != nil {
		return nil, err
	}
	timetable := sample.NewLineTimetable(Stops, tripsPerDay, SeatsPerBus, harness.LegFare)
	if err := adminApp.Admin.PutTimetable(ctx, timetable); err != nil {
		return nil, errors.Join(err, adminApp.Close())
	}
	return adminApp, nil
}

// loadSales generates dayCount days of sales, and commits them in order.
//
// One terminal is the writer of all transactions, as in a recovery. A transaction can then mix
// terminals, so the rows are inserted in the order of their sales, as in a real ledger.
func loadSales(ctx context.Context, adminApp *app.App, dayCount int, progress io.Writer) error {
	generator, err := newGenerator(ctx, adminApp)
	if err != nil {
		return err
	}
	fence := storage.Fence{Writer: generator.terminals[0].ID, Revision: station.AnyRevision}
	today := adminApp.Client.Today()
	start := time.Now()
	for daysAgo := dayCount; daysAgo > 0; daysAgo-- {
		date := today.Add(-daysAgo)
		for entries := range slices.Chunk(generator.generateDay(date), station.MaxBatchSize) {
			fence.Confirmed = fence.CommitSeq
			fence.CommitSeq++
			if err := adminApp.Ledger.Apply(ctx, fence, storage.NewAttempts(entries...)); err != nil {
				return fmt.Errorf("apply the entries of %v: %w", date, err)
			}
		}
		if (daysAgo-1)%progressIntervalDays == 0 {
			fmt.Fprintf(progress, "%d of %d orders after %s\n",
				generator.lastNumber, dayCount*OrdersPerDay, time.Since(start).Round(time.Second))
		}
	}
	// No number is unused, so this only advances the sweep to where real sales would have left it.
	return station.WrapError("advance the sweep", adminApp.Ledger.SkipThrough(ctx, generator.lastNumber))
}

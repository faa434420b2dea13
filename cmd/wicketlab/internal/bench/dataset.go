package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"wicket/cmd/internal/app"
	"wicket/cmd/wicketlab/internal/datagen"
	"wicket/cmd/wicketlab/internal/harness"
	"wicket/station"
)

// BackgroundLoadDescription describes the load under which reads are measured.
const BackgroundLoadDescription = "Under load: one terminal makes a steady 100 sales a second, for 10 buyers. " +
	"Readers ask in process, through\n" +
	"that terminal, and each asks again as soon as it has its answer. " +
	"MySQL has a buffer pool of 12 GB that has read the orders."

const (
	backgroundSalesPerSecond = 100
	backgroundClientCount    = 10
	// salesClientCount is the concurrency at which sales are compared with those on an empty ledger.
	salesClientCount = 50
)

// The scenarios on a generated ledger.
const (
	scenarioSales    = "sales"
	scenarioSearches = "searches"
	scenarioReports  = "reports"
	scenarioExport   = "export"
)

// DatasetScenarios lists the scenarios that RunOnDatasets accepts.
var DatasetScenarios = []string{scenarioSales, scenarioSearches, scenarioReports, scenarioExport}

// RunOnDatasets runs config.Scenarios on the generated ledger in each of datasetDirs, in order.
func RunOnDatasets(ctx context.Context, config Config, datasetDirs []string) error {
	for _, name := range config.Scenarios {
		if !slices.Contains(DatasetScenarios, name) {
			return fmt.Errorf("there is no measurement %q; choose from %v", name, DatasetScenarios)
		}
	}
	fmt.Fprintf(config.Output, "%d cores, MySQL 8.4 with every commit synced.\n%s\n",
		runtime.NumCPU(), BackgroundLoadDescription)
	for _, dir := range datasetDirs {
		env := &environment{Config: config}
		if err := env.measureDataset(ctx, dir); err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
	}
	return nil
}

func (e *environment) isSelected(scenarioName string) bool {
	return slices.Contains(e.Scenarios, scenarioName)
}

func (e *environment) measureDataset(ctx context.Context, datasetDir string) (err error) {
	e.Dir, err = os.MkdirTemp(e.Dir, "")
	if err != nil {
		return fmt.Errorf("create a temporary directory: %w", err)
	}
	dataset, err := datagen.Open(datasetDir, "--innodb-buffer-pool-size=12G")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dataset.Close()) }()
	defer e.cleanups.RunAll()
	target, err := e.startSalesTarget(ctx, dataset.Servers, "this ledger")
	if err != nil {
		return err
	}
	stats, err := dataset.ReadStats(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(e.Output, "\n%d generated orders\n", stats.OrderCount)
	if e.isSelected(scenarioSales) {
		if err := e.compareWithEmptyLedger(ctx, dataset, target); err != nil {
			return err
		}
	}
	return target.runWithBackgroundSales(ctx, func(ctx context.Context) error {
		return e.measureReads(ctx, target.app, stats)
	})
}

// salesTarget is a terminal in this process, and a variant that sells through it.
type salesTarget struct {
	app   *app.App
	sales variant
}

// startSalesTarget joins a channel to the group on servers. It sells the departures that earlier runs left empty.
func (e *environment) startSalesTarget(
	ctx context.Context, servers app.Servers, variantName string,
) (*salesTarget, error) {
	dir := filepath.Join(e.Dir, e.newUniqueName("channel"))
	name := "C" + strconv.FormatInt(time.Now().Unix(), 36) // The ledger still has the terminals of earlier runs.
	params := app.JoinParams{Servers: servers, Name: name, Kind: station.TerminalChannel, Station: datagen.Stops[0]}
	if _, err := app.JoinGroup(ctx, dir, params, app.Options{}); err != nil {
		return nil, err
	}
	channelApp, err := e.openApp(dir)
	if err != nil {
		return nil, err
	}
	departures, err := listEmptyDepartures(ctx, channelApp)
	if err != nil {
		return nil, err
	}
	service, err := channelApp.StartSales()
	if err != nil {
		return nil, err
	}
	orders := &orderGenerator{
		departures:  departures,
		seatCount:   datagen.SeatsPerBus,
		spread:      defaultSpread,
		origin:      string(datagen.Stops[0]),
		destination: string(datagen.Stops[2]),
	}
	return &salesTarget{app: channelApp, sales: orders.newVariant(variantName, newSellFunc(service, name))}, nil
}

// listEmptyDepartures returns the IDs of the future departures that have no bookings.
func listEmptyDepartures(ctx context.Context, terminalApp *app.App) ([]string, error) {
	today := terminalApp.Client.Today()
	bookings, err := terminalApp.Ledger.CountBookings(ctx, today)
	if err != nil {
		return nil, err
	}
	var ids []string
	for dayOffset := 1; dayOffset <= harness.FutureDayCount; dayOffset++ {
		rides, err := terminalApp.Client.Catalog().ListRides(datagen.Stops[0], datagen.Stops[1], today.Add(dayOffset))
		if err != nil {
			return nil, err
		}
		for _, ride := range rides {
			if _, isBooked := bookings[ride.ID]; !isBooked {
				ids = append(ids, ride.ID.String())
			}
		}
	}
	return ids, nil
}

// compareWithEmptyLedger compares the sales of target with those on a new ledger on the same servers.
func (e *environment) compareWithEmptyLedger(ctx context.Context, dataset datagen.Dataset, target *salesTarget) error {
	servers, err := dataset.CreateEmptyGroup(ctx, filepath.Join(e.Dir, "empty"))
	if err != nil {
		return err
	}
	emptyTarget, err := e.startSalesTarget(ctx, servers, "empty ledger")
	if err != nil {
		return err
	}
	defer emptyTarget.app.Close() // Its background jobs must not run during the later measurements.
	return e.compareVariants(ctx, []int{salesClientCount}, emptyTarget.sales, target.sales)
}

// runWithBackgroundSales runs task while selling at backgroundSalesPerSecond. It fails if a sale fails.
func (t *salesTarget) runWithBackgroundSales(ctx context.Context, task func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	salesCtx, stopSales := context.WithCancel(ctx)
	limiter := rate.NewLimiter(backgroundSalesPerSecond, backgroundClientCount)
	for clientIndex := range backgroundClientCount {
		group.Go(func() error {
			for limiter.Wait(salesCtx) == nil {
				if err := t.sales.request(clientIndex); err != nil {
					return err
				}
			}
			return nil
		})
	}
	group.Go(func() error {
		defer stopSales()
		return task(ctx)
	})
	return group.Wait()
}

package bench

import (
	"context"
	"fmt"
	"time"

	"wicket/cmd/wicketlab/internal/harness"
)

const (
	// frozenSaleCount is the number of sales that the frozen scenario measures after the first.
	frozenSaleCount = 200
	// uploadClientCount is the number of clients that buy during the upload, as at a busy station.
	uploadClientCount = 5
	// uploadSalesDuration sizes the timetable for the online sales during the upload.
	uploadSalesDuration = 12 * time.Second
	// countedLoadTimeout limits a load that normally ends with errWorkloadDone.
	countedLoadTimeout = 2 * time.Minute
	minBlockSize       = 1000
)

// createOfflineFixture creates a group whose kiosk can make saleCount sales offline: it is allotted every seat of
// today's departures, and has enough numbers. rewriteDSN returns the kiosk's MySQL address, given the direct one.
func (e *environment) createOfflineFixture(
	ctx context.Context, saleCount int, rewriteDSN func(dsn string) string,
) (*fixture, *harness.Terminal, error) {
	size := e.sizeTimetable(defaultSeatCount, uploadSalesDuration)
	size.DeparturesToday = (saleCount/(defaultSeatCount*defaultSpread) + 1) * defaultSpread
	fixture, err := e.createFixture(ctx, size)
	if err != nil {
		return nil, nil, err
	}
	if err := fixture.SetRule(ctx, "allot_percent", 100); err != nil {
		return nil, nil, err
	}
	if err := fixture.SetRule(ctx, "block_size", max(saleCount, minBlockSize)); err != nil {
		return nil, nil, err
	}
	servers := harness.Servers{MySQL: rewriteDSN(fixture.Servers.MySQL), Redis: fixture.Servers.Redis}
	kiosk, err := e.startKiosk(ctx, fixture, servers)
	if err != nil {
		return nil, nil, err
	}
	return fixture, kiosk, waitForStatus(ctx, kiosk, func(status harness.Status) bool {
		return status.OfflineSeats == size.DeparturesToday*defaultSeatCount && status.OfflineNumbers >= saleCount
	})
}

// runRounds calls runRound e.RoundCount times, and stops what each call has started before the next.
func (e *environment) runRounds[Result any](
	ctx context.Context, runRound func(context.Context) (Result, error),
) ([]Result, error) {
	var results []Result
	for range e.RoundCount {
		result, err := runRound(ctx)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
		e.cleanups.RunAll()
	}
	return results, nil
}

// frozenResult is the result of one round of the frozen scenario.
type frozenResult struct {
	firstSale  sample // includes the time to detect the outage
	laterSales sample
}

func (e *environment) measureFrozenServers(ctx context.Context) error {
	results, err := e.runRounds(ctx, e.runFrozenRound)
	if err != nil {
		return err
	}
	firstSale := computeMedianSample(results, func(r frozenResult) sample { return r.firstSale })
	laterSales := computeMedianSample(results, func(r frozenResult) sample { return r.laterSales })
	fmt.Fprintf(e.Output, "  first sale %.0f ms; the next %d: p50 %.2f ms, p99 %.2f ms\n",
		toMillis(firstSale.p50), frozenSaleCount, toMillis(laterSales.p50), toMillis(laterSales.p99))
	return nil
}

func (e *environment) runFrozenRound(ctx context.Context) (frozenResult, error) {
	var result frozenResult
	fixture, kiosk, err := e.createOfflineFixture(ctx, 2*frozenSaleCount, func(dsn string) string { return dsn })
	if err != nil {
		return result, err
	}
	pool := newConnPool(1, kiosk.Client)
	defer func() { _ = pool.closeAll() }() // The measurement is complete by then.
	sell := pool.newSalesVariant("kiosk", fixture.newTodayOrders()).request

	e.servers.Redis.Suspend()
	defer e.servers.Redis.Resume()
	e.servers.MySQL.Suspend()
	defer e.servers.MySQL.Resume()
	result.firstSale, err = runLoad(ctx, 1, countedLoadTimeout, limitRequests(1, sell))
	if err != nil {
		return result, err
	}
	result.laterSales, err = runLoad(ctx, 1, countedLoadTimeout, limitRequests(frozenSaleCount, sell))
	return result, err
}

// offlineResult is the result of one round of the offline scenario.
type offlineResult struct {
	offlineSales      sample
	salesDuringUpload sample
	recoveryDuration  time.Duration // from the restored connection to the end of the upload
	uploadDuration    time.Duration // from the kiosk's return to online mode to the end of the upload
}

func (e *environment) measureOffline(ctx context.Context) error {
	results, err := e.runRounds(ctx, e.runOfflineRound)
	if err != nil {
		return err
	}
	offlineSales := computeMedianSample(results, func(r offlineResult) sample { return r.offlineSales })
	onlineSales := computeMedianSample(results, func(r offlineResult) sample { return r.salesDuringUpload })
	recoveryDuration := computeMedian(results, func(r offlineResult) time.Duration { return r.recoveryDuration })
	uploadDuration := computeMedian(results, func(r offlineResult) time.Duration { return r.uploadDuration })
	fmt.Fprintf(e.Output, "  %d sales offline by %d buyers: %.0f a second, p99 %.2f ms\n",
		e.BacklogSize, e.maxClientCount(), offlineSales.perSecond, toMillis(offlineSales.p99))
	fmt.Fprintf(e.Output, "  all in the ledger %.2f s after the link is back, %.2f s of it online\n",
		recoveryDuration.Seconds(), uploadDuration.Seconds())
	fmt.Fprintf(e.Output, "  meanwhile %d buyers made %.0f sales a second, p99 %.2f ms\n",
		uploadClientCount, onlineSales.perSecond, toMillis(onlineSales.p99))
	return nil
}

func (e *environment) runOfflineRound(ctx context.Context) (offlineResult, error) {
	var result offlineResult
	proxy, err := e.cleanups.StartProxy(e.servers.MySQL.Addr())
	if err != nil {
		return result, err
	}
	fixture, kiosk, err := e.createOfflineFixture(ctx, e.BacklogSize, proxy.RewriteAddress)
	if err != nil {
		return result, err
	}
	pool := newConnPool(max(e.maxClientCount(), uploadClientCount), kiosk.Client)
	defer func() { _ = pool.closeAll() }() // The measurement is complete by then.

	proxy.Disconnect()
	if err := waitForMode(ctx, kiosk, "offline"); err != nil {
		return result, err
	}
	sellOffline := limitRequests(e.BacklogSize, pool.newSalesVariant("offline", fixture.newTodayOrders()).request)
	result.offlineSales, err = runLoad(ctx, e.maxClientCount(), countedLoadTimeout, sellOffline)
	if err != nil {
		return result, err
	}

	proxy.Restore()
	restoredAt := time.Now()
	if err := waitForMode(ctx, kiosk, "online"); err != nil {
		return result, err
	}
	onlineAt := time.Now()
	sellOnline := pool.newSalesVariant("online", fixture.newFutureOrders()).request
	salesDuringUpload, uploadedAt, err := sellUntilUploaded(ctx, kiosk, sellOnline)
	if err != nil {
		return result, err
	}
	result.salesDuringUpload = salesDuringUpload
	result.recoveryDuration = uploadedAt.Sub(restoredAt)
	result.uploadDuration = uploadedAt.Sub(onlineAt)
	return result, nil
}

// sellUntilUploaded measures sell until kiosk has uploaded its backlog, and also returns when that was.
func sellUntilUploaded(ctx context.Context, kiosk *harness.Terminal, sell requestFunc) (sample, time.Time, error) {
	var uploadedAt time.Time // written before endUpload is called
	uploadCtx, endUpload := context.WithCancelCause(ctx)
	go func() {
		err := waitForStatus(ctx, kiosk, isReadyOnline)
		uploadedAt = time.Now()
		if err == nil {
			err = errWorkloadDone
		}
		endUpload(err)
	}()
	result, err := runLoad(ctx, uploadClientCount, countedLoadTimeout, func(clientIndex int) error {
		// A client stops after its first sale that starts after the upload. That sale is not counted.
		stopCause := context.Cause(uploadCtx)
		err := sell(clientIndex)
		if stopCause != nil {
			return stopCause
		}
		return err
	})
	if err != nil {
		return sample{}, time.Time{}, err
	}
	<-uploadCtx.Done()
	return result, uploadedAt, nil
}

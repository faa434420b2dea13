package bench

import (
	"context"
	"path/filepath"

	"wicket/cmd/wicketlab/internal/harness"
)

// measureModes compares the sales of three kiosks, each in its own group and mode.
func (e *environment) measureModes(ctx context.Context) error {
	modes := []struct {
		name          string
		createFixture func(context.Context, harness.TimetableSize) (*fixture, *harness.Terminal, error)
	}{
		{"online", e.createKioskFixture},
		{"no-redis", e.createNoRedisFixture},
		{"standalone", e.createStandaloneFixture},
	}
	var variants []variant
	for _, mode := range modes {
		fixture, kiosk, err := mode.createFixture(ctx, e.sizeComparisonTimetable(defaultSeatCount))
		if err != nil {
			return err
		}
		sales := newConnPool(e.maxClientCount(), kiosk.Client).newSalesVariant(mode.name, fixture.newFutureOrders())
		sales.setUp = func() error { return waitForMode(ctx, kiosk, mode.name) }
		variants = append(variants, sales)
	}
	return e.compareVariants(ctx, e.ClientCounts, variants...)
}

// createNoRedisFixture creates a group with one kiosk, and disconnects the kiosk from Redis once it is ready.
func (e *environment) createNoRedisFixture(
	ctx context.Context, size harness.TimetableSize,
) (*fixture, *harness.Terminal, error) {
	fixture, err := e.createFixture(ctx, size)
	if err != nil {
		return nil, nil, err
	}
	proxy, err := e.cleanups.StartProxy(e.servers.Redis.Addr())
	if err != nil {
		return nil, nil, err
	}
	servers := harness.Servers{MySQL: fixture.Servers.MySQL, Redis: proxy.RewriteAddress(fixture.Servers.Redis)}
	kiosk, err := e.startKiosk(ctx, fixture, servers)
	proxy.Disconnect()
	return fixture, kiosk, err
}

func (e *environment) createStandaloneFixture(
	ctx context.Context, size harness.TimetableSize,
) (*fixture, *harness.Terminal, error) {
	group, err := harness.CreateGroup(ctx, e.Binary, filepath.Join(e.Dir, "standalone"), harness.Servers{}, size)
	if err != nil {
		return nil, nil, err
	}
	fixture, err := loadFixture(ctx, group)
	if err != nil {
		return nil, nil, err
	}
	kiosk, err := e.startKiosk(ctx, fixture, harness.Servers{})
	return fixture, kiosk, err
}

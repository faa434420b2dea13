package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"wicket/cmd/wicketlab/internal/baseline"
	"wicket/cmd/wicketlab/internal/harness"
	"wicket/store/testserver"
)

const (
	defaultSeatCount = 45
	// departuresToday is the number on which a kiosk keeps an allotment while it sells future departures.
	departuresToday = 50
	// maxSalesPerSecond exceeds the rate of every variant. The timetable has enough seats for it.
	maxSalesPerSecond = 30_000
	statusWaitTimeout = 2 * time.Minute
)

// environment is one scenario's servers, and everything that it starts on them.
type environment struct {
	Config
	servers    harness.ServerPair
	cleanups   harness.CleanupStack // stops everything except servers
	lastNameID int
}

func (e *environment) runScenario(ctx context.Context, scenario scenario) error {
	defer os.RemoveAll(e.Dir)
	var err error
	e.servers, err = harness.StartServerPair(e.Dir, e.Engine)
	if err != nil {
		return err
	}
	defer e.servers.Close()
	defer e.cleanups.RunAll()
	return scenario.run(e, ctx)
}

func (e *environment) newUniqueName(prefix string) string {
	e.lastNameID++
	return prefix + strconv.Itoa(e.lastNameID)
}

func (e *environment) maxClientCount() int { return slices.Max(e.ClientCounts) }

// sizeTimetable returns a timetable size with enough seats for salesDuration at maxSalesPerSecond.
func (e *environment) sizeTimetable(seatCount int, salesDuration time.Duration) harness.TimetableSize {
	maxSaleCount := int(salesDuration.Seconds() * maxSalesPerSecond)
	return harness.TimetableSize{
		DeparturesToday:        departuresToday,
		DeparturesPerFutureDay: maxSaleCount/(harness.FutureDayCount*seatCount) + defaultSpread,
		SeatCount:              seatCount,
		LegCount:               e.LegCount,
	}
}

// sizeComparisonTimetable returns a timetable size with enough seats for one variant in compareVariants.
func (e *environment) sizeComparisonTimetable(seatCount int) harness.TimetableSize {
	iterationCount := (e.RoundCount + 1) * len(e.ClientCounts) // with the warm-ups
	return e.sizeTimetable(seatCount, e.IterationDuration*time.Duration(iterationCount))
}

// fixture is a group and the IDs of its departures.
type fixture struct {
	*harness.Group
	todayDepartures  []string
	futureDepartures []string
}

// createFixture creates a group on e.servers.
func (e *environment) createFixture(ctx context.Context, size harness.TimetableSize) (*fixture, error) {
	group, err := e.servers.CreateGroup(ctx, e.Binary, filepath.Join(e.Dir, e.newUniqueName("group")), size)
	if err != nil {
		return nil, err
	}
	// Only today's buses get allotments. The default rules would allot a timetable that is sized for millions of sales.
	for rule, value := range map[string]int{"allot_hours": 6, "advance_allot_percent": 0} {
		if err := group.SetRule(ctx, rule, value); err != nil {
			return nil, err
		}
	}
	return loadFixture(ctx, group)
}

func loadFixture(ctx context.Context, group *harness.Group) (*fixture, error) {
	today, future, err := group.ListDepartures(ctx)
	if err != nil {
		return nil, err
	}
	return &fixture{Group: group, todayDepartures: today, futureDepartures: future}, nil
}

// createKioskFixture creates a group with one running kiosk.
func (e *environment) createKioskFixture(
	ctx context.Context, size harness.TimetableSize,
) (*fixture, *harness.Terminal, error) {
	fixture, err := e.createFixture(ctx, size)
	if err != nil {
		return nil, nil, err
	}
	kiosk, err := e.startKiosk(ctx, fixture, fixture.Servers)
	return fixture, kiosk, err
}

// startKiosk joins a kiosk that connects to servers, starts it, and waits until it is ready.
func (e *environment) startKiosk(
	ctx context.Context, fixture *fixture, servers harness.Servers,
) (*harness.Terminal, error) {
	name := e.newUniqueName("K")
	dataDir, err := fixture.AddTerminal(ctx, name, harness.Stops[0], harness.TerminalKiosk, servers)
	if err != nil {
		return nil, err
	}
	token, err := dataDir.AddToken(ctx, "seller-"+name)
	if err != nil {
		return nil, err
	}
	kiosk, err := dataDir.StartTerminal(token)
	if err != nil {
		return nil, err
	}
	e.cleanups.Push(kiosk.Close)
	if servers == (harness.Servers{}) {
		return kiosk, waitForMode(ctx, kiosk, "standalone")
	}
	return kiosk, waitForAllotments(ctx, kiosk)
}

// isReadyOnline reports whether a kiosk is online, has a block of numbers, and has nothing to upload.
func isReadyOnline(status harness.Status) bool {
	return status.Mode == "online" && status.OfflineNumbers > 0 && status.Unsynced == 0
}

// waitForStatus polls kiosk until its status satisfies condition. It also returns nil if ctx ends,
// which the next iteration then reports.
func waitForStatus(ctx context.Context, kiosk *harness.Terminal, condition func(harness.Status) bool) error {
	return testserver.WaitUntil(statusWaitTimeout, func() error {
		status, err := kiosk.GetStatus(ctx)
		if ctx.Err() != nil || (err == nil && condition(status)) {
			return nil
		}
		return errors.Join(err, fmt.Errorf("the kiosk's status is %+v", status))
	})
}

func waitForMode(ctx context.Context, kiosk *harness.Terminal, mode string) error {
	return waitForStatus(ctx, kiosk, func(status harness.Status) bool { return status.Mode == mode })
}

// openBaseline opens the baseline on a new database with tables like fixture's, and returns its addresses too.
func (e *environment) openBaseline(ctx context.Context, fixture *fixture) (*baseline.Server, harness.Servers, error) {
	dsn, err := e.servers.MySQL.NewDatabase()
	if err != nil {
		return nil, harness.Servers{}, err
	}
	servers := harness.Servers{MySQL: dsn, Redis: fixture.Servers.Redis}
	server, err := baseline.Open(servers, fixture.Timetable.SeatCount)
	if err != nil {
		return nil, harness.Servers{}, err
	}
	e.cleanups.Push(func() { server.Close() })
	return server, servers, server.CopyTables(ctx, fixture.Servers.MySQL)
}

// startBaselineProcess starts the baseline's HTTP server in its own process, and returns a client for it.
func (e *environment) startBaselineProcess(ctx context.Context, fixture *fixture) (*harness.Client, error) {
	_, servers, err := e.openBaseline(ctx, fixture)
	if err != nil {
		return nil, err
	}
	port, err := testserver.ReservePort()
	if err != nil {
		return nil, err
	}
	process := testserver.NewProcess(filepath.Join(e.Dir, "recipe.log"), port.CheckListening, e.LabBinary,
		"recipe", "--listen", port.Addr(), "--mysql", servers.MySQL, "--redis", servers.Redis,
		"--seats", strconv.Itoa(fixture.Timetable.SeatCount))
	e.cleanups.Push(port.Release, process.Kill)
	return harness.NewClient(port.Addr(), baseline.Token), process.Start()
}

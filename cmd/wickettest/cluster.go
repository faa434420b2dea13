package wickettest

import (
	"cmp"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/catalog"
	"wicket/station/sample"
	"wicket/station/timetable"
	"wicket/store/testserver"
)

// The default timetable.
const (
	defaultTripCount = 48
	defaultSeatCount = 45
	defaultLegFare   = 45_00
)

// Stops are the stops of the default timetable. Each leg takes 30 minutes and costs 45.00.
var Stops = []station.StopID{"A", "B", "C"}

var defaultStartTime = time.Date(2027, 3, 1, 8, 10, 0, 0, time.FixedZone("", 8*60*60))

// Options configure a group. The zero value is standalone, with 48 trips a day of 45 seats along Stops.
type Options struct {
	Backend     Backend
	DSN         string // an empty database on a server of the test's own; a new one on the shared server if empty
	SeatCount   int    // of each bus in the default timetable
	Timetable   *timetable.Timetable
	StartTime   time.Time // the initial time of the group's clock; 08:10 on 1 March 2027 in Shanghai if zero
	FirstNumber station.TicketNumber
	Currency    string // CNY if empty
	// UsesDefaultAllotments leaves the rules of allotments at their defaults. Otherwise see setSmallAllotments.
	UsesDefaultAllotments bool
}

// Cluster is a group in Asia/Shanghai, with a clock that tests can set.
type Cluster struct {
	// AdminApp is open on the data directory that initialized the group. That directory is no terminal's,
	// unless the group is standalone.
	AdminApp *app.App
	// DSN is empty, and Redis is nil, if the group is standalone.
	DSN   string
	Redis *testserver.Redis

	t           testing.TB
	engine      testserver.Engine
	clockOffset atomic.Int64 // the time.Duration by which the group's clock is ahead of the system's
	clockSkews  sync.Map     // from the name of a data directory to its time.Duration
}

// NewCluster starts a group, and stops it when the test ends.
func NewCluster(t testing.TB, options Options) *Cluster {
	t.Helper()
	cluster := &Cluster{t: t}
	cluster.AdvanceClock(time.Until(cmp.Or(options.StartTime, defaultStartTime)))
	params := app.InitParams{
		Timezone: "Asia/Shanghai", Currency: cmp.Or(options.Currency, "CNY"), FirstNumber: options.FirstNumber,
	}
	if engine, usesServers := enginesByBackend[options.Backend]; usesServers {
		cluster.engine = engine
		cluster.DSN = options.DSN
		if cluster.DSN == "" {
			cluster.DSN = testserver.NewTestDatabase(t, engine)
		}
		cluster.Redis = testserver.NewTestRedis(t)
		params.Servers = app.Servers{MySQL: cluster.DSN, Redis: cluster.Redis.URL()}
	}
	dataDir := filepath.Join(t.TempDir(), "admin")
	require.NoError(t, app.InitGroup(t.Context(), dataDir, params))
	cluster.AdminApp = cluster.OpenApp(dataDir)
	if options.Timetable == nil {
		seatCount := cmp.Or(options.SeatCount, defaultSeatCount)
		options.Timetable = sample.NewLineTimetable(Stops, defaultTripCount, seatCount, defaultLegFare)
	}
	require.NoError(t, cluster.AdminApp.Admin.PutTimetable(t.Context(), options.Timetable))
	if !options.UsesDefaultAllotments && cluster.DSN != "" {
		cluster.setSmallAllotments()
	}
	return cluster
}

// setSmallAllotments allots half of each bus in the next 6 hours and keeps no standby share, which starts much faster.
func (c *Cluster) setSmallAllotments() {
	c.t.Helper()
	shrink := func(snapshot *catalog.Catalog, tx *admin.Tx) error {
		rules := snapshot.Rules
		rules.AllotPercent = 50
		rules.AllotHours = 6
		rules.AdvanceAllotPercent = 0
		rules.StandbyPercent = 0
		tx.Put(station.NewRecord(station.RecordRules, "", rules))
		return nil
	}
	require.NoError(c.t, c.AdminApp.Admin.UpdateCatalog(c.t.Context(), station.Actor{}, shrink))
}

// Now returns the time of the group's clock, which runs at the rate of the system's.
func (c *Cluster) Now() time.Time { return time.Now().Add(c.getClockOffset()) }

// AdvanceClock moves the group's clock by delta, which may be negative.
func (c *Cluster) AdvanceClock(delta time.Duration) { c.clockOffset.Add(int64(delta)) }

// SetClockSkew sets the clock of the data directory called name ahead of the group's by skew.
// The servers keep the group's time.
func (c *Cluster) SetClockSkew(name string, skew time.Duration) { c.clockSkews.Store(name, skew) }

func (c *Cluster) getClockOffset() time.Duration { return time.Duration(c.clockOffset.Load()) }

func (c *Cluster) getClockSkew(name string) time.Duration {
	value, _ := c.clockSkews.Load(name)
	skew, _ := value.(time.Duration)
	return skew
}

// AppOptions returns the options for opening the data directory called name.
// They set a long probe timeout, so that a loaded machine does not cause an outage.
func (c *Cluster) AppOptions(name string) app.Options {
	return app.Options{
		Now:              func() time.Time { return c.Now().Add(c.getClockSkew(name)) },
		ServerClockShift: c.getClockOffset,
		LongProbeTimeout: true,
		Log:              slog.New(slog.NewTextHandler(c.t.Output(), nil)).With("data_dir", name),
	}
}

// OpenApp opens dataDir with AppOptions, and closes it when the test ends.
func (c *Cluster) OpenApp(dataDir string) *app.App {
	c.t.Helper()
	return c.openAppWithOptions(dataDir, c.AppOptions(filepath.Base(dataDir)))
}

func (c *Cluster) openAppWithOptions(dataDir string, options app.Options) *app.App {
	c.t.Helper()
	application, err := app.Open(dataDir, options)
	require.NoError(c.t, err)
	c.t.Cleanup(func() { _ = application.Close() })
	return application
}

// DumpLedger backs the ledger up with mysqldump. Each call of restore loads that backup over the ledger.
func (c *Cluster) DumpLedger() (restore func()) {
	c.t.Helper()
	restore = testserver.BackupDatabase(c.t, c.engine, c.DSN)
	// A real backup is older than the terminals' last heartbeat.
	require.NoError(c.t, c.AdminApp.Ledger.SaveHeartbeat(c.t.Context(), station.Heartbeat{}))
	return restore
}

// SetRule sets the rule called name. Running terminals apply it from their next sale.
func (c *Cluster) SetRule(name string, value any) {
	c.t.Helper()
	require.NoError(c.t, c.AdminApp.Admin.SetRule(c.t.Context(), station.Actor{}, name, fmt.Sprint(value)))
}

// FindRide returns the first ride between from and to that departs at least leadTime from now.
func (c *Cluster) FindRide(from, to station.StopID, leadTime time.Duration) station.Ride {
	c.t.Helper()
	require.NoError(c.t, c.AdminApp.Client.RefreshCatalog(c.t.Context()))
	snapshot := c.AdminApp.Client.Catalog()
	earliest := c.Now().Add(leadTime)
	firstDay := station.NewDate(earliest.In(snapshot.Zone))
	for _, day := range []station.Date{firstDay, firstDay.Add(1)} {
		rides, err := snapshot.ListRides(from, to, day)
		require.NoError(c.t, err)
		for _, ride := range rides {
			if !ride.Departs().Before(earliest) {
				return ride
			}
		}
	}
	require.FailNow(c.t, fmt.Sprintf("no ride from %s to %s departs after %v", from, to, earliest))
	return station.Ride{}
}

// ListTickets returns the ledger's tickets, sorted by number.
func (c *Cluster) ListTickets() []station.Ticket {
	c.t.Helper()
	var tickets []station.Ticket
	for ticket, err := range c.AdminApp.Ledger.ScanTickets(c.t.Context()) {
		require.NoError(c.t, err)
		tickets = append(tickets, ticket)
	}
	return tickets
}

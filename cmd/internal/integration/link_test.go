package integration

import (
	"crypto/rand"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/internal/doctor"
	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/sample"
	"wicket/store/testserver"
)

// remoteGroup is a group on a server of its own, whose kiosk connects over a link from testserver.RemoteAddress.
type remoteGroup struct {
	cluster   *wickettest.Cluster
	server    *testserver.MySQL
	remoteDSN string
	link      *testserver.Link
	kiosk     *wickettest.Node
	ride      station.Ride
}

func newRemoteGroup(t *testing.T, backend wickettest.Backend) *remoteGroup {
	t.Helper()
	g := &remoteGroup{server: testserver.NewTestMySQL(t, testserver.Engine(backend)), link: testserver.NewTestLink(t)}
	dsn, err := g.server.NewDatabase()
	require.NoError(t, err)
	g.remoteDSN, err = g.server.CreateRemoteUser(dsn)
	require.NoError(t, err)
	g.cluster = wickettest.NewCluster(t, wickettest.Options{Backend: backend, DSN: dsn})
	g.kiosk = g.cluster.AddRemoteNode("K1", station.TerminalKiosk, g.link, g.remoteDSN)
	g.ride = g.cluster.FindRide("A", "C", time.Hour)
	g.kiosk.WaitForSeats(g.ride, kioskSeatCount)
	return g
}

func (g *remoteGroup) waitForSync(t *testing.T) {
	t.Helper()
	g.kiosk.WaitForMode(station.ModeOnline)
	wickettest.WaitUntil(t, "the kiosk to sync", func() bool { return g.kiosk.Status().Unsynced == 0 })
}

// measureTraffic returns what the link carries while operation runs, the background jobs' traffic included.
func (g *remoteGroup) measureTraffic(operation func()) testserver.LinkStats {
	before := g.link.GetStats()
	operation()
	after := g.link.GetStats()
	return testserver.LinkStats{
		ConnectionCount: after.ConnectionCount - before.ConnectionCount,
		RequestBytes:    after.RequestBytes - before.RequestBytes,
		ResponseBytes:   after.ResponseBytes - before.ResponseBytes,
		RoundTripCount:  after.RoundTripCount - before.RoundTripCount,
	}
}

func TestLink_SlowAndThin(t *testing.T) {
	t.Parallel()
	group := newRemoteGroup(t, wickettest.BackendMySQL)
	kiosk := group.kiosk
	kiosk.MustSell(group.ride, 1)
	group.link.SetShape(testserver.LinkShape{RoundTrip: 80 * time.Millisecond})

	// The pause exceeds every idle timeout. Background jobs can only add to a count, so the lowest is the operation's.
	const pause = 6 * time.Second
	const maxIdleBytes = 6 * 100_000 / 8 // a tenth of 1 Mbit/s
	wickettest.WaitUntil(t, "a quiet pause, and then a sale of two round trips", func() bool {
		idle := group.measureTraffic(func() { time.Sleep(pause) })
		return idle.ConnectionCount == 0 && max(idle.RequestBytes, idle.ResponseBytes) < maxIdleBytes &&
			group.measureTraffic(func() { kiosk.MustSell(group.ride, 1) }).RoundTripCount <= 2
	})
	const maxSearchBytes = 16 << 10 // A row for each allotted seat would be over twice as much.
	wickettest.WaitUntil(t, "a small search of one round trip", func() bool {
		traffic := group.measureTraffic(func() {
			require.NoError(t, getError(kiosk.ListAvailability(t.Context(), "A", "C", group.ride.ID.Date())))
		})
		return traffic.RoundTripCount <= 1 && traffic.ResponseBytes < maxSearchBytes
	})

	large := sample.NewLineTimetable(wickettest.Stops, 48, 45, 45_00)
	for range 8_000 {
		stop := large.Stops[0]
		stop.ID = station.StopID(rand.Text())
		stop.Name = rand.Text() + rand.Text()
		stop.Code = ""
		large.Stops = append(large.Stops, stop)
	}
	group.link.SetShape(testserver.LinkShape{RoundTrip: 80 * time.Millisecond, BitsPerSecond: 1_000_000})
	generation := kiosk.App.Client.LedgerBreaker.Generation()
	body, err := large.Encode()
	require.NoError(t, err)
	updateCatalog(
		t,
		group.cluster,
		func(tx *admin.Tx) { tx.Put(station.Record{Kind: station.RecordTimetable, Body: body}) },
	)
	kiosk.MustSell(group.ride, 1)
	wickettest.WaitUntil(
		t,
		"the download",
		func() bool { return len(kiosk.Catalog().Timetable.Stops) == len(large.Stops) },
	)
	group.waitForSync(t)
	require.Equal(t, generation, kiosk.App.Client.LedgerBreaker.Generation(), "the download is no outage of the server")
	require.Zero(t, requireAuditPasses(t, group.cluster).OpenConflictCount)
}

func TestLink_LongestRoundTripWithTLS(t *testing.T) {
	t.Parallel()
	authority := testserver.NewCertificateAuthority(t)
	dsn := authority.StartDatabase(t, testserver.EngineMySQL84)
	config, err := mysql.ParseDSN(dsn)
	require.NoError(t, err)
	redisAddress := authority.StartRedis(t)
	link := testserver.NewTestLink(t)
	trust := "?tls-ca=" + authority.CertificatePath
	params := app.InitParams{Timezone: "UTC", Currency: "EUR", Servers: app.Servers{
		MySQL: link.RouteAddress(t, config.Addr, dsn+trust),
		Redis: link.RouteAddress(t, redisAddress, "rediss://"+redisAddress+trust),
	}}
	dataDir := filepath.Join(t.TempDir(), "office")
	require.NoError(t, app.InitGroup(t.Context(), dataDir, params))
	link.SetShape(testserver.LinkShape{RoundTrip: 600 * time.Millisecond})
	report := make(chan doctor.Report, 1)
	go func() { report <- doctor.RunChecks(t.Context(), dataDir, app.Options{}) }()

	application, err := app.Open(dataDir, app.Options{}) // with a window's probe timeout
	require.NoError(t, err)
	defer application.Close()

	storeClient := application.Client
	wickettest.WaitUntil(t, "both servers to pass a call and a probe", func() bool {
		return storeClient.Ledger.SaveHeartbeat(t.Context(), station.Heartbeat{}) == nil &&
			storeClient.LedgerBreaker.Probe() && storeClient.CacheBreaker.Probe()
	})
	var details []string
	for _, result := range <-report {
		details = append(details, result.Detail)
	}
	for _, expected := range []string{"a round trip to MySQL", "a round trip to Redis", "writable server, in use"} {
		require.Contains(t, strings.Join(details, "\n"), expected)
	}
}

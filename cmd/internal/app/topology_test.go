package app_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/pos"
	"wicket/station/sample"
	"wicket/store/testserver"
)

// kioskTerminal is the only terminal of a group whose servers the test has chosen. It uses the system clock.
type kioskTerminal struct {
	t           *testing.T
	application *app.App
	sales       *pos.Service
	ride        station.Ride
}

// startKiosk creates a group on servers, and starts a kiosk that sells a ride two days from now.
func startKiosk(t *testing.T, servers app.Servers) *kioskTerminal {
	t.Helper()
	dataDir := t.TempDir()
	require.NoError(t, initGroup(t, dataDir, servers))
	adminApp, err := app.Open(dataDir, app.Options{})
	require.NoError(t, err)
	require.NoError(t, adminApp.Admin.PutTimetable(t.Context(), sample.NewLineTimetable(wickettest.Stops, 4, 45, 4500)))
	require.NoError(t, adminApp.Close())
	params := app.JoinParams{Name: "K1", Kind: station.TerminalKiosk, Station: "A"}
	_, err = app.JoinGroup(t.Context(), dataDir, params, app.Options{})
	require.NoError(t, err)

	application, err := app.Open(dataDir, app.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = application.Close() })
	sales, err := application.StartSales()
	require.NoError(t, err)
	kiosk := &kioskTerminal{t: t, application: application, sales: sales}
	kiosk.selectRide(2)
	return kiosk
}

// selectRide sets k.ride to the first ride of the day that is dayOffset days from now.
func (k *kioskTerminal) selectRide(dayOffset int) {
	k.t.Helper()
	rides, err := k.sales.Catalog().ListRides("A", "C", station.NewDate(time.Now().UTC()).Add(dayOffset))
	require.NoError(k.t, err)
	k.ride = rides[0]
}

// sellThroughRedis sells tickets until one gets its number from Redis's counter, and returns that number.
// It retries because a circuit breaker may open briefly on a loaded machine.
func (k *kioskTerminal) sellThroughRedis() station.TicketNumber {
	k.t.Helper()
	var number station.TicketNumber
	wickettest.WaitUntil(k.t, "a sale through Redis", func() bool {
		if k.sales.Mode() != station.ModeOnline {
			return false
		}
		order, err := k.sales.Sell(k.t.Context(), wickettest.NewSaleRequest(k.ride, 1))
		require.NoError(k.t, err)
		number = order.Tickets[0].Number
		counter, err := k.application.Client.Cache.GetCounter(k.t.Context())
		return err == nil && counter == number
	})
	return number
}

func TestSell_SentinelFailover(t *testing.T) {
	t.Parallel()
	sentinel := testserver.NewTestSentinel(t)
	dsn := testserver.NewTestDatabase(t, testserver.EngineMariaDB)
	kiosk := startKiosk(t, app.Servers{MySQL: dsn, Redis: sentinel.URL()})
	previousNumber := kiosk.sellThroughRedis()
	require.NoError(t, sentinel.Failover())
	require.Greater(t, kiosk.sellThroughRedis(), previousNumber)
}

func TestSell_RedisCluster(t *testing.T) {
	t.Parallel()
	dsn := testserver.NewTestDatabase(t, testserver.EngineMariaDB)
	kiosk := startKiosk(t, app.Servers{MySQL: dsn, Redis: testserver.NewTestCluster(t).URL()})
	var previousNumber station.TicketNumber
	for i := range 8 { // enough departures to reach every node
		kiosk.selectRide(2 + i)
		number := kiosk.sellThroughRedis()
		require.Greater(t, number, previousNumber)
		previousNumber = number
	}
}

func TestInitGroup_TLSWithPrivateCA(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.ServerBackends, func(t *testing.T, backend wickettest.Backend) {
		authority := testserver.NewCertificateAuthority(t)
		dsn := authority.StartDatabase(t, engineByBackend[backend])
		redisAddress := authority.StartRedis(t)
		valid := app.Servers{
			MySQL: dsn + "?tls-ca=" + authority.CertificatePath,
			Redis: "rediss://" + redisAddress + "?tls-ca=" + authority.CertificatePath,
		}
		otherCAPath := testserver.NewCertificateAuthority(t).CertificatePath
		notPEMPath := filepath.Join(t.TempDir(), "ca.txt")
		require.NoError(t, os.WriteFile(notPEMPath, []byte("no certificate"), 0o600))

		for _, testCase := range []struct{ mysql, redis, expectedError string }{
			{dsn, valid.Redis, "denied"},
			{dsn + "?tls=true", valid.Redis, "certificate"},
			{dsn + "?tls=skip-verify&tls-ca=" + otherCAPath, valid.Redis, "certificate"},
			{strings.Replace(valid.MySQL, "127.0.0.1", "localhost", 1), valid.Redis, "certificate"},
			{dsn + "?tls-ca=ca.pem", valid.Redis, "full path"},
			{dsn + "?tls-ca=" + notPEMPath, valid.Redis, "PEM"},
			{dsn + "?tls-ca=" + notPEMPath + ".missing", valid.Redis, "cannot be read"},
			{valid.MySQL, "rediss://" + redisAddress, "certificate"},
			{valid.MySQL, "rediss://" + redisAddress + "/0?tls-ca=" + otherCAPath, "certificate"},
			{valid.MySQL, "redis://" + redisAddress + "?tls-ca=" + authority.CertificatePath, "rediss"},
		} {
			servers := app.Servers{MySQL: testCase.mysql, Redis: testCase.redis}
			require.ErrorContains(t, initGroup(t, t.TempDir(), servers), testCase.expectedError, "%+v", servers)
		}
		startKiosk(t, valid).sellThroughRedis()
	})
}

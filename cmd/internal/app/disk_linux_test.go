package app_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
)

// withFullDisk calls fn while every write past the first 4 KiB of a file fails. The limit applies to the whole
// process, so the calling test must not be parallel.
func withFullDisk(t *testing.T, fn func()) {
	t.Helper()
	var original syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &original))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 4096, Max: original.Max}))
	defer func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &original)) }()
	fn()
}

func TestSell_FullDisk(t *testing.T) {
	for mode, backend := range map[station.Mode]wickettest.Backend{
		station.ModeStandalone: wickettest.BackendSQLite,
		station.ModeOnline:     wickettest.BackendMariaDB,
		station.ModeOffline:    wickettest.BackendMariaDB,
	} {
		t.Run(string(mode), func(t *testing.T) {
			cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend})
			node := cluster.AddNode("K1", station.TerminalKiosk)
			ride := cluster.FindRide("A", "C", time.Hour)
			if mode == station.ModeOffline {
				node.WaitForSeats(ride, 22)
				node.DisconnectLedger()
			}
			previous := node.MustSell(ride, 1).Tickets[0]
			request := wickettest.NewSaleRequest(ride, 1)
			var saleErr, healthErr error
			withFullDisk(t, func() {
				_, saleErr = node.Sell(t.Context(), request)
				healthErr = node.CheckHealth()
			})
			wickettest.RequireErrorCode(t, saleErr, station.CodeDiskFailed)
			wickettest.RequireErrorCode(t, healthErr, station.CodeDiskFailed)

			wickettest.WaitUntil(t, "the health check to recover", func() bool { return node.CheckHealth() == nil })
			order, err := node.Sell(t.Context(), request)
			require.NoError(t, err)
			require.Equal(t, previous.Number+1, order.Tickets[0].Number)
			require.Equal(t, previous.Seat+1, order.Tickets[0].Seat)
		})
	}
}

package client_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage/storagetest"
)

const downloadDuration = 30 * time.Second

// addTerminalRecord makes a new revision of the catalog, which has the terminal with id.
func addTerminalRecord(group *storagetest.Group, id station.TerminalID) {
	group.Ledger.AddRecords(station.Terminal{ID: id, Name: "added", Kind: station.TerminalOffice}.Record())
}

// startSlowDownload changes the catalog, and makes its next download arrive slowly for downloadDuration.
func startSlowDownload(t *testing.T, group *storagetest.Group) {
	addTerminalRecord(group, 90)
	group.Script.Enqueue(storagetest.LedgerListRecords, storagetest.Delay(downloadDuration))
	go func() {
		for t.Context().Err() == nil {
			group.Script.ProgressCount.Add(1)
			select {
			case <-time.After(100 * time.Millisecond):
			case <-t.Context().Done():
			}
		}
	}()
}

func TestSell_OfflineDuringSlowDownload(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalKiosk)
		seller.ReserveResources(10, 9, 10)
		startSlowDownload(t, group)
		start := time.Now()

		order, err := seller.Sales.Sell(t.Context(), seller.NewSaleRequest("during", 1))

		require.NoError(t, err)
		require.Equal(t, storagetest.BlockStart, order.Tickets[0].Number)
		require.Less(t, time.Since(start), 500*time.Millisecond)

		synctest.Sleep(downloadDuration / 2)
		addTerminalRecord(group, 91)
		synctest.Sleep(downloadDuration)
		seller.CheckIn()
		require.Equal(t, station.ModeOnline, seller.Sales.Mode())
		require.Equal(t, "added", seller.Client.Catalog().Terminal(90).Name)
		require.Equal(t, "added", seller.Client.Catalog().Terminal(91).Name)
		require.Equal(t, 2, group.Script.CountCalls(storagetest.LedgerListRecords), "one download for each revision")
	})
}

func TestRefreshCatalog_WaitsForSlowDownloadWithoutBlockingPolls(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalKiosk)
		startSlowDownload(t, group)
		refresh := storagetest.Start(func() error { return seller.Client.RefreshCatalog(t.Context()) })
		synctest.Sleep(time.Second)

		require.ErrorIs(t, seller.Client.PollCatalog(t.Context()), station.ErrUnreachable)
		require.Empty(t, refresh)

		require.NoError(t, <-refresh)
		require.Equal(t, "added", seller.Client.Catalog().Terminal(90).Name)
	})
}

func TestCheckIn_WaitsForBusyServerOnFastLink(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalChannel)
		addTerminalRecord(group, 90)
		group.Script.Enqueue(storagetest.LedgerListRecords, storagetest.Delay(2*time.Second))

		seller.CheckIn()

		require.Equal(t, station.ModeOnline, seller.Sales.Mode())
	})
}

package allocator_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage/storagetest"
)

func TestAssign_SlowLinkReloadsOnlyForSplitParty(t *testing.T) {
	cases := map[string]struct {
		soldElsewhere       []station.Seat
		expectedSeats       []station.Seat
		expectedReloadCount int
	}{
		"nothing changed":     {nil, []station.Seat{3, 4}, 0},
		"best seats are sold": {[]station.Seat{3, 4}, []station.Seat{5, 6}, 0},
		"party would split":   {[]station.Seat{4}, []station.Seat{5, 6}, 1},
	}
	for name, testCase := range cases {
		t.Run(name, func(t *testing.T) {
			storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
				seller := group.OpenSeller(station.TerminalWindow)
				group.Script.SetDefault(storagetest.AllCacheMethods, storagetest.Delay(80*time.Millisecond))
				_, err := seller.Sales.Sell(t.Context(), seller.NewSaleRequest("first", 2))
				require.NoError(t, err)
				sold := seller.BuildClaims(station.ClaimSold, otherOwner, testCase.soldElsewhere...)
				group.Ledger.AddClaims(sold...)
				require.NoError(t, group.Cache.MirrorClaims(t.Context(), nil, sold))
				time.Sleep(time.Minute)
				group.Script.ClearCalls()

				entry := beginSale(seller, 2).requireAssign(t)

				require.Equal(t, testCase.expectedSeats, station.ListSeats(entry.AddedClaims))
				require.Equal(t, []station.TicketNumber{3, 4}, entry.Numbers())
				require.Equal(t, testCase.expectedReloadCount, group.Script.CountCalls(storagetest.LedgerListClaims))
			})
		})
	}
}

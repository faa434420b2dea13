package allocator_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage/storagetest"
)

// No background job runs here, so only the sales themselves can refill the block.
func TestAssign_BlockKeepsTwoDaysOfNumbersWithoutCache(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		const twoDayTicketCount = 2 * 2000
		seller := group.OpenSeller(station.TerminalWindow)
		disconnectCache(group, seller)
		for range 3 {
			beginSale(seller, 1).requireAssign(t)
			actual := len(seller.Inventory.Numbers())
			require.GreaterOrEqual(t, actual, twoDayTicketCount)
			_, ok := seller.Inventory.TakeNumbers(actual - twoDayTicketCount)
			require.True(t, ok)
		}
	})
}

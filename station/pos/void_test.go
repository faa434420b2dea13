package pos_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage/storagetest"
	"wicket/station/ticketing"
)

func TestVoid_QueuedSaleOnStaleCatalog(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		rules := station.DefaultRules()
		rules.VoidMinutes = 0
		group.Ledger.AddRecords(station.NewRecord(station.RecordRules, "", rules))
		seller.CheckIn()
		seller.ReserveResources(10, 9, 10)
		seller.Disconnect()
		order := requireSale(t, seller)
		seller.Reconnect()
		group.Ledger.AddRecords(station.NewRecord(station.RecordRules, "", station.DefaultRules()))

		_, err := seller.Sales.Void(t.Context(), ticketing.VoidRequest{Key: "key-2", Order: order.ID})

		require.NoError(t, err)
	})
}

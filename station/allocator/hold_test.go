package allocator_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/allocator"
	"wicket/station/seating"
	"wicket/station/storage"
	"wicket/station/storage/storagetest"
)

// holdSeat takes a clerk's hold on the best seat.
func holdSeat(seller *storagetest.Seller) (seating.HoldID, []station.Seat, error) {
	request := seller.Client.Catalog().NewSeatRequest(seller.Ride, station.FareFull)
	params := allocator.HoldParams{Seats: &request, Expires: seller.Client.Now().Add(time.Minute)}
	return seller.Allocator.HoldSeats(params, seller.Sales.Mode(), time.Now().Add(allocationTimeout))
}

func TestHoldSeats_ReservesSeatUntilRelease(t *testing.T) {
	runInModes(t, allModes, func(t *testing.T, _ *storagetest.Group, seller *storagetest.Seller) {
		id, seats, err := holdSeat(seller)
		require.NoError(t, err)
		require.NotEqual(t, seats[0], beginSale(seller, 1).requireAssign(t).Tickets[0].Seat)

		require.NoError(t, seller.Allocator.ReleaseHold(t.Context(), id))

		require.Equal(t, seats[0], beginSale(seller, 1).requireAssign(t).Tickets[0].Seat)
	})
}

func TestAssign_ConfirmsHold(t *testing.T) {
	runInModes(t, allModes, func(t *testing.T, _ *storagetest.Group, seller *storagetest.Seller) {
		id, seats, err := holdSeat(seller)
		require.NoError(t, err)
		current := beginSale(seller, 1)
		current.request.Hold = id

		require.Equal(t, seats[0], current.requireAssign(t).Tickets[0].Seat)
	})
}

func TestHoldSeats_BrokenConnection(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := openSeller(group, station.ModeNoRedis)
		group.Script.Enqueue(storagetest.LedgerUpdateHolds, storagetest.LoseRequest)

		_, _, err := holdSeat(seller)

		require.ErrorIs(t, err, storage.ErrLockTimeout)
		require.Equal(t, 1, group.Script.CountCalls(storagetest.LedgerUpdateHolds))
	})
}

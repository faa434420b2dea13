package pos_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage/storagetest"
)

const key station.IdempotencyKey = "key-1"

// runOnWindowAndChannel runs test on a window, whose keys are in its journal,
// and on a channel terminal, whose keys are in the ledger.
func runOnWindowAndChannel(t *testing.T, test func(*testing.T, *storagetest.Group, *storagetest.Seller)) {
	t.Helper()
	for _, kind := range []station.TerminalKind{station.TerminalWindow, station.TerminalChannel} {
		t.Run(string(kind), func(t *testing.T) {
			storagetest.Run(t, func(t *testing.T, group *storagetest.Group) { test(t, group, group.OpenSeller(kind)) })
		})
	}
}

// sellTickets sells passengerCount tickets under key.
func sellTickets(ctx context.Context, seller *storagetest.Seller, passengerCount int) (station.Order, error) {
	return seller.Sales.Sell(ctx, seller.NewSaleRequest(key, passengerCount))
}

// requireSale sells one ticket under key.
func requireSale(t *testing.T, seller *storagetest.Seller) station.Order {
	t.Helper()
	order, err := sellTickets(t.Context(), seller, 1)
	require.NoError(t, err)
	return order
}

// requireSaleError requires that a sale of one ticket under key fails with expected.
func requireSaleError(t *testing.T, seller *storagetest.Seller, expected station.ErrorCode) {
	t.Helper()
	_, err := sellTickets(t.Context(), seller, 1)
	storagetest.RequireErrorCode(t, expected, err)
}

type saleResult struct {
	order station.Order
	err   error
}

// startSale starts a concurrent sale of one ticket under key.
func startSale(ctx context.Context, seller *storagetest.Seller) <-chan saleResult {
	return storagetest.Start(func() saleResult {
		order, err := sellTickets(ctx, seller, 1)
		return saleResult{order: order, err: err}
	})
}

func waitForOrder(t *testing.T, results <-chan saleResult) station.Order {
	t.Helper()
	result := <-results
	require.NoError(t, result.err)
	return result.order
}

// scriptInDoubt gives response to the next transaction and loses both its tombstones, so that it stays in doubt.
func scriptInDoubt(group *storagetest.Group, response storagetest.Response) {
	group.Script.Enqueue(storagetest.LedgerApply, response, storagetest.LoseRequest, storagetest.LoseRequest)
}

// sellAllSeats inserts the claims of another terminal's sale of every seat, and returns them.
func sellAllSeats(group *storagetest.Group, seller *storagetest.Seller) []station.Claim {
	const ticketNumber = 999
	claims := seller.BuildClaims(station.ClaimSold, ticketNumber, storagetest.ListAllSeats()...)
	group.Ledger.AddClaims(claims...)
	return claims
}

func countSales(group *storagetest.Group) int { return len(group.Ledger.ListEntries(station.KindSale)) }

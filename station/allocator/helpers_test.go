package allocator_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/allocator"
	"wicket/station/storage/storagetest"
	"wicket/station/ticketing"
)

const (
	allocationTimeout = 5 * time.Second
	// otherOwner is the ticket number, terminal ID or token of a claim that another terminal made.
	otherOwner = 999
)

var allModes = []station.Mode{station.ModeOnline, station.ModeNoRedis, station.ModeOffline, station.ModeStandalone}

// openSeller returns a window in mode. Unless it is standalone, it has a block of 10 numbers, and seats 9 and 10.
func openSeller(group *storagetest.Group, mode station.Mode) *storagetest.Seller {
	if mode == station.ModeStandalone {
		return group.OpenStandaloneSeller()
	}
	seller := group.OpenSeller(station.TerminalWindow)
	seller.ReserveResources(10, 9, 10)
	switch mode {
	case station.ModeNoRedis:
		disconnectCache(group, seller)
	case station.ModeOffline:
		seller.Disconnect()
	}
	return seller
}

func disconnectCache(group *storagetest.Group, seller *storagetest.Seller) {
	group.Script.SetDefault(storagetest.AllCacheMethods, storagetest.LoseRequest)
	seller.Client.CacheBreaker.Trip(storagetest.ErrConnection)
}

// runInModes runs test once for each of modes, with a seller from openSeller.
func runInModes(t *testing.T, modes []station.Mode, test func(*testing.T, *storagetest.Group, *storagetest.Seller)) {
	t.Helper()
	for _, mode := range modes {
		t.Run(string(mode), func(t *testing.T) {
			storagetest.Run(t, func(t *testing.T, group *storagetest.Group) { test(t, group, openSeller(group, mode)) })
		})
	}
}

// sale is one request and its allocation.
type sale struct {
	*allocator.Allocation
	seller  *storagetest.Seller
	request ticketing.SaleRequest
}

func beginSale(seller *storagetest.Seller, passengerCount int) *sale {
	return &sale{
		Allocation: seller.Allocator.Begin(time.Now().Add(allocationTimeout)),
		seller:     seller,
		request:    seller.NewSaleRequest("", passengerCount),
	}
}

// tryAssign builds a new entry, as each attempt does, and assigns it in the seller's current mode.
func (s *sale) tryAssign() (*station.Entry, error) {
	draft := s.seller.BuildDraft(s.request)
	return draft.Entry, s.Assign(draft.Entry, draft.Seats, s.seller.Sales.Mode())
}

// startAssign runs tryAssign on a new goroutine. entry is complete once result has been received.
func (s *sale) startAssign() (entry *station.Entry, result <-chan error) {
	draft := s.seller.BuildDraft(s.request)
	mode := s.seller.Sales.Mode()
	return draft.Entry, storagetest.Start(func() error { return s.Assign(draft.Entry, draft.Seats, mode) })
}

func (s *sale) requireAssign(t *testing.T) *station.Entry {
	t.Helper()
	entry, err := s.tryAssign()
	require.NoError(t, err)
	return entry
}

func (s *sale) requireAssignError(t *testing.T, expected station.ErrorCode) {
	t.Helper()
	_, err := s.tryAssign()
	storagetest.RequireErrorCode(t, expected, err)
}

// requestPickup makes the order need a pickup code.
func (s *sale) requestPickup() {
	s.request.Pickup = true
	s.request.Buyer = station.Buyer{Phone: "13800000100"}
}

// claimFreeSeats claims every unclaimed seat in the ledger for otherOwner, and returns the claims.
func claimFreeSeats(
	t *testing.T, group *storagetest.Group, seller *storagetest.Seller, kind station.ClaimKind,
) []station.Claim {
	t.Helper()
	existing, err := group.Ledger.ListClaims(t.Context(), []station.DepartureID{seller.Ride.ID})
	require.NoError(t, err)
	free := slices.DeleteFunc(storagetest.ListAllSeats(), func(seat station.Seat) bool {
		return slices.Contains(station.ListSeats(existing), seat)
	})
	claims := seller.BuildClaims(kind, otherOwner, free...)
	group.Ledger.AddClaims(claims...)
	heartbeat := station.Heartbeat{Terminal: otherOwner, Running: true, Mode: station.ModeOnline}
	require.NoError(t, group.Ledger.SaveHeartbeat(t.Context(), heartbeat))
	group.Script.ClearCalls()
	return claims
}

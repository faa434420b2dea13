package httpapi_test

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/ticketing"
)

// pastHoldExpiry exceeds the longest hold under the default rules.
const pastHoldExpiry = 16 * time.Minute

// runOnEachHoldStore runs test for each store of holds, with two clients whose seller may hold 6 seats.
// If only one terminal can use the store, the two clients are the same.
func runOnEachHoldStore(t *testing.T, test func(t *testing.T, clients [2]*apiClient, rides [2]station.Ride)) {
	t.Parallel()
	for _, store := range []string{"standalone", "redis", "ledger", "redis and ledger", "allotment"} {
		t.Run(store, func(t *testing.T) {
			t.Parallel()
			backend := wickettest.BackendMySQL
			if store == "standalone" {
				backend = wickettest.BackendSQLite
			}
			cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend})
			cluster.SetRule("seller_hold_seats", 6)
			rides := [2]station.Ride{cluster.FindRide("A", "C", time.Hour), cluster.FindRide("A", "C", 2*time.Hour)}
			var clients [2]*apiClient
			if store == "standalone" || store == "allotment" {
				kiosk := startKiosk(t, cluster)
				clients = [2]*apiClient{kiosk, kiosk}
			} else {
				clients = [2]*apiClient{startChannel(t, cluster, "C1"), startChannel(t, cluster, "C2")}
			}
			switch store {
			case "ledger":
				disconnectRedis(clients[0].node)
				disconnectRedis(clients[1].node)
			case "redis and ledger":
				disconnectRedis(clients[0].node)
			case "allotment":
				clients[0].node.WaitForSeats(rides[0], allottedSeatCount)
				clients[0].node.WaitForSeats(rides[1], allottedSeatCount)
				clients[0].node.DisconnectLedger()
			}
			test(t, clients, rides)
		})
	}
}

func disconnectRedis(node *wickettest.Node) {
	node.RedisProxy.Disconnect()
	node.WaitForMode(station.ModeNoRedis)
}

func (c *apiClient) countHeldSeats(ride station.Ride) int {
	availability, err := c.node.GetAvailability(c.t.Context(), ride.ID, "A", "C")
	require.NoError(c.t, err)
	return availability.Counts.Held
}

func TestHold_SellerLimit(t *testing.T) {
	runOnEachHoldStore(t, func(t *testing.T, clients [2]*apiClient, rides [2]station.Ride) {
		requireLimitReached := func() {
			t.Helper()
			clients[1].postHold(rides[1], 1).requireProblem(429, "rate_limited", "6 seats", "seller_hold_seats")
		}
		holdToRelease := clients[0].postHold(rides[0], 5).requireCreated()
		holdToSell := clients[1].postHold(rides[1], 1).requireCreated()
		requireLimitReached()
		_, err := clients[1].node.HoldSeats(t.Context(), ticketing.HoldRequest{
			Actor: station.Actor{Seller: "other"}, Departure: rides[1].ID, From: "A", To: "C", Count: 6,
		})
		require.NoError(t, err, "each seller has its own limit")

		clients[1].mustSell(rides[1], cardSaleFields+`,"hold":`+holdToSell.getJSON("id"))
		clients[1].postHold(rides[1], 1).requireCreated()
		requireLimitReached()

		clients[0].mustReleaseHold(holdToRelease)
		clients[1].postHold(rides[1], 5).requireCreated()
		requireLimitReached()

		clients[0].cluster.AdvanceClock(pastHoldExpiry)
		clients[1].postHold(rides[1], 6).requireCreated()
	})
}

func TestHold_SellerLimitUnderConcurrency(t *testing.T) {
	t.Parallel()
	for _, mode := range []station.Mode{station.ModeOnline, station.ModeNoRedis} {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL})
			cluster.SetRule("seller_hold_seats", 6)
			clients := []*apiClient{startChannel(t, cluster, "C1"), startChannel(t, cluster, "C2")}
			for _, client := range clients {
				if mode == station.ModeNoRedis {
					client.node.RedisProxy.Disconnect()
				}
				client.node.WaitForMode(mode)
			}
			ride := cluster.FindRide("A", "C", tomorrow)
			var grantedCount atomic.Int64
			var requests sync.WaitGroup
			for i := range 40 {
				requests.Go(func() {
					actual, err := clients[i%2].trySend(newKey(), "POST /v1/holds", newRideBody(ride, `"count":1`))
					if assert.NoError(t, err) && actual.status == http.StatusCreated {
						grantedCount.Add(1)
					}
				})
			}
			requests.Wait()
			// Concurrent requests may leave the seller below its limit, so take the remainder sequentially.
			for grantedCount.Load() <= 6 && clients[0].postHold(ride, 1).status == http.StatusCreated {
				grantedCount.Add(1)
			}
			require.EqualValues(t, 6, grantedCount.Load())
			require.Equal(t, 6, clients[0].countHeldSeats(ride), "a rejected hold must keep no seat")
		})
	}
}

func TestRevokeTokens_ReleasesHolds(t *testing.T) {
	runOnEachHoldStore(t, func(t *testing.T, clients [2]*apiClient, rides [2]station.Ride) {
		node := clients[0].node
		clients[0].postHold(rides[0], 3).requireCreated()
		clients[1].postHold(rides[1], 3).requireCreated()
		_, err := node.HoldSeats(t.Context(), ticketing.HoldRequest{
			Actor: station.Actor{Seller: "other"}, Departure: rides[0].ID, From: "A", To: "C", Count: 1,
		})
		require.NoError(t, err)

		require.NoError(t, clients[0].cluster.AdminApp.Admin.RevokeTokens(t.Context(), station.Actor{}, "seller"))
		if node.Mode() == station.ModeOffline {
			node.Reconnect()
			clients[0].waitForStatus("/v1/status", http.StatusUnauthorized)
			require.NoError(t, node.App.Seller.Allocator.ReleaseRevokedHolds(t.Context()))
			node.DisconnectLedger() // Only the offline seat map shows holds on the allotment.
		}
		require.Equal(t, 1, clients[0].countHeldSeats(rides[0]))
		require.Equal(t, 0, clients[1].countHeldSeats(rides[1]))
	})
}

func TestHold_DefaultLimit(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{SeatCount: 2000})
	ride := client.cluster.FindRide("A", "C", tomorrow)
	for range 2 { // The second iteration counts holds in the index from which the first one's were purged.
		for range 50 {
			client.postHold(ride, 10).requireCreated()
		}
		client.postHold(ride, 1).requireProblem(429, "rate_limited", "500 seats")
		client.cluster.AdvanceClock(pastHoldExpiry)
	}
}

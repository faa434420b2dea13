package integration

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/ticketing"
)

func TestCodePool_AllCodesAreDistinctAndShuffled(t *testing.T) {
	t.Parallel()
	skipSlowTest(t)
	const suffixLength = 6
	// A random permutation has about one suffix that is the previous suffix plus one.
	const maxConsecutiveCount = 20
	pool := station.NewCodePool(7, 20270301)
	secret := []byte("a secret of thirty-two bytes ...")
	isUsed := make([]bool, station.PoolSize)
	previousSuffix := 0
	consecutiveCount := 0
	for index := 1; index <= station.PoolSize; index++ {
		pickup, err := pool.NewPickup(secret, index)
		require.NoError(t, err)
		digits, hasPrefix := strings.CutPrefix(string(pickup.Code), "070301")
		suffix, err := strconv.Atoi(digits)
		// One assertion for each fact would dominate the time of a million iterations.
		if err != nil || !hasPrefix || len(digits) != suffixLength || isUsed[suffix] {
			require.FailNow(t, "malformed or repeated code", "index %d has code %s", index, pickup.Code)
		}
		isUsed[suffix] = true
		if suffix == previousSuffix+1 {
			consecutiveCount++
		}
		previousSuffix = suffix
	}
	require.LessOrEqual(t, consecutiveCount, maxConsecutiveCount)
	_, err := pool.NewPickup(secret, station.PoolSize+1)
	wickettest.RequireErrorCode(t, err, station.CodeNoCodes)
}

func TestSell_ExhaustedCodePoolRejectsOnlyPickups(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendMySQL)
	channel := cluster.AddNode("C1", station.TerminalChannel)
	ride := cluster.FindRide("A", "B", 2*oneDay)
	pool := station.NewCodePool(channel.Terminal.Prefix, channel.Today())
	const insertCode = "INSERT INTO codes (pool, place, code, order_id) VALUES (?, ?, '', 0)"
	executeSQL(t, cluster, insertCode, pool, station.PoolSize-1)

	lastPickup := requireSale(t, channel, newPickupSaleRequest(ride))
	requireSaleError(t, channel, newPickupSaleRequest(ride), station.CodeNoCodes)
	withoutPickup := channel.MustSell(ride, 1)
	cluster.AdvanceClock(oneDay)
	nextDayPickup := requireSale(t, channel, newPickupSaleRequest(ride))
	requireNumberRange(t, 1, 3, lastPickup, withoutPickup, nextDayPickup)
	requireSeatsLeft(t, channel, ride, 42)
}

func TestPickup_CodesAreUniqueWithAndWithoutRedis(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend, SeatCount: 200})
		nodes := addNodes(cluster, 2, station.TerminalChannel)
		ride := cluster.FindRide("A", "B", oneDay)
		var usedCodes []station.PickupCode
		sellAndCollect := func() {
			var requests []ticketing.SaleRequest
			for range 20 {
				requests = append(requests, newPickupSaleRequest(ride))
			}
			orders := requireConcurrentSales(t, nodes, requests)
			for _, order := range orders {
				require.Regexp(t, "^010301", string(order.Pickup.Code))
				require.NotContains(t, usedCodes, order.Pickup.Code)
				usedCodes = append(usedCodes, order.Pickup.Code)
			}
			collectRequest := ticketing.CollectRequest{Code: orders[0].Pickup.Code, PhoneLast4: "1234"}
			errs := runConcurrently(4, func(index int) error {
				return getError(nodes[index%len(nodes)].Collect(t.Context(), collectRequest))
			})
			expected := map[station.ErrorCode]int{codeSuccess: 1, station.CodeAlreadyCollected: 3}
			require.Equal(t, expected, countErrorCodes(errs))
		}
		sellAndCollect()
		nodes[0].Restart()
		waitWhileOffline(t, nodes[0])
		sellAndCollect()
		if backend == wickettest.BackendSQLite {
			return
		}
		for _, node := range nodes {
			disconnectRedis(node)
			sellAndCollect()
		}
		for _, node := range nodes {
			node.Reconnect()
		}
		sellAndCollect()
	})
}

func TestCollect_WrongGuessesAreRateLimited(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendSQLite)
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	validCode := requireSale(t, kiosk, newPickupSaleRequest(cluster.FindRide("A", "B", oneDay))).Pickup.Code
	collectOrder := func(seller string, code station.PickupCode, phoneLast4 string) error {
		request := ticketing.CollectRequest{Actor: station.Actor{Seller: seller}, Code: code, PhoneLast4: phoneLast4}
		return getError(kiosk.Collect(t.Context(), request))
	}

	// Many sellers guess the phone number for one code.
	errs := runConcurrently(200, func(index int) error {
		return collectOrder(fmt.Sprint(index), validCode, fmt.Sprintf("%04d", index))
	})
	expected := map[station.ErrorCode]int{station.CodeNotFound: 5, station.CodeRateLimited: 195}
	require.Equal(t, expected, countErrorCodes(errs))

	// One seller guesses many codes.
	const minAllowedCount, maxAllowedCount = 20, 31
	allowedCount := 0
	for allowedCount <= maxAllowedCount {
		err := collectOrder("guesser", station.PickupCode(fmt.Sprintf("%012d", allowedCount)), "1234")
		if station.GetErrorCode(err) != station.CodeNotFound {
			break
		}
		allowedCount++
	}
	require.GreaterOrEqual(t, allowedCount, minAllowedCount)
	require.LessOrEqual(t, allowedCount, maxAllowedCount)

	cluster.AdvanceClock(time.Minute)
	require.NoError(t, collectOrder("guesser", validCode[:6]+" "+validCode[6:], "１２３４"))
}

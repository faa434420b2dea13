package integration

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/report"
)

// wrongType is the value with which setValue creates a list instead of a string.
const wrongType = "list"

// redisKeys writes one cluster's Redis keys directly.
type redisKeys struct {
	t      *testing.T
	client *redis.Client
	prefix string
}

func openRedisKeys(t *testing.T, cluster *wickettest.Cluster) redisKeys {
	client := redis.NewClient(&redis.Options{Addr: cluster.Redis.Addr()})
	t.Cleanup(func() { require.NoError(t, client.Close()) })
	return redisKeys{t: t, client: client, prefix: "wicket:{" + cluster.AdminApp.Settings.Group + "}:"}
}

// replaceKey deletes a key and runs command on it, atomically.
func (r redisKeys) replaceKey(name, command string, args ...any) {
	_, err := r.client.TxPipelined(r.t.Context(), func(pipeline redis.Pipeliner) error {
		pipeline.Del(r.t.Context(), r.prefix+name)
		pipeline.Do(r.t.Context(), append([]any{command, r.prefix + name}, args...)...)
		return nil
	})
	require.NoError(r.t, err)
}

func (r redisKeys) setValue(name, value string) {
	if value == wrongType {
		r.replaceKey(name, "RPUSH", value)
	} else {
		r.replaceKey(name, "SET", value)
	}
}

func TestRepairCounter_ImplausibleValue(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL, FirstNumber: 4_120_001})
	channel := cluster.AddNode("C1", station.TerminalChannel)
	ride := cluster.FindRide("A", "C", oneDay)
	keys := openRedisKeys(t, cluster)
	values := []string{
		"99999990", "4220004", "100000005", "99999999999999999999", "-7", "abc", "", "1e3", "007", wrongType,
	}
	expectedNumber := channel.MustSell(ride, 1).Tickets[0].Number
	var expectedSubjects []string
	for _, value := range values {
		for _, repairsFirst := range []bool{false, true} {
			keys.setValue("counter", value)
			expectedSubjects = append(expectedSubjects, fmt.Sprintf("%q", value))
			if repairsFirst {
				counter, err := channel.App.Seller.Allocator.RepairCounter(t.Context(), 0)
				require.NoError(t, err)
				require.Equal(t, expectedNumber, counter, "counter %q", value)
			}
			expectedNumber++
			require.Equal(t, expectedNumber, channel.MustSell(ride, 1).Tickets[0].Number, "counter %q", value)
		}
	}

	var actualSubjects []string
	repairQuery := report.AuditQuery{Actions: []string{station.ActionCounterRepair}}
	wickettest.WaitUntil(t, "every repair to be logged", func() bool {
		records, err := cluster.AdminApp.Ledger.ListAuditRecords(t.Context(), repairQuery)
		require.NoError(t, err)
		actualSubjects = nil
		for _, record := range records {
			actualSubjects = append(actualSubjects, record.Subject)
		}
		return len(records) >= len(expectedSubjects)
	})
	require.ElementsMatch(t, expectedSubjects, actualSubjects)
	require.Empty(t, requireAuditPasses(t, cluster).Skipped)
}

func TestWorker_RepairsCounterWithoutSale(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendMariaDB)
	channel := cluster.AddNode("C1", station.TerminalChannel)
	keys := openRedisKeys(t, cluster)
	channel.MustSell(cluster.FindRide("A", "C", oneDay), 1)
	keys.setValue("counter", "99999990")
	require.EqualValues(t, 1, requireAuditPasses(t, cluster).Counter)
	wickettest.WaitUntil(t, "the counter to be lowered", func() bool {
		return keys.client.Get(t.Context(), keys.prefix+"counter").Val() == "1"
	})
	sequence, err := cluster.AdminApp.Ledger.GetSequenceStatus(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 1, sequence.HighestAllocated)
}

func TestRepairCounter_KeepsLeadAfterRestore(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendMariaDB)
	channel := cluster.AddNode("C1", station.TerminalChannel)
	executeSQL(t, cluster, "UPDATE meta SET epoch = ?", time.Now().UnixMicro())
	openRedisKeys(t, cluster).setValue("counter", "30000")
	actual, err := channel.App.Seller.Allocator.RepairCounter(t.Context(), 0)
	require.NoError(t, err)
	require.EqualValues(t, 30_000, actual)
}

func TestSell_WrongRedisValues(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{
		Backend: wickettest.BackendMySQL, FirstNumber: 4_120_001, SeatCount: 100,
	})
	channel := cluster.AddNode("C1", station.TerminalChannel)
	ride := cluster.FindRide("A", "B", 2*oneDay)
	keys := openRedisKeys(t, cluster)
	pool := station.NewCodePool(channel.Terminal.Prefix, channel.Today())
	seatsKey := fmt.Sprintf("seats:%d", ride.ID)
	holdsKey := fmt.Sprintf("holds:%d", ride.ID)
	saleCount := 0
	requireNextSale := func(description string) {
		order, err := channel.Sell(t.Context(), newPickupSaleRequest(ride))
		require.NoError(t, err, description)
		saleCount++
		require.EqualValues(t, 4_120_000+saleCount, order.Tickets[0].Number, description)
		lastPoolIndex, err := cluster.AdminApp.Ledger.GetLastPoolIndex(t.Context(), pool)
		require.NoError(t, err)
		require.Equal(t, saleCount, lastPoolIndex, description)
	}
	requireNextSale("first sale")

	orderKey := fmt.Sprintf("orders:%d", channel.Today())
	poolKey := fmt.Sprintf("pool:%d", pool)
	wrongValues := []string{"999999", "4000000000000000", fmt.Sprint(math.MaxInt64), "-7", "abc", wrongType}
	for _, name := range []string{"spares", orderKey, poolKey, seatsKey, holdsKey} {
		for _, value := range wrongValues {
			keys.setValue(name, value)
			requireNextSale(name + " = " + value)
		}
	}
	for _, number := range []string{"99999990", "4220001", "4120001", "5", "0", "-7", "abc"} {
		keys.replaceKey("spares", "ZADD", 1, number)
		requireNextSale("returned number " + number)
	}
	for _, hold := range []string{"abc", "0 1 3 7 99999999999999999999999;60", "0 1 1 7 0;60", "0 1 3 8 0;60"} {
		keys.replaceKey(holdsKey, "HSET", "7", hold)
		requireNextSale("hold " + hold)
	}
	allSold := []any{"loaded", 1, "abc", "abc"}
	for seat := range 100 {
		allSold = append(allSold, seat+1, "0 2 1 7 0;")
	}
	keys.replaceKey(seatsKey, "HSET", allSold...)
	requireNextSale("every seat sold")
	keys.replaceKey(seatsKey, "HSET", "loaded", 1)
	requireNextSale("no seat sold")
	requireSeatsLeft(t, channel, ride, 100-saleCount)
	requireAuditPasses(t, cluster)
}

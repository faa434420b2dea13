package ledger

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/report"
	"wicket/store/testserver"
)

func (l *testLedger) archiveAllOrders() error {
	orders, err := l.ListUnarchivedOrders(l.t.Context(), maxDate, 0, math.MaxInt64, 100)
	require.NoError(l.t, err)
	return l.ArchiveOrders(l.t.Context(), orders)
}

func (l *testLedger) executeSQL(query string) {
	l.t.Helper()
	_, err := l.writer.ExecContext(l.t.Context(), query)
	require.NoError(l.t, err)
}

func (l *testLedger) countSnapshotTickets(snapshot report.Snapshot, day station.Date) (int, error) {
	tickets, err := snapshot.ListTickets(l.t.Context(), report.TicketFilter{}, day, station.LastTicketNumber, 100)
	return len(tickets), err
}

func (l *testLedger) countDayTickets(day station.Date) (ticketCount int, err error) {
	err = l.ReadSnapshot(l.t.Context(), func(snapshot report.Snapshot) (err error) {
		ticketCount, err = l.countSnapshotTickets(snapshot, day)
		return err
	})
	return ticketCount, err
}

// The row of archive_bounds alone makes the ledger treat its archive as sharded.
func TestArchiveOrders_ExtendsBounds(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		l.executeSQL("INSERT INTO archive_bounds VALUES (1, 0, 0)")
		require.NoError(t, l.applyEntries(l.newSale(1)))
		require.NoError(t, l.archiveAllOrders())

		ticketCount, err := l.countDayTickets(testDay)
		require.NoError(t, err)
		require.Equal(t, 1, ticketCount)
		tickets, err := l.ListDepartureTickets(t.Context(), testDeparture)
		require.NoError(t, err)
		require.Len(t, tickets, 1)

		l.executeSQL("DROP TABLE " + archiveTables.changes)
		_, err = l.countDayTickets(testDay.Add(1))
		require.NoError(t, err, "a later day does not read the archive")
	})
}

func TestShardArchive_WithoutSpider(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		require.ErrorContains(t, l.ShardArchive(t.Context(), []string{"s0"}, nil), "Spider engine")
		require.ErrorContains(t, l.ShardArchive(t.Context(), []string{`s"0`}, nil), "letters, digits")
		require.Zero(t, l.countRows("archive_bounds"))
	})
}

func TestShardArchive_OnSpider(t *testing.T) {
	testserver.SkipUnlessEngine(t, testserver.EngineSpider)
	spider, err := testserver.StartSpider(t.TempDir(), "--plugin-load-add=ha_spider", "--spider-internal-xa=ON")
	require.NoError(t, err)
	t.Cleanup(spider.Close)
	dsn, err := spider.Head.NewDatabase()
	require.NoError(t, err)
	l := openTestLedger(t, dsn)
	l.createTestGroup()
	for i, shard := range spider.Shards {
		_, err := shard.QueryText(t.Context(), "CREATE DATABASE cold; SELECT 1")
		require.NoError(t, err)
		l.executeSQL(fmt.Sprintf("CREATE SERVER s%d FOREIGN DATA WRAPPER mysql"+
			" OPTIONS (%s, DATABASE 'cold', USER 'root')", i, spider.FormatShardAddress(i)))
	}
	var sales []*station.Entry
	sellTen := func() {
		for range 10 {
			sales = append(sales, l.newSale(len(sales)+1))
			require.NoError(t, l.applyEntries(sales[len(sales)-1]))
		}
	}
	sellTen()
	require.NoError(t, l.archiveAllOrders())
	shardArchive := func(shards ...string) error { return l.ShardArchive(t.Context(), shards, func(ShardedTable) {}) }

	require.ErrorContains(t, shardArchive("s0", "s2"), "has no shard s2")
	require.ErrorContains(t, shardArchive("s0", "s0"), "two of the shards have the host")

	// A shard's table with other rows stops the run half-way, and is left alone.
	_, err = spider.Shards[1].QueryText(t.Context(), "CREATE TABLE cold.cold_tickets SELECT 1 AS number; SELECT 1")
	require.NoError(t, err)
	require.ErrorContains(t, shardArchive("s0", "s1"), "already has rows in cold_tickets")
	require.Equal(t, 10, l.countTickets())
	// A table that rejects the copy leaves a Spider table behind, as an interruption does.
	_, err = spider.Shards[1].QueryText(t.Context(), "DELETE FROM cold.cold_tickets; SELECT 1")
	require.NoError(t, err)
	require.Error(t, shardArchive("s0", "s1"))
	_, err = spider.Shards[1].QueryText(t.Context(), "DROP TABLE cold.cold_tickets; SELECT 1")
	require.NoError(t, err)
	require.NoError(t, shardArchive("s0", "s1"))
	require.ErrorContains(t, shardArchive("s0"), "already on other shards")
	require.Equal(t, 10, l.countTickets())

	require.NoError(t, l.applyEntries(l.newRefund(sales[0])), "a refund brings its order back")
	require.Equal(t, 1, l.countRows(liveTables.orders))
	require.Equal(t, 9, l.countRows(archiveTables.orders))

	err = l.ReadSnapshot(t.Context(), func(snapshot report.Snapshot) error {
		_, err := snapshot.GetPosition(t.Context())
		require.NoError(t, err)
		require.NoError(t, l.archiveAllOrders())
		_, err = l.countSnapshotTickets(snapshot, testDay)
		return err
	})
	require.Equal(t, station.CodeBusy, station.GetErrorCode(err), "the moved order would be counted twice")

	sellTen()
	spider.Shards[0].Kill()
	require.True(t, isShardError(l.archiveAllOrders()))
	require.NoError(t, l.applyEntries(l.newRefund(sales[10])))
	require.Error(t, l.applyEntries(l.newRefund(sales[10])))
	require.NotErrorIs(t, l.applyEntries(l.newRefund(sales[10])), errShardUnreachable)
	_, err = l.countDayTickets(testDay)
	require.True(t, isShardError(err), err)
	require.NoError(t, spider.Shards[0].Start())
	require.NoError(t, testserver.WaitUntil(failoverTimeout, l.archiveAllOrders))
	require.Equal(t, 20, l.countTickets())
	require.Equal(t, 20, l.countRows(archiveTables.orders))
}

// Package shardtest is the check behind `wicketlab shards`. It fills an archive, spreads it over two Spider shards as
// docs/scaling.md describes, and runs Wicket's commands on it, also while a shard is down.
package shardtest

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	_ "github.com/go-sql-driver/mysql"

	"wicket/cmd/wicketlab/internal/harness"
	"wicket/store/testserver"
)

const (
	// MinOrderCount gives every check an order of the kind that it needs.
	MinOrderCount = 2 * personalInterval
	// liveOrderCount is how many more orders of the closed year are left for `wicket archive` to move.
	liveOrderCount = 1000
	// closedYearAge puts the orders beyond the default of the rule personal_days.
	closedYearAge = 3
)

// Config describes one run.
type Config struct {
	Binary     harness.Binary
	Dir        string // an empty directory, for the files of every server and terminal
	ManualPath string // of docs/scaling.md
	OrderCount int    // in the archive before it is sharded
	Output     io.Writer
}

// runner is the state of one run.
type runner struct {
	Config
	cleanups  harness.CleanupStack
	manual    harness.Manual
	spider    *testserver.Spider
	generator generator
	group     *harness.Group
	kiosk     *harness.Terminal
	ride      harness.Ride
	saleCount int
	// expectedOutputs has the output of each of listArchiveQueries before the archive was sharded.
	expectedOutputs [][]byte
}

// Run prints the duration of each step, and returns an error at the first one with a wrong result.
func Run(ctx context.Context, config Config) error {
	r := &runner{Config: config}
	defer r.cleanups.RunAll()
	for _, step := range []struct {
		name string
		run  func(context.Context) error
	}{
		{"start the servers", r.startServers},
		{fmt.Sprintf("write %d archived orders", r.OrderCount), r.fillLedger},
		{"run the queries before sharding", r.recordOutputs},
		{"wicket archive shard", r.shardArchive},
		{fmt.Sprintf("wicket archive, of %d more orders", liveOrderCount), r.archiveOrders},
		{"count each shard's orders", r.countShardOrders},
		{"compare the queries' results", r.compareOutputs},
		{"wicket erase", r.erasePersonalData},
		{"start a kiosk", r.startKiosk},
		{"work with a frozen shard", r.checkFrozenShard},
		{"work with a killed shard", r.checkKilledShard},
		{"wicket audit", r.runAudit},
	} {
		start := time.Now()
		if err := step.run(ctx); err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
		r.printDuration(start, step.name)
	}
	return nil
}

func (r *runner) printDuration(start time.Time, name string) {
	fmt.Fprintf(r.Output, "%8.2f s  %s\n", time.Since(start).Seconds(), name)
}

func (r *runner) startServers(ctx context.Context) (err error) {
	r.manual, err = harness.ReadManual(r.ManualPath)
	if err != nil {
		return err
	}
	r.spider, err = testserver.StartSpider(r.Dir, r.manual.ListServerOptions(spiderHeading)...)
	if err != nil {
		return err
	}
	r.cleanups.Push(r.spider.Close)
	redis, err := testserver.StartRedis(filepath.Join(r.Dir, "redis"))
	if err != nil {
		return err
	}
	r.cleanups.Push(redis.Close)
	dsn, err := r.spider.Head.NewDatabase()
	if err != nil {
		return err
	}
	db, err := sql.Open("mysql", dsn)
	if err != nil {
		return fmt.Errorf("open the ledger: %w", err)
	}
	r.cleanups.Push(func() { _ = db.Close() })
	ordersPerDay := (r.OrderCount+liveOrderCount)/dayCount + 1
	r.generator = generator{db: db, year: time.Now().Year() - closedYearAge, ordersPerDay: ordersPerDay}
	size := harness.TimetableSize{DeparturesToday: 1, DeparturesPerFutureDay: 1, SeatCount: 45, LegCount: 1}
	r.group, err = harness.CreateGroup(ctx, r.Binary, r.Dir, harness.Servers{MySQL: dsn, Redis: redis.URL()}, size)
	return err
}

func (r *runner) fillLedger(ctx context.Context) error {
	if err := r.generator.insertOrders(ctx, "cold_", 1, r.OrderCount); err != nil {
		return err
	}
	return r.generator.insertOrders(ctx, "", r.OrderCount+1, r.OrderCount+liveOrderCount)
}

const spiderHeading = "### Sharding the archive"

// shardArchive runs the manual's SQL for the shards and for the head, and then its command, twice.
func (r *runner) shardArchive(ctx context.Context) error {
	blocks := r.manual.ListCodeBlocks(spiderHeading, "sql")
	if len(blocks) != 2 {
		return fmt.Errorf("%s has %d SQL blocks under %q, and not 2", r.ManualPath, len(blocks), spiderHeading)
	}
	headSQL := blocks[1]
	for i, shard := range r.spider.Shards {
		if _, err := shard.QueryText(ctx, blocks[0]+"SELECT 1"); err != nil {
			return err
		}
		headSQL = strings.Replace(headSQL,
			fmt.Sprintf("HOST 'cold%d', PORT 3306", i+1), r.spider.FormatShardAddress(i), 1)
	}
	if strings.Contains(headSQL, "HOST 'cold") {
		return fmt.Errorf("the manual's SQL names a host that is not one of the shards: %s", headSQL)
	}
	if _, err := r.spider.Head.QueryText(ctx, headSQL+"SELECT 1"); err != nil {
		return err
	}
	commands := r.manual.ListCommands(spiderHeading)
	if len(commands) == 0 {
		return fmt.Errorf("%s has no command under %q", r.ManualPath, spiderHeading)
	}
	for range 2 {
		if _, err := r.group.AdminDir.Run(ctx, commands[0]...); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) archiveOrders(ctx context.Context) error {
	var result struct{ Moved int }
	if err := r.group.AdminDir.RunJSON(ctx, &result, "archive"); err != nil {
		return err
	}
	if result.Moved != liveOrderCount {
		return fmt.Errorf("it moved %d orders", result.Moved)
	}
	return nil
}

func (r *runner) countShardOrders(ctx context.Context) error {
	totalCount := 0
	for i, shard := range r.spider.Shards {
		text, err := shard.QueryText(ctx, "SELECT COUNT(*) FROM wicket_cold.cold_orders")
		if err != nil {
			return err
		}
		orderCount, err := strconv.Atoi(text)
		if err != nil || orderCount < r.OrderCount/(2*len(r.spider.Shards)) {
			return fmt.Errorf("shard %d has only %s orders", i+1, text)
		}
		fmt.Fprintf(r.Output, "%14s shard %d has %d orders\n", "", i+1, orderCount)
		totalCount += orderCount
	}
	if totalCount != r.OrderCount+liveOrderCount {
		return fmt.Errorf("the shards have %d orders", totalCount)
	}
	return nil
}

func formatNumber(number int) string { return fmt.Sprintf("%08d", number) }

// listArchiveQueries returns commands that read generated orders.
func (r *runner) listArchiveQueries() [][]string {
	lastNumber := r.OrderCount + liveOrderCount
	firstDate := r.generator.getDate(1)
	return [][]string{
		{"find", formatNumber(refundInterval)},
		{"find", formatNumber(lastNumber)},
		{"orders", "--phone", strconv.Itoa(phoneBase + personalInterval)},
		{"orders", "--carrier", "Lab Coach"},
		{"report", "daily", "--date", firstDate},
		{"report", "daily", "--date", r.generator.getDate(lastNumber), "--by", "method"},
		{"report", "tickets", "--date", firstDate},
		{"report", "settlement", "--date", firstDate},
	}
}

func (r *runner) runQuery(ctx context.Context, args []string) ([]byte, error) {
	// Stored totals would hide a wrong read of the archive.
	if _, err := r.generator.db.ExecContext(ctx, "DELETE FROM summaries"); err != nil {
		return nil, fmt.Errorf("empty the summaries: %w", err)
	}
	return r.group.AdminDir.Run(ctx, args...)
}

func (r *runner) recordOutputs(ctx context.Context) error {
	for _, args := range r.listArchiveQueries() {
		output, err := r.runQuery(ctx, args)
		if err != nil {
			return err
		}
		if !bytes.Contains(output, []byte("12.35")) && !bytes.Contains(output, []byte("Lab Coach")) &&
			!bytes.Contains(output, []byte("card")) {
			return fmt.Errorf("wicket %s shows no order:\n%s", strings.Join(args, " "), output)
		}
		r.expectedOutputs = append(r.expectedOutputs, output)
	}
	return nil
}

func (r *runner) compareOutputs(ctx context.Context) error {
	for i, args := range r.listArchiveQueries() {
		start := time.Now()
		actual, err := r.runQuery(ctx, args)
		if err != nil {
			return err
		}
		command := "wicket " + strings.Join(args, " ")
		if expected := r.expectedOutputs[i]; !bytes.Equal(actual, expected) {
			return fmt.Errorf("%s printed\n%s\nand before sharding\n%s", command, actual, expected)
		}
		r.printDuration(start, "  "+command)
	}
	return nil
}

func (r *runner) erasePersonalData(ctx context.Context) error {
	if err := r.generator.queueErasure(ctx); err != nil {
		return fmt.Errorf("queue the orders: %w", err)
	}
	if _, err := r.group.AdminDir.Run(ctx, "erase", "--yes"); err != nil {
		return err
	}
	const countPersonal = "SELECT (SELECT COUNT(*) FROM wicket_cold.cold_orders WHERE buyer_phone <> '')" +
		" + (SELECT COUNT(*) FROM wicket_cold.cold_tickets WHERE name <> '')"
	for i, shard := range r.spider.Shards {
		rowCount, err := shard.QueryText(ctx, countPersonal)
		if err != nil {
			return err
		}
		if rowCount != "0" {
			return fmt.Errorf("shard %d still has %s rows with personal data", i+1, rowCount)
		}
	}
	return nil
}

func (r *runner) runAudit(ctx context.Context) error {
	var result struct{ OK bool }
	if err := r.group.AdminDir.RunJSON(ctx, &result, "audit"); err != nil {
		return err
	}
	if !result.OK {
		return errors.New("it found a violation")
	}
	// The audit must also see a fault on a shard.
	const corruptFare = "UPDATE wicket_cold.cold_tickets SET fare = 1 ORDER BY number LIMIT 1;" +
		"SELECT MIN(number) FROM wicket_cold.cold_tickets"
	text, err := r.spider.Shards[0].QueryText(ctx, corruptFare)
	if err != nil {
		return err
	}
	number, err := strconv.Atoi(text)
	if err != nil {
		return fmt.Errorf("parse the ticket number: %w", err)
	}
	output, err := r.group.AdminDir.Run(ctx, "audit", "--date", r.generator.getDate(number))
	if err == nil || !bytes.Contains(output, []byte(formatNumber(number))) {
		return errors.Join(fmt.Errorf("it missed the wrong fare of ticket %d:\n%s", number, output), err)
	}
	return nil
}

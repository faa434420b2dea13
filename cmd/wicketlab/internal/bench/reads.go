package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"wicket/cmd/internal/app"
	"wicket/cmd/wicketlab/internal/datagen"
	"wicket/station"
	"wicket/station/report"
	"wicket/sync/audit"
)

const (
	// orderPageSize is the number of orders in one page of a buyer's or a carrier's list.
	orderPageSize = 20
	// recentDayCount is the number of last generated days from which a day's report or audit is chosen.
	recentDayCount = 30
	daysPerYear    = 365
)

// readFunc runs one query, and returns the number of orders or tickets that its result covers.
type readFunc func(context.Context) (itemCount int, err error)

// readQuery is one kind of query to measure.
type readQuery struct {
	name        string
	clientCount int
	run         readFunc
}

// measureReads runs the selected scenarios that only read, through terminalApp.
func (e *environment) measureReads(ctx context.Context, terminalApp *app.App, stats datagen.DatasetStats) error {
	var queries []readQuery
	if e.isSelected(scenarioSearches) {
		queries = append(queries, listSearchQueries(terminalApp, stats)...)
	}
	if e.isSelected(scenarioReports) {
		queries = append(queries, listReportQueries(terminalApp, stats)...)
	}
	fmt.Fprintf(e.Output, "%8s  %-26s %10s %9s %9s %12s\n",
		"at once", "", "a second", "p50 ms", "p99 ms", "orders each")
	for _, query := range queries {
		if err := e.measureQuery(ctx, query); err != nil {
			return fmt.Errorf("%s: %w", query.name, err)
		}
	}
	if !e.isSelected(scenarioExport) {
		return nil
	}
	return e.measureExport(ctx, terminalApp.Dir)
}

func (e *environment) measureQuery(ctx context.Context, query readQuery) error {
	var requestCount, totalItemCount atomic.Int64
	request := func(int) error {
		itemCount, err := query.run(ctx)
		if err != nil {
			return err
		}
		if itemCount == 0 {
			return errors.New("the result is empty")
		}
		requestCount.Add(1)
		totalItemCount.Add(int64(itemCount))
		return nil
	}
	warmUp, err := runLoad(ctx, query.clientCount, e.IterationDuration/warmUpDivisor, request)
	if err != nil {
		return err
	}
	result, err := runLoad(ctx, query.clientCount, e.IterationDuration, request)
	if err != nil {
		return err
	}
	meanItemCount := float64(totalItemCount.Load()) / float64(requestCount.Load())
	fmt.Fprintf(e.Output, "%8d  %-26s %10.1f %9.1f %9.1f %12.1f",
		query.clientCount, query.name, result.perSecond, toMillis(result.p50), toMillis(result.p99), meanItemCount)
	if warmUp.p99 > e.IterationDuration { // For example, the first report of a year builds each day's summary.
		fmt.Fprintf(e.Output, "  (the first took %s)", warmUp.p99.Round(time.Second))
	}
	fmt.Fprintln(e.Output)
	return nil
}

func listSearchQueries(terminalApp *app.App, stats datagen.DatasetStats) []readQuery {
	sampleOrder := func() station.Order { return stats.SampleOrders[rand.IntN(len(stats.SampleOrders))] }
	findByBuyer := func(ctx context.Context) (int, error) {
		query := station.OrderQuery{Phone: sampleOrder().Buyer.Phone, Limit: orderPageSize}
		orders, err := terminalApp.Queries.FindOrders(ctx, query)
		return len(orders), err
	}
	findByCarrier := func(ctx context.Context) (int, error) {
		carrier := datagen.FormatCarrierName(rand.IntN(datagen.CarrierCount))
		orders, err := terminalApp.Queries.FindOrders(ctx, station.OrderQuery{Carrier: carrier, Limit: orderPageSize})
		return len(orders), err
	}
	newSearch := func(getText func(station.Order) string) readFunc {
		return func(ctx context.Context) (int, error) {
			orders, err := terminalApp.Queries.Search(ctx, getText(sampleOrder()))
			return len(orders), err
		}
	}
	return []readQuery{
		{"a buyer's orders", 100, findByBuyer},
		{"a carrier's orders", 30, findByCarrier},
		{"search by an ID's tail", 10, newSearch(formatOrderTail)},
		{"search by name", 10, newSearch(func(order station.Order) string { return order.Buyer.Name })},
		{"search by phone", 10, newSearch(func(order station.Order) string { return order.Buyer.Phone })},
	}
}

// formatOrderTail returns the shortest suffix of order's ID that can be searched for.
func formatOrderTail(order station.Order) string {
	id := order.ID.String()
	return id[len(id)-station.TailDigits:]
}

func listReportQueries(terminalApp *app.App, stats datagen.DatasetStats) []readQuery {
	sampleDay := func() station.Date {
		dayCount := min(stats.OrderCount/datagen.OrdersPerDay, recentDayCount)
		return stats.LastDay.Add(-rand.IntN(dayCount))
	}
	buildDayReport := func(ctx context.Context) (int, error) {
		daily, err := terminalApp.Reports.BuildDaily(ctx, report.NewDayPeriod(sampleDay()))
		return daily.Total.Sold.Tickets, err
	}
	buildYearReport := func(ctx context.Context) (int, error) {
		year := report.Period{From: stats.LastDay.Add(1 - daysPerYear), Through: stats.LastDay}
		daily, err := terminalApp.Reports.BuildDaily(ctx, year)
		return daily.Total.Sold.Tickets, err
	}
	auditDay := func(ctx context.Context) (int, error) {
		auditor := audit.Auditor{Client: terminalApp.Client, Ledger: terminalApp.Ledger}
		result, err := auditor.Run(ctx, sampleDay())
		if err != nil {
			return 0, err
		}
		if !result.OK() {
			return 0, fmt.Errorf("the audit found %+v", result.Violations)
		}
		return result.TicketCount, nil
	}
	return []readQuery{
		{"a day's report", 1, buildDayReport},
		{"a day's audit", 1, auditDay},
		{"a year's report", 1, buildYearReport},
	}
}

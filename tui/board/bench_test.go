package board_test

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/sample"
)

// BenchmarkSalesWithTheBoardOpen measures the sale rate of clientCount concurrent clients, alternately with the board
// locked and open, and reports the median ratio of the two rates. Run it with -benchtime 5x.
func BenchmarkSalesWithTheBoardOpen(b *testing.B) {
	const (
		clientCount         = 200
		measurementDuration = 3 * time.Second
		fare                = 45_00
		seatCount           = 45
		salesPerRide        = 40
		dailyTripCount      = 2000
		dayCount            = 14
	)
	cluster := newCluster(b, wickettest.Options{
		Backend:   wickettest.BackendMySQL,
		Timetable: sample.NewLineTimetable(wickettest.Stops, dailyTripCount, seatCount, fare),
	})
	storeClient := cluster.AdminApp.Client
	channel := cluster.AddNode("WEB", station.TerminalChannel)
	var rides []station.Ride
	for day := range dayCount {
		dayRides, err := storeClient.Catalog().ListRides("A", "B", storeClient.Today().Add(1+day))
		require.NoError(b, err)
		rides = append(rides, dayRides...)
	}

	var saleCount atomic.Int64
	// sellTicket distributes sales over clientCount rides at a time, until each has salesPerRide.
	sellTicket := func() error {
		saleIndex := saleCount.Add(1)
		firstRideIndex := saleIndex / (salesPerRide * clientCount) * clientCount
		_, err := channel.Sell(b.Context(), wickettest.NewSaleRequest(rides[firstRideIndex+saleIndex%clientCount], 1))
		return err
	}
	measureRate := func() float64 {
		initialCount := saleCount.Load()
		start := time.Now()
		var clients sync.WaitGroup
		for range clientCount {
			clients.Go(func() {
				for time.Since(start) < measurementDuration {
					if !assert.NoError(b, sellTicket()) {
						return
					}
				}
			})
		}
		clients.Wait()
		return float64(saleCount.Load()-initialCount) / time.Since(start).Seconds()
	}

	terminal := startBoard(b, cluster, boardOptions{width: 160, height: 48})
	measureRate() // warm-up
	var ratios []float64
	var lockedRate float64
	for b.Loop() {
		terminal.Press("ctrl+l").WaitForText("sign-in")
		lockedRate = measureRate()
		expectedNet := storeClient.Catalog().Group.Currency.Format(station.Money(saleCount.Load()) * fare)
		terminal.Press("01", "enter", "1234", "enter").WaitForText(expectedNet)
		ratios = append(ratios, measureRate()/lockedRate)
	}
	slices.Sort(ratios)
	b.ReportMetric(ratios[len(ratios)/2], "open/locked")
	b.ReportMetric(lockedRate, "sales/s")
}

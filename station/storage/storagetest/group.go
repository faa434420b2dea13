package storagetest

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/client"
	"wicket/station/sample"
)

// The group's timetable has one departure a day, from Origin to Destination.
const (
	Origin      station.StopID = "A"
	Destination station.StopID = "B"
	SeatCount                  = 10
	Fare        station.Money  = 4500
)

// Group is one ledger and one shared cache. They share one Script with the journals of the group's sellers.
type Group struct {
	Script *Script
	Ledger *Ledger
	Cache  *Cache

	t              *testing.T
	lastTerminalID station.TerminalID
}

// Run calls test with a new Group, in a synctest bubble.
func Run(t *testing.T, test func(t *testing.T, group *Group)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		settings, err := station.NewGroup("UTC", "CNY")
		require.NoError(t, err)
		timetable, err := sample.NewLineTimetable([]station.StopID{Origin, Destination}, 1, SeatCount, Fare).Encode()
		require.NoError(t, err)

		script := &Script{}
		group := &Group{Script: script, Ledger: newLedger(script, settings.ID), Cache: newCache(script), t: t}
		group.Ledger.AddRecords(settings.Record(), station.Record{Kind: station.RecordTimetable, Body: timetable})
		test(t, group)
	})
}

// OpenSeller adds a terminal of kind, checks it in, and clears the recorded calls. The terminal is online.
func (g *Group) OpenSeller(kind station.TerminalKind) *Seller {
	g.t.Helper()
	return g.addSeller(kind, g.Cache)
}

// OpenStandaloneSeller is OpenSeller for a window without a shared cache.
func (g *Group) OpenStandaloneSeller() *Seller {
	g.t.Helper()
	return g.addSeller(station.TerminalWindow, nil)
}

func (g *Group) addSeller(kind station.TerminalKind, cache client.CacheServer) *Seller {
	g.t.Helper()
	g.lastTerminalID++
	id := g.lastTerminalID
	terminal := station.Terminal{ID: id, Name: fmt.Sprintf("%s-%d", kind, id), Kind: kind, Station: Origin, Prefix: 1}
	g.Ledger.AddRecords(terminal.Record())
	seller := &Seller{Terminal: terminal, Journal: newJournal(g.Script), group: g, cache: cache}
	seller.openComponents()
	seller.CheckIn()
	g.Script.ClearCalls()
	return seller
}

// Start runs function on a new goroutine, and returns once every goroutine of the bubble has blocked or ended.
// The channel receives the result. It is buffered, so its length is 1 once function has returned.
func Start[T any](function func() T) <-chan T {
	result := make(chan T, 1)
	go func() { result <- function() }()
	synctest.Sleep(time.Microsecond) // longer than its calls of Ledger.ListClaims
	return result
}

// RequireErrorCode fails the test unless err has the code expected.
func RequireErrorCode(t *testing.T, expected station.ErrorCode, err error) {
	t.Helper()
	require.Equal(t, expected, station.GetErrorCode(err), "error: %v", err)
}

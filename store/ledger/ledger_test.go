package ledger

import (
	"bytes"
	"database/sql/driver"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
)

func TestFindOrders_SpecialCharactersRoundTrip(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		names := []string{
			`'); DROP TABLE tickets; -- \`, "?", "007", "张三 🚌", strings.Repeat("ﬃ", station.MaxNameLength),
		}
		for i, name := range names {
			sale := l.newSale(i + 1)
			sale.Tickets[0].Name = name
			sale.Seller = name
			require.NoError(t, l.applyEntries(sale))
		}
		for i, name := range names {
			query := station.OrderQuery{Name: station.NormalizeName(name), Seller: name, Carrier: testCarrier, Limit: 9}
			orders, err := l.FindOrders(t.Context(), query)
			require.NoError(t, err)
			require.Len(t, orders, 1, name)
			require.Equal(t, station.OrderID(i+1), orders[0].ID)
			require.Equal(t, name, orders[0].Tickets[0].Name)
		}
	})
}

func TestListRecords_MultipartBodyRoundTrips(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		status, err := l.GetStatus(t.Context(), testTerminal)
		require.NoError(t, err)
		body := bytes.Repeat([]byte{0, '\'', 0xff, 1, 2}, maxPartBytes/2)
		l.saveRecords(station.Record{Kind: station.RecordTimetable, Body: body})
		records, err := l.ListRecords(t.Context(), status.Revision)
		require.NoError(t, err)
		require.Len(t, records, 1)
		require.True(t, bytes.Equal(body, records[0].Body), "the bodies differ") // Equal would print megabytes.
	})
}

func TestWrapError_KeepsClassification(t *testing.T) {
	driverError := wrapError("list claims", driver.ErrBadConn)
	require.ErrorContains(t, driverError, "list claims: ")
	require.True(t, (&Ledger{}).IsConnectionError(driverError))

	require.NoError(t, wrapError("list claims", nil))
	userError := station.Errorf(station.CodeBusy, "busy")
	for _, expected := range []error{storage.ErrSeatTaken, storage.BatchError{}, userError} {
		require.Equal(t, expected, wrapError("list claims", expected))
	}
}

package ledger

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
)

func TestApply_PlainSaleWritesNoPriceRows(t *testing.T) {
	l := &testLedger{t: t}
	sale := l.newSale(1)
	sale.Tickets[0].TaxRate = 9 * station.RatePerPercent
	sale.Payments[0].Rounding = 2
	var actual []string
	for _, insert := range buildApply(storage.Fence{}, storage.NewAttempts(sale))[1:] {
		if table, isInsert := strings.CutPrefix(insert.prefix, "INSERT INTO "); isInsert {
			actual = append(actual, strings.Fields(table)[0])
		}
	}
	require.Equal(t, []string{"entries", "numbers", "seats", "orders", "tickets", "payments"}, actual)
}

func TestApply_ExtraEndsOnce(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		extra := station.Extra{Line: 1, ID: "luggage", Count: 1, Amount: 10_00, TicketPosition: 1}
		sale := l.newSale(1)
		sale.Extras = []station.Extra{extra}
		sale.Order.Total += extra.Amount
		sale.Payments[0].Amount += extra.Amount
		newRefund := func() *station.Entry {
			refund := l.newEntry(station.KindRefund)
			refund.OrderID = sale.OrderID
			refund.EndExtra(extra, station.TicketRefunded)
			refund.Payments = []station.Payment{{Method: station.MethodCash, Amount: -extra.Amount}}
			return refund
		}
		require.ErrorIs(t, l.applyEntries(newRefund()), storage.ErrVersionMismatch, "before its sale")
		require.NoError(t, l.applyEntries(sale))
		require.NoError(t, l.applyEntries(newRefund()))
		require.ErrorIs(t, l.applyEntries(newRefund()), storage.ErrVersionMismatch, "a second time")

		countFindings := func(check station.AuditCheck) int {
			findings, err := l.ListAuditFindings(t.Context(), check, int64(sale.Day), int64(sale.Day), 10)
			require.NoError(t, err)
			return len(findings)
		}
		require.Zero(t, countFindings(station.CheckEntryUnbalanced)+countFindings(station.CheckOrderUnbalanced))
		require.NoError(t, l.commit(t.Context(), newStatement("UPDATE extras SET amount = amount + 1")))
		require.Equal(t, 2, countFindings(station.CheckEntryUnbalanced))
		require.Equal(t, 1, countFindings(station.CheckOrderUnbalanced))
	})
}

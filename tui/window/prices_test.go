package window_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/storage"
)

func openPricesFixture(t *testing.T) *fixture {
	f := newFixture(t, wickettest.BackendSQLite, "legal_name", "East Station Ltd", "tax_number", "91-555")
	f.cluster.DefinePrices()
	require.NoError(t, f.node.App.Client.RefreshCatalog(t.Context()))
	return f.openWindow(i18n.English)
}

// requirePrinted waits for the printout at index, and requires each of expectedLines in it, however it is spaced.
func (f *fixture) requirePrinted(index int, expectedLines ...string) {
	f.t.Helper()
	printout := f.fakePrinter.WaitForPrintouts(index + 1)[index]
	actual := strings.Join(strings.Fields(printout.Text), " ")
	for _, expected := range expectedLines {
		require.Contains(f.t, actual, expected)
	}
}

func TestSale_FareTypeAndExtraByLetter(t *testing.T) {
	f := openPricesFixture(t)
	f.Press("hz", "enter", rowLater, "enter").WaitForText("s:student 0", "l:luggage 0", "Total 69.01")
	f.Press("s", "l").WaitForText("full 0", "s:student 1", "Total 62.04")
	f.Press("enter").WaitForText("held", "Cash 62.00")
	f.Press("100", "enter").WaitForText("✓ 00000001", "luggage ×1, station_fee ×1", "Change 38.00")
	f.requirePrinted(0, "Fare (student)", "luggage 10.03", "Total 62.04", "Includes 9% tax 5.12", "Tax number 91-555")

	f.Press("f3").WaitForText("held").Press("enter").WaitForText("✓ 00000002", "Total 62.04")
	f.Press("f12").WaitForText("The receipt")
	f.requirePrinted(2, "RECEIPT", "East Station Ltd", "Total 62.04", "Rounding -0.04 Cash 62.00")

	f.Press("f8").WaitForText("▸ ✓ 00000002", "luggage ×1 10.03 issued")
	f.Press("f4").WaitForText("luggage ×1, station_fee ×1 11.04", "Fee 5.10", "Pay back (cash) 56.90")
	f.Press("enter").WaitForText("00000002 refunded")
	f.requirePrinted(3, "REFUND SLIP", "Fee 10% -5.10", "Reason returned early", "Paid back 56.94", "Signature __")
}

func TestSale_SplitPaymentWithChangeAndReference(t *testing.T) {
	f := openPricesFixture(t)
	f.advanceToPayment(rowLater).Press("tab", "tab", "enter").WaitForText("✓ 00000001", "Wallet 69.01")
	require.NotContains(t, f.Screen(), "Cash")

	f.advanceToPayment(rowLater).Press("tab", "tab", "tab", "20", "down", "100")
	f.WaitForText("Alipay 49.01", "Change 80.00").Press("enter").WaitForText("number of the transaction")
	f.Scan("2027030122001400000001").WaitForText("Reference 2027030122001400000001").Press("enter").WaitForText("held")
	require.Len(t, f.cluster.ListTickets(), 1, "the scanner's Enter sells nothing")
	f.Press("enter").WaitForText("✓ 00000002", "Alipay 49.01", "Cash 100.00", "Change 80.00")
	require.Equal(t, []station.Payment{
		{Method: station.MethodCash, Amount: 20_00},
		{Method: "alipay", Amount: 49_01, Reference: "2027030122001400000001"},
	}, f.findLastEntry(storage.JournalFilter{IssuesTickets: true}).Payments)

	f.Press("f8").WaitForText("▸ ✓ 00000002").Press("f2")
	f.WaitForText("Pay back (cash) 20.00", "Pay back (alipay) 49.01").Press("enter").WaitForText("00000002 void")
	f.requirePrinted(2, "VOID SLIP", "Reason sold by mistake", "Cash 20.00 Alipay 49.01")
}

func TestSale_ExtrasAlone(t *testing.T) {
	f := openPricesFixture(t)
	f.Press("ctrl+e").WaitForText("Extras without a ticket").Press("l", "enter").WaitForText("choose the departure")
	f.Press("esc").WaitForTextGone("Extras without").Press("hz", "enter", "ctrl+e").WaitForText("Extras for")
	f.Press("2", "i", "enter").WaitForText("Cash 23.10")
	f.Press("enter").WaitForText("luggage ×2, insurance ×1", "Total 23.06")
	f.requirePrinted(0, "RECEIPT", "luggage x2 20.06", "Includes 6% tax 0.17")
	require.Empty(t, f.cluster.ListTickets())

	f.Press("f8").WaitForText("▸ luggage ×2 20.06 issued").Press("f4").WaitForText("Pay back (cash) 20.10")
	f.Press("enter").WaitForText("luggage ×2 20.06 refunded")
}

func TestExchange_DifferenceByAnotherMethod(t *testing.T) {
	f := openPricesFixture(t)
	f.sell(rowLater, "00000001")
	f.Press("f8").WaitForText("▸ ✓ 00000001").Press("f6").WaitForText("for another departure")
	f.Press("2", "enter").WaitForText("becomes", "Take (cash) 37.00")
	f.Press("tab").WaitForText("Take (card)").Press("tab").WaitForText("Take (wallet)")
	f.Press("tab").WaitForText("Take (alipay) 37.00").Press("enter").WaitForText("number of the transaction")
	f.Press("T9", "enter").WaitForText("Reference T9").Press("enter").WaitForText("00000002 issued")
	expected := []station.Payment{{Method: "alipay", Amount: 37_00, Reference: "T9"}}
	require.Equal(t, expected, f.findLastEntry(storage.JournalFilter{IssuesTickets: true}).Payments)
	f.requirePrinted(1, "station_fee 1.01")
}

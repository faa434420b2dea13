package window_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/station/storage"
	"wicket/station/ticketing"
)

func TestCloseShift_BlindCount(t *testing.T) {
	f := openFixture(t)
	fares := []station.FareOverride{{From: "EAST", To: "SUZHOU", Fare: 50_00}, {From: "EAST", To: "PORT", Fare: 25_00}}
	for _, fare := range fares {
		require.NoError(
			t,
			f.cluster.AdminApp.Admin.UpdateCatalog(
				t.Context(),
				station.Actor{},
				func(_ *catalog.Catalog, tx *admin.Tx) error {
					tx.Put(station.NewRecord(station.RecordFare, fare.RecordID(), fare))
					return nil
				},
			),
		)
	}
	require.NoError(t, f.node.App.Client.RefreshCatalog(t.Context()))
	f.node.MustSell(f.cluster.FindRide("EAST", "PORT", 30*time.Minute), 1) // outside the shift; 20.00 comes back

	f.advanceToPayment(rowSoon).Press("100", "enter").WaitForText("Change 32.00")
	f.Press("sz", "enter", "enter", "enter", "tab", "enter").WaitForText("✓ 00000003")
	f.Press("f4", "1", "enter").WaitForText("Pay back (cash) 20.00")
	f.Press("enter").WaitForText("✓ 00000001 refunded")
	f.Press("esc")
	f.Press("f10").WaitForText("Float").Press("enter", "243", "enter").WaitForText("243.00 counted?")
	require.NotContains(t, f.Screen(), "248", "the count must be blind")
	f.Press("enter").WaitForText("Cash expected 248.00", "Net by card 50.00", "Cash counted 243.00", "Short 5.00")
}

func TestCloseShift_CashDropAndOtherClerk(t *testing.T) {
	f := openFixture(t)
	f.Press("f10", "f2", "150", "enter").WaitForText("Record 150.00").Press("enter").WaitForText("150.00 is recorded")
	f.Press("f9").WaitForText("Locked")
	f.Press("up", "ctrl+u", "08", "enter", pin, "enter").WaitForText("must be closed before you can open yours")
	f.Press("enter", "50", "enter").WaitForText("counted?").Press("enter").WaitForText("Supervisor's approval")
	f.Press("01", "enter", pin, "enter").WaitForText("Cash drops 150.00", "Balanced")
	f.Press("enter").WaitForText("Open a shift")
}

func TestShift_SellsVoidsBoardsAndClosesOffline(t *testing.T) {
	f := newFixture(t, wickettest.BackendMySQL).openWindow(i18n.English)
	elsewhere := f.cluster.AddNode("K1", station.TerminalKiosk).
		MustSell(f.cluster.FindRide("EAST", "PORT", 30*time.Minute), 1)
	code := f.node.Catalog().EncodeTicketCode(elsewhere.Tickets[0])
	f.node.WaitForSeats(f.cluster.FindRide("EAST", "HANGZHOU", 12*time.Minute), 4)
	f.node.DisconnectLedger()

	f.advanceToPayment(rowSoon).Press("enter", "f3", "enter", "f3", "enter", "f3", "enter").WaitForText("4 unsynced")
	f.Press("f8", "f2").WaitForText("without a fee")
	f.Press("enter").WaitForText("void. Pay back (cash) 68.00")
	f.Press("esc")
	forged := code[:8] + "2" + code[9:]
	f.Press("f7", forged, "enter").WaitForText("✗ STOP", "not a ticket of this group")
	f.Press(code, "enter").WaitForText("✓ GO", "good signature")
	f.Press(code, "enter").WaitForText("was used to board")
	f.Press("esc")
	f.Press("f10", "enter", "404", "enter").WaitForText("counted?")
	f.Press("enter").WaitForText("Cash expected 404.00", "5 unsynced")
	f.node.Reconnect()
	f.requireTicketStates(station.TicketBoarded, issued, issued, issued, station.TicketVoid)
}

func TestRefund_OnlyOneOfTwoWindows(t *testing.T) {
	f := openFixture(t)
	f.sell(rowLater, "00000001")
	f.Press("f4", "1", "enter", "enter").WaitForText("Fee 6.80", "Pay back (cash) 61.20")
	f.requireTicketStates(issued) // the fee had not been seen when Enter was pressed
	_, err := f.node.Refund(
		t.Context(),
		ticketing.RefundRequest{Key: station.NewIdempotencyKey(), Tickets: []station.TicketNumber{1}},
	)
	require.NoError(t, err)
	f.Press("enter", "enter").WaitForText("Ticket 00000001 was refunded at 2027-03-01 08:1")
	f.fakePrinter.WaitForPrintouts(1)
	require.Equal(t, 1, f.fakePrinter.DrawerOpenCount(), "only the sale may open the drawer")
}

func TestVoidAndRefund_LateNeedsApproval(t *testing.T) {
	f := openFixture(t)
	f.sell(rowSoon, "00000001")
	f.sell(rowSoon, "00000002")
	f.cluster.AdvanceClock(3 * time.Hour)
	f.Press("f8", "f2").WaitForText("without a fee")
	f.Press("enter").WaitForText("Supervisor's approval", "only in its own shift")
	f.Press("01", "enter", pin, "enter").WaitForText("✓ 00000002 void").Press("esc")
	f.Press("f4", "1", "enter").WaitForText("Supervisor's approval")
	f.Press("01", "enter", pin, "enter").WaitForText("Fee 34.00")
	f.Press("enter").WaitForText("✓ 00000001 refunded")
	f.requireTicketStates(station.TicketRefunded, station.TicketVoid)
}

func TestExchange_TakesDifference(t *testing.T) {
	f := openFixture(t)
	f.sell(rowLater, "00000001")
	f.Press("f8", "f6").WaitForText("▸ 16 11:25").Press("up", "enter").WaitForText("Take (cash) 37.00")
	f.Press("enter").WaitForText("✓ 00000001 exchanged. 00000002 issued.", "▸ 00000002")
	f.requireTicketStates(station.TicketExchanged, issued)
	printout := f.fakePrinter.WaitForPrintouts(2)[1].Text
	require.Contains(t, printout, "00000002")
	require.Contains(t, printout, "11:20")
}

func TestFind_HandsOverOnlineOrder(t *testing.T) {
	f := openFixture(t)
	sale := wickettest.NewSaleRequest(f.cluster.FindRide("EAST", "PORT", time.Hour), 2)
	sale.Pickup = true
	sale.Buyer = station.Buyer{Name: "Passenger A", Phone: "13800005678"}
	order, err := f.node.Sell(t.Context(), sale)
	require.NoError(t, err)
	searchTexts := []string{"2", order.ID.String(), "passenger a", "138-0000-5678", string(order.Pickup.Code)}
	for _, searchText := range searchTexts {
		f.Press("f5", searchText, "enter").WaitForText(order.ID.String(), "F3 hand over")
		f.Press("esc").WaitForText("› To")
	}
	f.Press("f5", "1389", "backspace", "00005678", "enter").WaitForText(order.ID.String()).Press("esc")
	f.Press("f5", "nobody", "enter").WaitForText("Nothing matches")
	f.Press("00000002", "enter").WaitForText("▸ 00000002")
	f.Press("esc")
	f.Press("f5", "nobody", "enter").WaitForText("Nothing matches")
	f.Press(f.node.Catalog().EncodeTicketCode(order.Tickets[1]), "enter").WaitForText("▸ 00000002")
	f.Press("f3", "1111", "enter").WaitForText("No order has that code and phone")
	f.Press("5678", "enter").WaitForText("Handed over 00000001-00000002", "Collected").WaitForTextGone("F3 hand over")
	require.NotContains(t, f.fakePrinter.WaitForPrintouts(2)[0].Text, "COPY")

	sale.Key = station.NewIdempotencyKey()
	_, err = f.node.Sell(t.Context(), sale)
	require.NoError(t, err)
	f.Press("esc", "f5", "Passenger A", "enter").WaitForText("▸ 00000003 +1", "00000001 +1", "collected")
	f.Press("down", "enter").WaitForText(order.ID.String())
}

func TestGate_RejectsOtherBus(t *testing.T) {
	f := openFixture(t)
	f.sell(rowSoon, "00000001")
	f.Press("f7", "down", "1", "enter").WaitForText("is for another bus", "0 boarded")
	f.Press("up", "1", "enter").WaitForText("✓ GO", "Seat 1", "1 boarded")
}

// crashAfterCommit leaves a sale in the ledger that no screen has shown.
func (f *fixture) crashAfterCommit() {
	sale := wickettest.NewSaleRequest(f.cluster.FindRide("EAST", "HANGZHOU", 12*time.Minute), 1)
	sale.Operator = "07"
	_, err := f.node.Sell(f.t.Context(), sale)
	require.NoError(f.t, err)
	entry := f.findLastEntry(storage.JournalFilter{IssuesTickets: true})
	writes := []storage.JournalWrite{{Entry: entry, State: storage.StatePending}}
	require.NoError(f.t, f.node.App.Client.Journal.Write(f.t.Context(), writes))
	f.node.Restart()
}

func TestUnacknowledged_ReprintOrVoid(t *testing.T) {
	f := newFixture(t, wickettest.BackendSQLite)
	f.crashAfterCommit()
	f.crashAfterCommit()
	f.openWindow(i18n.English).WaitForText("Please check", "00000001 issued", "Take (cash) 68.00")
	f.Press("f8").WaitForText("00000002 issued")
	f.Press("f2").WaitForText("without a fee")
	f.Press("enter").WaitForText("› To", "00000002 void", "last 00000002")
	f.requireTicketStates(issued, station.TicketVoid)
	unacknowledged, err := f.node.ListUnacknowledged(t.Context())
	require.NoError(t, err)
	require.Empty(t, unacknowledged)
	require.Contains(t, f.fakePrinter.WaitForPrintouts(1)[0].Text, "COPY")
}

func TestRefund_InDoubtIsPaidOnce(t *testing.T) {
	f := newFixture(t, wickettest.BackendMySQL).openWindow(i18n.English)
	f.sell(rowLater, "00000001")
	f.Press("f4", "1", "enter").WaitForText("Pay back")
	f.node.MySQLProxy.DropResponses()
	f.Press("enter").WaitForText("✗", "ledger")
	f.node.MySQLProxy.Disconnect()
	f.node.Reconnect()
	f.Press("enter").WaitForText("✓ 00000001 refunded. Pay back (cash) 61.20")
	f.requireTicketStates(station.TicketRefunded)
}

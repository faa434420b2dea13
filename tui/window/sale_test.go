package window_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/storage"
)

const issued = station.TicketIssued

func TestSell_TypedAheadSalesAllCommit(t *testing.T) {
	f := openFixture(t)
	f.Press(
		slices.Concat(
			[]string{"hz", "enter", "enter", "enter", "enter"},
			slices.Repeat([]string{"f3", "enter"}, 19),
		)...)
	f.WaitForText("✓ 00000020")
	for _, ticket := range f.requireTicketStates(slices.Repeat([]station.TicketState{issued}, 20)...) {
		require.Equal(t, "T422", ticket.Trip, "ticket %s must be for the next bus on sale", ticket.Number)
	}
}

func TestSell_KeypadOnly(t *testing.T) {
	f := openFixture(t)
	f.Press("down", "+", rowSoon, "+", "-", "+", "2", "*", "1", "*", "1", "+")
	f.WaitForText("Total 170.00", "Seats 1 2 3")
	f.Press("100", "+").WaitForText("100.00 is 70.00 short")
	f.Press("backspace", "backspace", "backspace", "200", "+").WaitForText("✓ 00000001-00000004", "Change 30.00")
	f.Press("hz").WaitForText("Leaves", "Change 30.00")
	require.Len(t, f.fakePrinter.WaitForPrintouts(4), 4)
	require.Equal(t, 1, f.fakePrinter.DrawerOpenCount())
}

func TestDestination_MostSoldMatchFirst(t *testing.T) {
	f := openFixture(t)
	f.Press("s").WaitForText("s Shaoxing").Press("down", "enter", "enter", "enter", "enter").WaitForText("✓ 00000001")
	f.Press("s").WaitForText("s Suzhou")
}

func TestSell_ChosenSeatsNextDaySplitPayment(t *testing.T) {
	f := openFixture(t)
	f.Press("hz", "pgdown", "enter", "f2").WaitForText("seats free")
	f.Press("17", "space", "18", "enter").WaitForText("full 2", "Seats 17 18", "Tue 2 Mar")
	f.Press("enter", "tab", "10").WaitForText("Card 200.00").Press("enter").WaitForText("✓ 00000001-00000002")
	f.Press("f3", "f2", "18", "enter").WaitForText("Seat 18 is not free")
	tickets := f.requireTicketStates(issued, issued)
	require.EqualValues(t, 17, tickets[0].Seat)
	require.EqualValues(t, 18, tickets[1].Seat)
	require.EqualValues(t, 20270302, tickets[0].Departure.Date())
}

func TestDepartureList_SkipsFullBus(t *testing.T) {
	f := openFixture(t, "order_tickets", "40")
	f.Press("hz").WaitForText("▸ 2 08:20")
	f.node.MustSell(f.cluster.FindRide("EAST", "HANGZHOU", 6*time.Minute), 33)
	f.WaitForText("sold out", "▸ 3 08:25")
	f.Press("enter", "2", "enter", "enter").WaitForText("T422 is sold out")
}

func TestSell_LateSaleNeedsApproval(t *testing.T) {
	f := openFixture(t)
	f.Press("hz", "enter", rowDeparted, "enter").WaitForText("Supervisor's approval")
	f.Press("08", "enter", pin, "enter").WaitForText("08 is not a supervisor")
	f.Press("up", "ctrl+u", "01", "enter", pin, "enter", "enter", "enter").WaitForText("✓ 00000001")
	sale := f.findLastEntry(storage.JournalFilter{IssuesTickets: true})
	require.Equal(t, "01", sale.Approver)
	require.Equal(t, "07", sale.Operator)
	f.Press("hz", "enter", rowDeparted, "enter").WaitForText("Supervisor's approval")
}

func TestScan_IsNeverCash(t *testing.T) {
	f := openFixture(t)
	f.sell(rowSoon, "00000001")
	code := f.fakePrinter.WaitForPrintouts(1)[0].QR
	f.advanceToPayment(rowSoon).WaitForText("Total 68.00")
	f.Press("00001234", "enter").WaitForText("There is no ticket 00001234", "› Cash 68.00")
	f.Press("0000", "end", "1234", "enter").WaitForText("looks like a ticket's number").Press("end", "ctrl+u")
	f.Press("100", code, "enter").WaitForText("▸ 00000001").Press("f4").WaitForText("Pay back")
	f.Press("AB+CD", "enter", "f1").WaitForText("Keys").Press("esc").WaitForText("Pay back")
	f.Press("00000001", "enter").WaitForTextGone("Pay back").WaitForText("▸ 00000001")
	f.Press("esc").WaitForText("› Cash 100", "Change 32.00")
	f.requireTicketStates(issued)
}

func TestSell_RealNamesInChinese(t *testing.T) {
	f := newFixture(t, wickettest.BackendSQLite, "real_name_routes", "*").openWindow(i18n.Chinese)
	f.Press("hz", "enter", "enter", "enter").WaitForText("证件号").Press("旅客甲").WaitForText("旅客甲")
	f.WaitUntil("the cursor after the name", func(screen string) bool {
		x, y := f.CursorPosition()
		before, _, found := strings.Cut(strings.Split(screen+strings.Repeat("\n", 24), "\n")[y], "旅客甲")
		return found && x == ansi.StringWidth(before)+6
	})
	for row := range strings.SplitSeq(f.Screen(), "\n") {
		if strings.Contains(row, "│") {
			require.Equal(t, 76, ansi.StringWidth(row), "the border is misaligned: %q", row)
		}
	}
	f.Press("enter", "enter").WaitForText("实名制线路")
	f.Press("３３０１０２１９９００１０１１２３４", "enter", "enter").WaitForText("✓ 00000001", "旅客甲 ****1234")
	f.Press("f5", "００００００01", "enter").WaitForText("▸ 00000001")
	printout := f.fakePrinter.WaitForPrintouts(1)[0].Text
	require.Contains(t, printout, "旅客甲")
	require.NotContains(t, printout, "330102")
}

func TestSell_PastedControlCharactersAreRemoved(t *testing.T) {
	f := openFixture(t)
	f.advanceToPayment(rowSoon)
	f.Press("f6", "\x1b[200~A\u202eB\x07\x1d\x1b[201~", "enter", "enter", "enter").WaitForText("✓ 00000001")
	require.Equal(t, "A B", f.requireTicketStates(issued)[0].Name)
	require.Contains(t, f.fakePrinter.WaitForPrintouts(1)[0].Text, "\nA B\n")
}

func TestPrint_LoggedReprint(t *testing.T) {
	f := openFixture(t)
	f.sell(rowSoon, "00000001")
	f.Press("f8").WaitForText("▸ 00000001").Press("f8").WaitForText("is logged")

	printouts := f.fakePrinter.WaitForPrintouts(2)
	require.Len(t, printouts, 2)
	require.Contains(t, printouts[1].Text, "COPY")
	require.Contains(t, printouts[1].Text, "00000001")
	require.Equal(t, 1, f.fakePrinter.DrawerOpenCount())
	f.requireTicketStates(issued)
	logged := f.findLastEntry(storage.JournalFilter{})
	require.Equal(t, "00000001", logged.AuditEvent.Subject)
	require.Equal(t, "07", logged.Operator)
}

func TestPrint_UnreachablePrinterDoesNotBlock(t *testing.T) {
	f := openFixture(t)
	f.fakePrinter.RefuseConnections()
	f.sell(rowSoon, "00000001")
	f.Press("f3", "enter").WaitForText("not printed: 00000001-00000002", "cannot be reached")
	f.Press("esc").WaitForTextGone("not printed")
}

func TestSell_NextSaleHasNoSeatChosen(t *testing.T) {
	f := openFixture(t)
	f.sell(rowSoon, "00000001")
	f.Press("hz", "enter", rowLater, "f2").WaitForText("45 of 45 seats free", "▸1 5")
}

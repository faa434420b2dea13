package window_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/sample"
)

func TestSell_Return(t *testing.T) {
	f := openFixture(t)
	f.Press("hz", "enter", rowSoon, "enter", "2", "f3").WaitForText("after arriving on Mon 1 Mar 10:40", "▸ 1 10:55")
	f.Press("pgdown", "enter").WaitForText("Return Tue 2 Mar 00:")
	f.Press("f3").WaitForText("Total 136.00").Press("f3", "enter", "enter").WaitForText("held", "10:55 K143 1 2")
	f.Press("enter").WaitForText("✓ 00000001-00000004", "Total 272.00")
	f.Press("f3", "enter").WaitForText("✓ 00000005-00000008")
	f.Press("f8").WaitForText("00000005 K132 3", "00000008 K143 4")
	tickets := f.cluster.ListTickets()
	require.EqualValues(t, "EAST", tickets[3].To)
	require.Equal(t, tickets[0].Order, tickets[3].Order)
}

func TestSell_Connection(t *testing.T) {
	f := newFixtureWithOptions(t, wickettest.Options{Timetable: sample.NewConnectingTimetable(4, 45_00)})
	f.openWindow(i18n.English)
	f.Press("c").WaitForText("No bus goes direct", "▸ 1 09:00 11:10 L10 M11 B 1:10 4 90.00")
	f.node.MustSell(f.cluster.FindRide("B", "C", 2*time.Hour), 3)

	f.Press("enter", "1", "enter", "2", "enter").WaitForText("M11 has fewer than 2 seats left")
	f.Press("backspace", "1", "enter").WaitForText("Seats 1 held", "Then Mon 1 Mar 10:40 M11 4")
	f.Press("enter").WaitForText("✓ 00000004-00000005", "Total 90.00")
}

func TestReserve_FindThenPayOrRelease(t *testing.T) {
	f := openFixture(t)
	f.advanceToPayment(
		rowSoon,
	).Press(
		"f4",
	).WaitForText(
		"Reservations for K132 closed",
	).Press(
		"esc",
	).WaitForTextGone(
		"held",
	)
	f.Press("f9", pin, "enter").WaitForText("name, code or pinyin")
	for _, seat := range []string{"1", "2"} {
		f.advanceToPayment(rowLater).Press("f4").WaitForText("until Mon 1 Mar 10:55")
		f.Press(
			"Buyer",
			"enter",
			"1000123"+seat,
			"enter",
		).WaitForText(
			"has seats "+seat,
			"Pay 68.00 by Mon 1 Mar 10:55",
		)
	}
	f.requireTicketStates()

	f.Press("f5", "buyer", "enter").WaitForText("Buyer 10001231 68.00 reserved", "Buyer 10001232 68.00 reserved")
	f.Press("esc").WaitForText("name, code or pinyin")
	f.Press("f5", "10001232", "enter").WaitForText("Seats 2", "Expires Mon 1 Mar 10:55")
	f.Press("100", "enter").WaitForText("✓ 00000001", "Change 32.00")
	require.EqualValues(t, 2, f.requireTicketStates(issued)[0].Seat)
	require.Len(t, f.fakePrinter.WaitForPrintouts(1), 1)

	f.Press("f5", "10001231", "enter").WaitForText("Seats 1").Press("f2").WaitForText("back on sale?")
	f.Press("enter").WaitForText("is released")
	f.advanceToPayment(rowLater).WaitForText("Seats 1 held")
}

func TestSell_PartyFillsBus(t *testing.T) {
	f := openFixture(t)
	f.Press("hz", "enter", rowSoon, "enter", "45", "enter", "enter").WaitForText("✓ 00000001-00000045", "Total 3060.00")
}

func TestSell_StudentReturnWithLuggageKeyCount(t *testing.T) {
	const maxKeyCount = 14
	f := openPricesFixture(t)
	// Neither bus is the preselected one, and the return is on the next day.
	keys := []string{"h", "z", "enter", rowSoon, "enter", "s", "l", "f3", "pgdown", "9", "enter", "enter", "enter"}
	require.LessOrEqual(t, len(keys), maxKeyCount)

	f.Press(keys...).WaitForText("✓ 00000001-00000002", "luggage")

	tickets := f.requireTicketStates(issued, issued)
	require.Equal(t, []station.FareType{"student", "student"}, station.ListFareTypes(tickets))
	require.Equal(t, tickets[0].From, tickets[1].To)
	require.EqualValues(t, 20270302, tickets[1].Departure.Date())
}

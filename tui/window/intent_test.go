package window_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/rig"
	"wicket/station"
	"wicket/station/lang"
)

func TestFind_SelectsMatchingPassenger(t *testing.T) {
	d := openDesk(t)
	d.Press("hz", "enter", later, "enter", "2", "enter").See("held")
	d.Press("f6", "First", "enter", "enter", "Second", "enter", "enter", "enter").See("✓ 00000001")
	d.Press("f5", "Second", "enter").See("▸ 00000002")
	d.Press("f4").See("Fee", "00000002 Second")
}

func TestDestination_HyphenAfterLetterIsText(t *testing.T) {
	d := openDesk(t)
	d.Press("saint-e").See("saint-e")
	d.Press("esc").Lose("saint-e").Press("987").See("987").Press("-").Lose("987")
}

func TestCounts_IgnoreNonDigits(t *testing.T) {
	d := openDesk(t)
	d.Press("hz", "enter", soon, "enter", "x", "enter").See("held").Press("enter").See("✓ 00000001")
	d.wantTickets(issued)
}

func TestFind_SelectsTicketByNumberOrScan(t *testing.T) {
	d := openDesk(t)
	d.Press("hz", "enter", later, "enter", "2", "enter").See("held")
	d.Press("f6", "First", "enter", "enter", "Second", "enter", "enter", "enter").See("✓ 00000001")
	pass := d.paper.Slips(2)[1].QR
	for _, openTicket := range []func(){
		func() { d.Press("f5", "2", "enter") },
		func() { d.Press("f5", "00000002", "enter") },
		func() { d.Press("f5").Scan(pass + "\t") },
		func() { d.Scan(pass + "\r") },
	} {
		openTicket()
		d.See("▸ 00000002").Press("f4").See("Fee", "00000002 Second")
		d.Press("esc", "esc").See("› To")
	}
	d.Press("f4").Scan(pass).See("Fee", "00000002 Second").Press("enter").See("✓ 00000002 refunded")
	d.wantTickets(issued, station.Refunded)
}

func TestOrigin_HyphenAfterLetterIsText(t *testing.T) {
	d := openDesk(t)
	d.Press("f6", "saint-e").See("› From saint-e")
	d.Press("ctrl+u", "-").See("› To")
}

func TestSeatMap_KeepsTypedCount(t *testing.T) {
	d := openDesk(t)
	d.Press("hz", "enter", soon, "enter", "3", "f2", "17", "enter").See("Choose 3 seats")
	d.Press(" 18 19 20", "enter").See("17 18 19 20", "Choose 3 seats")
	d.Press("backspace", "backspace", "enter").See("full 3", "Seats 17 18 19 held")
	d.Press("enter").See("✓ 00000001-00000003")
}

func TestCounts_HalfFareReplacesDefaultFullFare(t *testing.T) {
	d := openDesk(t)
	d.Press("hz", "enter", soon, "enter", "tab", "1").See("full 0 half 1", "Total 34.00")
	d.Press("backspace").See("full 1 half 0")
	d.Press("1", "enter", "enter").See("✓ 00000001")
	require.Equal(t, station.HalfFare, d.wantTickets(issued)[0].FareType)
	d.Press("hz", "enter", soon, "enter", "1", "tab", "1").See("full 1 half 1").Press("esc", "esc", "esc")
	d.Press("hz", "enter", soon, "enter", "tab", "tab", "1").See("full 1 half 0 free 1")
}

func TestHold_AnnouncesDroppedSeatChoice(t *testing.T) {
	d := openDesk(t)
	d.Press("hz", "enter", soon, "f2", "17", "enter", "2", "enter").See("The seats changed from 17 to 1 2")
}

func TestSell_AnnouncesSeatsChangedByOutage(t *testing.T) {
	d := newDesk(t, rig.MySQL).show(lang.English)
	d.till.AwaitSeats(d.group.Ride("EAST", "HANGZHOU", 12*time.Minute), 2)
	d.Press("hz", "enter", soon, "enter", "2", "enter").See("Seats 1 2 held")
	d.till.GoOffline()
	d.Press("enter").See("Sold ✓", "The seats changed from 1 2 to")
	d.till.Reconnect()
	tickets := d.wantTickets(issued, issued)
	d.Press("h").See("from 1 2 to " + tickets[0].Seat.String() + " " + tickets[1].Seat.String() + ".")
}

func TestCash_AcceptsSeparators(t *testing.T) {
	d := newDeskWithOptions(t, rig.Options{Currency: "EUR"}).show(lang.English)
	d.toPayment(soon).Press("20,00", "enter").See("20.00 is 48.00 short")
	d.Press("ctrl+u", "1 000,50", "enter").See("✓ 00000001", "Change 932.50")
	d.Press("f10", "f2", "20,00", "enter").See("Record 20.00")
}

func TestCash_AcceptsThousandsPoint(t *testing.T) {
	d := newDeskWithOptions(t, rig.Options{Currency: "VND"}).show(lang.English)
	d.toPayment(soon).Press("500.000", "enter").See("✓ 00000001", "Change 493200")
}

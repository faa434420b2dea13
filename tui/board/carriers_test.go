package board_test

import (
	"testing"
	"time"

	"wicket/cmd/wickettest"
	"wicket/station"
)

func TestCarriers_TermsCheckOutAndStatement(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.Options{})
	cluster.AddNode("K1", station.TerminalKiosk).MustSell(cluster.FindRide("A", "C", 0), 2)
	terminal := startBoard(t, cluster, boardOptions{})

	terminal.Press("5", "left").WaitForText("Blue Coach 8% 0.00")
	terminal.Press("enter").WaitForText("8% group")
	terminal.Press("enter", "7.5", "enter").WaitForText("7.5% this carrier")

	terminal.Press("2").WaitForText("▸ 08:30 L18 A C Blue Coach 1")
	terminal.Press("r", "B-12", "enter", "Driver 5", "enter").WaitForText("B-12 Driver 5 reported 08:1")
	terminal.Press("o").WaitForText("boarding 08:1")
	cluster.AdvanceClock(10 * time.Minute)
	terminal.Press("k").WaitForText("Passengers affected: 2. Not boarded yet: 2.")
	terminal.Press("y").WaitForText("departed 08:2", "has no printer")

	terminal.Press("5", "left").WaitForText("No statement was issued yet")
	terminal.Press("n", "blue coach", "enter", "2027-03-01", "enter", "enter").WaitForText("Payable: 166.50")
	terminal.Press("y").WaitForText("Statement 000001 is issued", "L18")
	terminal.Press("esc").WaitForText("166.50 unpaid")
	terminal.Press("p", "TX-1", "enter").WaitForText("Mark statement 000001")
	terminal.Press("y").WaitForText("166.50 paid")
}

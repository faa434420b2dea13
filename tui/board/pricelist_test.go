package board_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
)

func TestSetup_PriceList(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.Options{})
	terminal := startBoard(t, cluster, boardOptions{})
	terminal.Press("8", "right", "d", "enter", "enter", "+20%", "enter", "enter", "2027-03-01", "enter")
	terminal.WaitForText("Done.", "120", "2027-03-01..2027-03-01")
	require.Equal(t, station.Money(54_00), cluster.FindRide("A", "B", time.Hour).Fare)

	terminal.Press("right", "right", "right", "right").WaitForText("wallet")
	terminal.Press("a", "alipay", "enter", "enter", "enter", "y", "enter").WaitForText("Done.", "alipay yes")
	terminal.Press("left").WaitForText("There are none yet")
	terminal.Press("a", "fee", "enter", "enter", "enter", "2", "enter", "maybe", "enter", "enter", "y", "enter")
	terminal.Press("enter", "enter").WaitForText("neither yes nor no")
	terminal.Press("up", "up", "up", "up", "ctrl+u", "n", "enter", "enter", "enter", "enter", "enter")
	terminal.WaitForText("Done.", "fee 2.00 no station yes")
	terminal.Press("left").WaitForText("half 50 yes")
	terminal.Press("a", "student", "enter", "enter", "enter", "75", "enter", "enter", "enter", "4", "enter")
	terminal.WaitForText("Done.", "student 75 yes 4")
	terminal.Press("down", "x").WaitForText("Stop offering").Press("y").WaitForTextGone("half")
}

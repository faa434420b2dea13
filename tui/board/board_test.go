package board_test

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/ticketing"
)

// skipIfShort skips a test that waits for several polls, and so takes seconds.
func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("waits for several polls of the board")
	}
}

func TestSignIn_RequiresEnabledSupervisor(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	cluster := newCluster(t, wickettest.Options{})
	addOperator(t, cluster, "07", station.RoleClerk)
	addOperator(t, cluster, "02", station.RoleSupervisor)
	terminal := startBoard(t, cluster, boardOptions{}).WaitForText("Takings")

	terminal.Press("ctrl+l").WaitForText("Supervisor's sign-in").WaitForTextGone("Takings")
	terminal.Press("esc", "07", "enter", "1234", "enter").WaitForText("07 is not a supervisor")
	terminal.Press("up", "backspace", "2", "enter", "1234", "enter").WaitForText("Takings")

	disable := func(operator *station.Operator) error {
		operator.Disabled = true
		return nil
	}
	require.NoError(t, cluster.AdminApp.Admin.UpdateOperator(t.Context(), station.Actor{}, "02", disable))
	terminal.WaitForText("Supervisor's sign-in")
}

func TestSales_TotalsUpdateAndOpenTheirTickets(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	cluster := newCluster(t, wickettest.Options{})
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	terminal := startBoard(t, cluster, boardOptions{}).WaitForText("0.00 CNY")

	kiosk.MustSell(cluster.FindRide("A", "B", 10*time.Minute), 3)
	terminal.WaitForText("135.00 CNY", "3/45")
	refund := ticketing.RefundRequest{Key: station.NewIdempotencyKey(), Tickets: []station.TicketNumber{2}}
	_, err := kiosk.Refund(t.Context(), refund)
	require.NoError(t, err)
	terminal.WaitForText("99.00 CNY", "2/45")
	terminal.Press("right", "down", "enter").WaitForText("Sold · K1", "00000001", "00000003")
	terminal.Press("right").WaitForText("Refunded · K1", "00000002").WaitForTextGone("00000001")
	terminal.Press("esc").WaitForText("99.00 CNY")

	terminal.Press("c").WaitForText("cannot be undone")
	terminal.Press("enter", "y").WaitForText("closed at 99.00")
	kiosk.MustSell(cluster.FindRide("A", "B", time.Hour), 1)
	terminal.WaitForText("adjusted by 45.00")

	terminal.Press("pgup").WaitForText("2027-02-28", " 0.00 CNY")
	terminal.Press("d", "2027-02-20", "enter", "2027-03-05", "enter")
	terminal.WaitForText("2027-02-20 – 2027-03-05", "144.00 CNY")
}

func TestDispatch_EveryAction(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	cluster := newCluster(t, wickettest.Options{})
	cluster.AddNode("K1", station.TerminalKiosk).MustSell(cluster.FindRide("A", "C", 10*time.Minute), 2)
	_, err := cluster.AdminApp.Admin.AddTerminal(t.Context(), station.Actor{}, "W2", station.TerminalWindow, "B")
	require.NoError(t, err)
	terminal := startBoard(t, cluster, boardOptions{})
	terminal.Press("2").WaitForText("▸ 08:30", "2/45")

	terminal.Press("s").WaitForText("stopped", "s resume")
	terminal.Press("s").WaitForText("s stop")
	terminal.Press("l", "soon", "enter").WaitForText("a delay is from 0")
	terminal.Press("esc", "l", "20", "enter").WaitForText("+20 min")
	terminal.Press("g", "9", "enter", "enter").WaitForText("L18 Gate 9 › –")
	terminal.Press("g", "enter", "3", "enter").WaitForText("L18 Gate 9 › 3")
	terminal.Press("b", "5-7", "enter").WaitForText("Blocked 5-7", "2/42")
	terminal.Press("w", "1", "enter", "enter", "enter", "enter").WaitForText("larger bus")
	terminal.Press("esc", "w", "30", "enter", "B-12", "enter", "enter", "enter").WaitForText("2/27", "B-12")
	terminal.Press("x", "08:45", "enter", "up", "up", "enter").WaitForText("08:45   L18+")
	terminal.Press("c").WaitForText("Passengers affected: 2.")
	terminal.Press("y").WaitForText("cancelled", "refund without a fee: 2")
	terminal.Press("m", "enter", "enter", "enter").WaitForText("Moved tickets", "00000002", "L18+")

	terminal.Press("7").WaitForText("moved passengers", "cancelled bus", "swapped bus")
	terminal.Press("/", "gate", "enter").WaitForText("changed gate").WaitForTextGone("swapped bus")
	terminal.Press("esc").WaitForText("swapped bus")
}

func TestAlerts_OutageAndConflictResolution(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL})
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", time.Hour)
	kiosk.WaitForSeats(ride, 1)
	kioskBoard := startBoard(t, cluster, boardOptions{node: kiosk}).WaitForText("● live")
	kiosk.DisconnectLedger()
	kioskBoard.WaitForText("out of date", "The ledger is unreachable")
	kiosk.MustSell(ride, 1)
	_, err := cluster.AdminApp.Admin.CancelDeparture(t.Context(), station.Actor{}, ride.ID)
	require.NoError(t, err)

	adminBoard := startBoard(t, cluster, boardOptions{}).WaitForText("Not reported yet: K1")
	adminBoard.Press("3").WaitForText("silent, seats stranded")
	adminBoard.Press("r").WaitForText("go back on sale")
	adminBoard.Press("y").WaitForText("Done.").WaitForTextGone("stranded")

	kiosk.Reconnect()
	kioskBoard.WaitForText("● live", "90.00 CNY")
	adminBoard.Press("right").WaitForText("Sold for a cancelled bus")
	adminBoard.Press("o").WaitForText("No complaint about", "issued")
	adminBoard.Press("esc").WaitForText("Sold for a cancelled bus")
	adminBoard.Press("r", "y").WaitForText("Pay back 90.00 by cash", "There are no conflicts.")
	adminBoard.Press("right").WaitForText("[Outages]", "K1", " 1 1 90.00")
}

func TestComplaints_OpenAndResolve(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.Options{})
	request := wickettest.NewSaleRequest(cluster.FindRide("A", "B", time.Hour), 1)
	request.Buyer.Name = "旅客甲"
	_, err := cluster.AddNode("K1", station.TerminalKiosk).Sell(t.Context(), request)
	require.NoError(t, err)
	terminal := startBoard(t, cluster, boardOptions{})

	terminal.Press("6", "right", "/", "旅客甲", "enter").WaitForText("Sold at")
	terminal.Press("enter").WaitForText("No complaint about")
	terminal.Press("o", "Lost a bag", "enter").WaitForText("01 complaint Lost a bag")
	terminal.Press("r", "Found it", "enter").WaitForText("resolved Found it")
	terminal.Press("esc", "left").WaitForText("resolved", "Lost a bag")
}

func TestSetup_OperatorsFaresAndRules(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.Options{})
	terminal := startBoard(t, cluster, boardOptions{})

	terminal.Press("8", "a", "08", "enter", "Clerk 08", "enter", "4321", "enter", "4321", "enter")
	terminal.WaitForText("Done.", "Clerk 08 clerk")
	terminal.Press("x", "y").WaitForText("the only supervisor")
	terminal.Press("esc")
	terminal.Press("right", "a", "a", "enter", "B", "enter", "51.5", "enter").WaitForText("51.50")
	terminal.Press("right").WaitForText("Share of the full fare")
	terminal.Press("enter", "backspace", "5", "enter").WaitForText("Done.")
	terminal.Press("end", "enter", "backspace", "enter").WaitForText("rides over 40")
	terminal.Press("esc").WaitForText("for good 400")

	catalog := cluster.AdminApp.Client.Catalog()
	require.EqualValues(t, 55, catalog.Rules.HalfFarePercent)
	require.True(t, catalog.Operators["08"].HasPIN("4321"))
}

func TestView_EveryTabFits(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	cluster := newCluster(t, wickettest.Options{})
	cluster.AddNode("K1", station.TerminalKiosk).MustSell(cluster.FindRide("A", "B", time.Hour), 1)
	expectedTextByTab := []string{"Takings", "Trip", "Last heard", "Difference", "Payable", "Orders", "Action", "Role"}
	for _, language := range []i18n.Language{i18n.English, i18n.Chinese} {
		for _, size := range []struct{ width, height int }{{80, 24}, {160, 48}} {
			t.Run(fmt.Sprintf("%v %dx%d", language, size.width, size.height), func(t *testing.T) {
				options := boardOptions{language: language, width: size.width, height: size.height}
				terminal := startBoard(t, cluster, options)
				for i, expectedText := range expectedTextByTab {
					terminal.Press(strconv.Itoa(i+1)).WaitForText(language.Translate(expectedText), language.T("help"))
					tabBar := strings.Split(terminal.Screen(), "\n")[1]
					require.Contains(t, tabBar, "8 "+language.T("Setup"))
				}
			})
		}
	}
}

func TestExport_WritesWorkbookToWorkingDirectory(t *testing.T) {
	cluster := newCluster(t, wickettest.Options{})
	cluster.AddNode("K1", station.TerminalKiosk).MustSell(cluster.FindRide("A", "B", time.Hour), 1)
	t.Chdir(t.TempDir())
	terminal := startBoard(t, cluster, boardOptions{width: 160, height: 48}).WaitForText("Takings")

	terminal.Press("e").WaitForText("Wrote")

	files, err := filepath.Glob("daily-report-*.xlsx")
	require.NoError(t, err)
	require.Len(t, files, 1)
}

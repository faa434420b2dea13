package board_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
)

func TestDispatch_WorksOfflineAndNamesAwaitedTerminal(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL})
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	terminal := startBoard(t, cluster, boardOptions{node: kiosk}).WaitForText("● live")
	kiosk.DisconnectLedger()

	terminal.Press("2").WaitForText("out of date", "Leaves")
	terminal.Press("s").WaitForText("reaches the ledger later", "stopped")

	require.NoError(t, cluster.AdminApp.Admin.BeginRecovery(t.Context()))
	adminBoard := startBoard(t, cluster, boardOptions{}).WaitForText("waits for K1")
	kiosk.Reconnect()
	adminBoard.Press("2").WaitForTextGone("waits for K1").WaitForText("stopped")
}

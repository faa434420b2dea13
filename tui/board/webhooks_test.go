package board_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"wicket/cmd/wickettest"
	"wicket/station"
)

func TestAlerts_FailingWebhook(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.Options{})
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	_, err := cluster.AdminApp.Admin.AddToken(t.Context(), station.Actor{}, kiosk.Terminal, "coach", "Blue Coach")
	require.NoError(t, err)
	cluster.AddReceiver("coach").SetResponder(func(w http.ResponseWriter, _ gjson.Result) bool {
		w.WriteHeader(http.StatusBadGateway)
		return false
	})
	kiosk.MustSell(cluster.FindRide("A", "B", time.Hour), 1)

	terminal := startBoard(t, cluster, boardOptions{}).WaitForText("alerts: 1")
	terminal.Press("3", "left").WaitForText("[Webhooks !1]", "coach", "failing", "HTTP 502")
}

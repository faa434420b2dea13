package board_test

import (
	"testing"
	"time"

	"wicket/cmd/rig"
	"wicket/station"
	"wicket/station/lang"
)

func TestScan_RunsNoCommandAndSearchesOrders(t *testing.T) {
	t.Parallel()
	const ignoredNotice = "A scan does nothing here"
	g := newGroup(t, rig.Options{})
	kiosk := g.Join("K1", station.Kiosk)
	order := kiosk.MustSell(g.Ride("A", "B", 10*time.Minute), 1)
	pass := kiosk.Catalog().PassText(order.Tickets[0])
	term := show(t, g.Office, lang.English, 80, 24).Press("2").See("▸ 08:30")
	term.Press("6901234567892", "enter").See(ignoredNotice, "▸ 08:30")
	term.Press("c").Lose(ignoredNotice).Press("y12345678", "enter").See(ignoredNotice, "go ahead")
	term.Press("esc").See("s stop").Lose("cancelled")
	term.Press("6", "right", "/").Scan(pass + "\t").See("Sold at")
}

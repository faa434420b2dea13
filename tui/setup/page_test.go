package setup

import (
	"testing"

	"wicket/station/lang"
	"wicket/tui/tuitest"
)

func TestPage_IgnoresScan(t *testing.T) {
	p := Guide{lang.English}.page("Title", "")
	p.result = ErrLeft
	p.field("Time zone", "", "Asia/")
	p.field("Currency", "", "")
	term := tuitest.Show(t, p, 80, 24).See("› Time zone")
	term.Scan("6901234567892\r").See("A scan does nothing here")
	term.Press("Shanghai").See("› Time zone Asia/Shanghai")
}

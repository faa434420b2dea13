package window_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
)

func TestFind_ReissuesLostTicketBySurname(t *testing.T) {
	f := openFixture(t)
	f.Press("hz", "enter", rowLater, "enter", "enter").WaitForText("held")
	f.Press("f6", "Ana Peña", "enter", "enter", "enter").WaitForText("✓ 00000001")

	f.Press("f5").WaitForText("This shift's latest sales", "▸ 00000001")
	f.Press("pena", "enter").WaitForText("lost").Press("l").WaitForText("no longer board")
	f.Press("enter").WaitForText("00000002 issued")
	f.requireTicketStates(station.TicketExchanged, issued)
	require.NotContains(t, f.fakePrinter.WaitForPrintouts(2)[1].Text, "COPY")
}

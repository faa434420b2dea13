package window_test

import (
	"testing"

	"wicket/station"
)

func TestGate_SupervisorUndoesBoarding(t *testing.T) {
	f := openFixture(t)
	f.sell(rowSoon, "00000001")
	f.Press("f7", "1", "enter").WaitForText("✓ GO", "1 boarded")
	f.Press("/").WaitForText("Only a supervisor can undo")
	f.requireTicketStates(station.TicketBoarded)
	f.Press("01", "enter", pin, "enter").WaitForText("is undone", "0 boarded")
	f.requireTicketStates(station.TicketIssued)
	f.Press("1", "enter").WaitForText("✓ GO", "1 boarded")
}

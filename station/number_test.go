package station

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestNewOrderID_SourcesAreDisjoint(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		timestamp := time.Unix(rapid.Int64Range(-1e10, 1e11).Draw(t, "clock"), 0)
		fromCache := NewOrderID(timestamp, rapid.Uint32Range(1, LocalSequenceStart-1).Draw(t, "sequence"))
		number := TicketNumber(rapid.Int32Range(1, int32(LastTicketNumber)).Draw(t, "ticket"))
		require.Positive(t, fromCache)
		require.Greater(t, NewOrderIDFromTicket(timestamp, number), fromCache)
	})
}

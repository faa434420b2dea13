package station

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestEntry_JSONRoundTrip(t *testing.T) {
	timestamp := time.UnixMicro(1_803_859_200_000_001).UTC()
	ticket := Ticket{
		Number: 7, Order: 1<<63 - 1, Departure: NewDepartureID(20270301, RunKeys-1), Seat: MaxSeats + 1,
		Departs: timestamp, PassengerIDHash: NewDigest("x"), Name: "张\"三",
	}
	expected := NewEntry(KindExchange, Metadata{
		Terminal: 1, Seq: 2, At: timestamp, Day: 20270301, Shift: 1, Actor: Actor{Operator: "07", Approver: "01"},
	})
	expected.Key = NewDigest("key")
	expected.Tickets = []Ticket{ticket}
	expected.ReservedNumbers = []NumberRange{{First: 1, Last: 5}}
	expected.EndTicket(ticket, TicketExchanged, 100, 0)

	encoded, err := json.Marshal(expected)
	require.NoError(t, err)
	var actual *Entry
	require.NoError(t, json.Unmarshal(encoded, &actual))
	require.Equal(t, expected, actual)
}

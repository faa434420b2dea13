package station

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestListPersonalDataKeys_MatchesJSONTags(t *testing.T) {
	entry := Entry{
		Order:   &Order{Buyer: Buyer{Name: "Buyer", Phone: "5550100"}},
		Tickets: []Ticket{{Name: "Passenger", MaskedID: "**1234"}},
	}
	original, err := json.Marshal(entry)
	require.NoError(t, err)
	entry.Anonymise()
	anonymised, err := json.Marshal(entry)
	require.NoError(t, err)
	for _, key := range ListPersonalDataKeys() {
		require.Contains(t, string(original), `"`+key+`":`)
		require.NotContains(t, string(anonymised), `"`+key+`":`)
	}
}

func TestFindUnexpiredRide_RetainsUntilLastRide(t *testing.T) {
	const firstRide, lastRide Date = 20270301, 20270305
	order := Order{Tickets: []Ticket{
		{Departure: NewDepartureID(firstRide, 1)},
		{Departure: NewDepartureID(lastRide, 1)},
	}}
	actual, found := order.FindUnexpiredRide(lastRide)
	require.True(t, found)
	require.Equal(t, lastRide, actual)

	_, found = order.FindUnexpiredRide(lastRide.Add(1))
	require.False(t, found)
}

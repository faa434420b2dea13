package catalog

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
)

func TestParseTicketCode_BothFormats(t *testing.T) {
	catalog := &Catalog{}
	expected := TicketCode{Number: 7, Departure: 2027030100000000100}
	actual, err := catalog.ParseTicketCode(catalog.appendSignature("W000000072027030100000000100"))
	require.NoError(t, err)
	require.Equal(t, expected, actual)

	text := catalog.EncodeTicketCode(station.Ticket{Number: expected.Number, Departure: expected.Departure, From: "B"})
	expected.OriginHash = HashOrigin("B")
	actual, err = catalog.ParseTicketCode(text)
	require.NoError(t, err)
	require.Equal(t, expected, actual)

	for _, origin := range []string{"", HashOrigin("A")} {
		_, err = catalog.ParseTicketCode(text[:originIndex] + origin + text[originIndex+originDigits:])
		require.Equal(t, station.CodeInvalid, station.GetErrorCode(err))
	}
}

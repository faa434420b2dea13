package station_test

import (
	"testing"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"

	"wicket/station"
)

func TestCheckTimezone_SuggestsZoneOfCity(t *testing.T) {
	require.NoError(t, station.CheckTimezone("Europe/Paris"))
	for name, expected := range map[string]string{
		"Paris":       "did you mean Europe/Paris?",
		" new york":   "did you mean America/New_York?",
		"Asia/WARSAW": "did you mean Europe/Warsaw?",
		"Mars":        "use a name such as",
		"Local":       "use a name such as",
		"":            "use a name such as",
	} {
		require.ErrorContains(t, station.CheckTimezone(name), expected, name)
	}
}

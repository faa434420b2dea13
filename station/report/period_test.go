package report_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/report"
)

func TestParsePeriod_DefaultsAndLimits(t *testing.T) {
	const today station.Date = 20270301
	tests := []struct {
		name, from, through string
		expected            string // empty if an error is expected
	}{
		{name: "no dates", expected: "2027-03-01"},
		{name: "only through", through: "2027-02-01", expected: "2027-02-01"},
		{name: "only from", from: "2027-02-01", expected: "2027-02-01/2027-03-01"},
		{name: "from after through", from: "2027-03-02"},
		{name: "too long", from: "1999-01-01"},
		{name: "malformed from", from: "yesterday"},
		{name: "nonexistent through", through: "2027-02-30"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			actual, err := report.ParsePeriod(test.from, test.through, today)
			if test.expected == "" {
				require.Error(t, err)
				return
			}
			require.NoError(t, err)
			require.Equal(t, test.expected, actual.String())
		})
	}
}

package station

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWitnessReports_ProvesComplete(t *testing.T) {
	const subject, other, stored = 7, 8, 100
	newReport := func(idle map[TerminalID]IdleTerminal) WitnessReport {
		return WitnessReport{HasView: true, Idle: idle}
	}
	verified := newReport(map[TerminalID]IdleTerminal{subject: {stored, true}, other: {50, true}})
	unverified := newReport(map[TerminalID]IdleTerminal{subject: {stored, false}})
	later := newReport(map[TerminalID]IdleTerminal{subject: {stored + 1, true}})
	for name, test := range map[string]struct {
		reports  WitnessReports
		expected bool
	}{
		"no report":                  {nil, false},
		"verified":                   {WitnessReports{1: verified}, true},
		"unverified":                 {WitnessReports{1: unverified}, false},
		"verified by one of two":     {WitnessReports{1: verified, 2: unverified}, true},
		"another without a view":     {WitnessReports{1: verified, other: {Confirmed: 50}}, true},
		"seen with a later commit":   {WitnessReports{1: verified, 2: later}, false},
		"seen active":                {WitnessReports{1: verified, 2: newReport(nil)}, false},
		"ledger used after the view": {WitnessReports{1: verified, other: {Confirmed: 51}}, false},
	} {
		require.Equal(t, test.expected, test.reports.ProvesComplete(subject, stored), name)
	}
}

package station

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestOfflineChange_Apply(t *testing.T) {
	running := DispatchState{}
	stopped := DispatchState{Status: DepartureStopped}
	cancelled := DispatchState{Status: DepartureCancelled}
	late := DispatchState{Delay: time.Minute}
	later := DispatchState{Delay: time.Hour}
	stoppedLate := DispatchState{Status: DepartureStopped, Delay: time.Minute}
	for name, test := range map[string]struct {
		action                          string
		before, after, ledger, expected DispatchState
		isClash                         bool
	}{
		"delay":                     {ActionDepartureDelay, running, late, running, late, false},
		"same delay":                {ActionDepartureDelay, running, late, late, late, false},
		"other delay":               {ActionDepartureDelay, running, late, later, later, true},
		"delay of a stopped bus":    {ActionDepartureDelay, running, late, stopped, stoppedLate, false},
		"delay of a cancelled bus":  {ActionDepartureDelay, running, late, cancelled, cancelled, true},
		"stop of a delayed bus":     {ActionSalesStop, running, stopped, late, stoppedLate, false},
		"stop of a cancelled bus":   {ActionSalesStop, running, stopped, cancelled, cancelled, false},
		"resume":                    {ActionSalesResume, stopped, running, stopped, running, false},
		"resume of a cancelled bus": {ActionSalesResume, stopped, running, cancelled, cancelled, true},
		"cancel":                    {ActionDepartureCancel, running, cancelled, running, cancelled, false},
		"cancel of a delayed bus":   {ActionDepartureCancel, running, cancelled, late, stoppedLate, true},
	} {
		change := OfflineChange{Action: test.action, Before: test.before, After: test.after}
		departure := &Departure{Status: test.ledger.Status, Delay: test.ledger.Delay}
		updated, isClash := change.Apply(departure)
		require.Equal(t, test.ledger, departure.GetDispatchState(), "%s: the argument is unchanged", name)
		if updated != nil {
			departure = updated
		}
		require.Equal(t, test.expected, departure.GetDispatchState(), name)
		require.Equal(t, test.isClash, isClash, name)
	}
}

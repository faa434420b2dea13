package recovery

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
)

func TestLedgerView_VerifiesIdleTerminal(t *testing.T) {
	const subject = 7
	type poll struct {
		heartbeatCount, heartbeatMillis int64
		isRunning, isAfterGap           bool
	}
	stopped := poll{heartbeatCount: 100, heartbeatMillis: 5}
	running := poll{heartbeatCount: 99, heartbeatMillis: 4, isRunning: true}
	afterGap := func(heartbeatCount, heartbeatMillis int64) poll {
		return poll{heartbeatCount: heartbeatCount, heartbeatMillis: heartbeatMillis, isAfterGap: true}
	}
	for name, test := range map[string]struct {
		polls    []poll
		expected bool
	}{
		"stopped before the first poll": {[]poll{stopped, stopped}, false},
		"seen to stop":                  {[]poll{running, stopped}, true},
		"stopped before a rollback":     {[]poll{stopped, afterGap(90, 5)}, true},
		"running before a rollback":     {[]poll{running, afterGap(90, 1)}, false},
		"stopped during a gap":          {[]poll{running, afterGap(100, 5)}, false},
		"ledger unused during a gap":    {[]poll{running, stopped, afterGap(100, 5)}, true},
		"ledger used during a gap":      {[]poll{running, stopped, afterGap(200, 5)}, false},
	} {
		var view ledgerView
		for _, current := range test.polls {
			status := storage.LedgerStatus{HeartbeatCount: current.heartbeatCount}
			view.hasGap = current.isAfterGap
			view.compareStatus(status)
			view.Status = status
			view.load([]station.Heartbeat{
				{Terminal: subject, Running: current.isRunning, ReceivedAt: time.UnixMilli(current.heartbeatMillis)},
			})
		}
		require.Equal(t, test.expected, view.listIdle()[subject].IsVerified, name)
	}
}

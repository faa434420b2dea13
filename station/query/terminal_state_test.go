package query_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/query"
)

func TestTerminalStatus_State(t *testing.T) {
	for expected, heartbeat := range map[query.TerminalState]station.Heartbeat{
		"stopped":  {Mode: station.ModeOnline},
		"silent":   {Mode: station.ModeOnline, Running: true, Age: station.HeartbeatTimeout},
		"no-redis": {Mode: station.ModeNoRedis, Running: true},
	} {
		require.Equal(t, expected, query.TerminalStatus{Heartbeat: heartbeat}.State())
	}
}

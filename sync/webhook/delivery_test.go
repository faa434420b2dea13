package webhook

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/query"
	"wicket/station/storage"
)

func TestComputeBackOff_DoublesUpToLimit(t *testing.T) {
	for failureCount, expected := range map[int]time.Duration{
		1: time.Second, 2: 2 * time.Second, 9: 256 * time.Second, 10: storage.MaxWebhookDelay,
		1_000_000: storage.MaxWebhookDelay,
	} {
		require.Equal(t, expected, computeBackOff(failureCount), failureCount)
	}
}

func TestDropAcknowledged_KeepsOtherCommits(t *testing.T) {
	lateUpload := query.Event{Terminal: 2, Seq: 1, Writer: 2, CommitSeq: 5}
	newEvent := func(seq int) query.Event {
		return query.Event{Terminal: 1, Seq: station.Seq(seq), Writer: 1, CommitSeq: 7}
	}
	actual := dropAcknowledged([]query.Event{lateUpload, newEvent(1), newEvent(2), newEvent(3)}, "1-2")
	require.Equal(t, []query.Event{lateUpload, newEvent(3)}, actual)
}

func TestRequireLoopback_RejectsOtherAddresses(t *testing.T) {
	require.NoError(t, requireLoopback("tcp", "[::1]:80", nil))
	require.ErrorContains(t, requireLoopback("tcp", "192.0.2.1:80", nil), "not a loopback address")
}

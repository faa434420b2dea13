package printer

import (
	"context"
	"io"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"wicket/station"
)

// A pipe of one page polls like usblp: it accepts a write, and is not writable until that data is consumed.
func TestSendJob_DrainsDevice(t *testing.T) {
	reader, device, err := os.Pipe()
	require.NoError(t, err)
	defer reader.Close()
	defer device.Close()
	_, err = unix.FcntlInt(reader.Fd(), unix.F_SETPIPE_SZ, os.Getpagesize())
	require.NoError(t, err)
	job := Job{Documents: []Document{{QR: "W1"}}}

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	require.Equal(t, CodeMaybePrinted, station.GetErrorCode(DefaultSettings().sendJob(ctx, device, job).Err))

	go func() { _, _ = io.Copy(io.Discard, reader) }()
	require.Equal(t, JobResult{Sent: true}, DefaultSettings().sendJob(t.Context(), device, job))
}

package printer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// statusTimeout limits the wait for a reply. Some printers never reply, and still print.
const statusTimeout = 500 * time.Millisecond

const (
	// DLE EOT 4 and DLE EOT 1 are real-time queries: the printer answers them ahead of buffered data.
	realTimeQueries    = "\x10\x04\x04" + "\x10\x04\x01"
	realTimeQueryCount = 2
	// GS r 1 is buffered: its reply acknowledges all data before it. An offline printer does not execute it.
	bufferedQuery = "\x1dr\x01"

	// Each reply is one byte, whose fixed bits identify the kind of query.
	realTimeMask, realTimePattern = 0x93, 0x12
	bufferedMask, bufferedPattern = 0x90, 0x00

	// These are bits of the real-time replies.
	offlineBit   = 0x08
	paperLowBits = 0x0c
	paperOutBits = 0x60
)

type status struct{ isOffline, isPaperLow, isPaperOut bool }

// statusReader sends status queries on one connection and matches the replies to them.
type statusReader struct {
	status
	conn connection

	realTimeSent, realTimeReceived int
	bufferedSent, bufferedReceived int
}

// queryRealTime updates status, unless the printer does not reply within statusTimeout.
func (r *statusReader) queryRealTime() error {
	r.realTimeSent += realTimeQueryCount
	if _, err := io.WriteString(r.conn, realTimeQueries); err != nil {
		return fmt.Errorf("send DLE EOT: %w", err)
	}
	return r.readUntil(func() bool { return r.realTimeReceived == r.realTimeSent })
}

// queryBuffered requests an acknowledgement of the data sent so far, and waits up to statusTimeout for it.
func (r *statusReader) queryBuffered() error {
	r.bufferedSent++
	if _, err := io.WriteString(r.conn, bufferedQuery); err != nil {
		return fmt.Errorf("send GS r: %w", err)
	}
	return r.readUntil(r.isAcknowledged)
}

func (r *statusReader) isAcknowledged() bool { return r.bufferedReceived == r.bufferedSent }

// waitUntilProcessed returns once the printer has acknowledged all data or is out of paper.
// If no GS r query on this connection was answered, the printer lacks the command and only status is updated.
func (r *statusReader) waitUntilProcessed(ctx context.Context) error {
	if err := r.queryBuffered(); err != nil {
		return err
	}
	for ctx.Err() == nil {
		if err := r.queryRealTime(); err != nil && !r.isAcknowledged() {
			return err
		}
		if r.isAcknowledged() || r.isPaperOut || r.bufferedReceived == 0 {
			return nil
		}
		if err := r.readUntil(r.isAcknowledged); err != nil {
			return err
		}
	}
	return fmt.Errorf("wait for the reply to GS r: %w", ctx.Err())
}

// readUntil reads replies until isDone returns true or statusTimeout elapses. The timeout is not an error.
func (r *statusReader) readUntil(isDone func() bool) error {
	if err := r.conn.SetReadDeadline(time.Now().Add(statusTimeout)); err != nil {
		return fmt.Errorf("set read deadline: %w", err)
	}
	var reply [1]byte
	for !isDone() {
		_, err := io.ReadFull(r.conn, reply[:])
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("read status: %w", err)
		}
		r.recordReply(reply[0])
	}
	return nil
}

// recordReply ignores a byte that answers no outstanding query, such as XON or a late reply to an earlier job.
func (r *statusReader) recordReply(reply byte) {
	switch {
	case reply&bufferedMask == bufferedPattern && !r.isAcknowledged():
		r.bufferedReceived++
	case reply&realTimeMask == realTimePattern && r.realTimeReceived < r.realTimeSent:
		if r.realTimeReceived%realTimeQueryCount == 0 { // the reply to DLE EOT 4
			r.isPaperLow = reply&paperLowBits != 0
			r.isPaperOut = reply&paperOutBits != 0
		} else {
			r.isOffline = reply&offlineBit != 0
		}
		r.realTimeReceived++
	}
}

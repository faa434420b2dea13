package printer

import (
	"context"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"golang.org/x/term"

	"wicket/station"
)

const dialTimeout = 2 * time.Second

// connection is a TCP connection to an ESC/POS printer, or its open device file.
type connection interface {
	io.ReadWriteCloser
	SetReadDeadline(time.Time) error
}

func (s Settings) printESCPOS(ctx context.Context, job Job) JobResult {
	conn, err := s.connect(ctx)
	if err != nil {
		return JobResult{Err: newUnreachableError(err)}
	}
	defer conn.Close()
	stopWatchingContext := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stopWatchingContext()
	return s.sendJob(ctx, conn, job)
}

func (s Settings) sendJob(ctx context.Context, conn connection, job Job) JobResult {
	reader := statusReader{conn: conn}
	if conn.SetReadDeadline(time.Time{}) == nil {
		_ = reader.queryRealTime() // A unidirectional port fails the read, and still prints.
	}
	data := s.encodeJob(job)
	// A printer that is not ready buffers its input, and would later print it in addition to the reprint.
	switch {
	case reader.isPaperOut:
		return JobResult{Err: station.Errorf(CodeNotPrinted, "the printer is out of paper; load a roll")}
	case reader.isOffline:
		return JobResult{Err: station.Errorf(CodeNotPrinted,
			"the printer is not ready; close its cover and clear any jam")}
	case len(data) == 0:
		return JobResult{Sent: true, PaperLow: reader.isPaperLow}
	}
	isBidirectional := reader.realTimeReceived > 0
	if isBidirectional {
		// A reply before the job distinguishes a printer that stalls from one that lacks GS r.
		if err := reader.queryBuffered(); err != nil {
			return JobResult{Err: newUnreachableError(err)}
		}
	}
	_, err := conn.Write(data)
	if err == nil && isBidirectional {
		err = reader.waitUntilProcessed(ctx)
	}
	if reader.isPaperOut {
		return JobResult{Err: station.Errorf(CodeMaybePrinted,
			"the paper ran out; load a roll and see what came out before reprinting")}
	}
	if err != nil {
		return JobResult{Err: newInterruptedError(err)}
	}
	if device, isDevice := conn.(*os.File); isDevice {
		if err := drainDevice(ctx, device); err != nil {
			return JobResult{Err: newInterruptedError(err)}
		}
	}
	return JobResult{Sent: true, PaperLow: reader.isPaperLow}
}

func (s Settings) connect(ctx context.Context) (connection, error) {
	if s.Kind == KindTCP {
		dialer := net.Dialer{Timeout: dialTimeout}
		return dialer.DialContext(ctx, "tcp", s.Target)
	}
	return openDevice(s.Target)
}

func openDevice(path string) (connection, error) {
	if info, err := os.Stat(path); err == nil && info.Mode()&os.ModeCharDevice == 0 {
		return nil, station.Errorf(CodeNotPrinted, "%s is not a printer's device file", path)
	}
	device, err := os.OpenFile(path, os.O_RDWR|syscall.O_NOCTTY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if rawConn, err := device.SyscallConn(); err == nil {
		// Without raw mode a serial port translates newline bytes. The call fails on a USB printer, which is no TTY.
		_ = rawConn.Control(func(fd uintptr) { _, _ = term.MakeRaw(int(fd)) })
	}
	return device, nil
}

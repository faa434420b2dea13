//go:build unix

package printer

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const drainPollInterval = 10 * time.Millisecond

// drainDevice waits until the driver has transmitted all data written to device.
// Linux's usblp driver cancels a pending write on close.
func drainDevice(ctx context.Context, device syscall.Conn) error {
	raw, err := device.SyscallConn()
	if err != nil {
		return fmt.Errorf("drain device: %w", err)
	}
	for {
		var drained bool
		var pollErr error
		controlErr := raw.Control(func(fd uintptr) { drained, pollErr = isDrained(int(fd)) })
		if err := errors.Join(controlErr, pollErr, ctx.Err()); err != nil {
			return fmt.Errorf("drain device: %w", err)
		}
		if drained {
			return nil
		}
		time.Sleep(drainPollInterval)
	}
}

// isDrained checks POLLOUT, which usblp sets when its last write is complete, and a serial port's output queue.
func isDrained(fd int) (bool, error) {
	descriptors := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}
	if _, err := unix.Poll(descriptors, 0); err != nil && !errors.Is(err, unix.EINTR) {
		return false, fmt.Errorf("poll: %w", err)
	}
	if descriptors[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
		return false, unix.EIO
	}
	queuedBytes, err := unix.IoctlGetInt(fd, unix.TIOCOUTQ)
	isQueueEmpty := err != nil || queuedBytes == 0 // the ioctl fails on a device without an output queue
	return isQueueEmpty && descriptors[0].Revents&unix.POLLOUT != 0, nil
}

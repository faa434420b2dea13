//go:build linux || darwin

package clock

import (
	"time"

	"golang.org/x/sys/unix"
)

func readUptime() time.Duration {
	var uptime unix.Timespec
	_ = unix.ClockGettime(uptimeClockID, &uptime) // fails only for an invalid clock ID or address
	return time.Duration(uptime.Nano())
}

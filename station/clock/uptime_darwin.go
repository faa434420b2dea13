package clock

import "golang.org/x/sys/unix"

// uptimeClockID advances while the system is suspended, unlike Go's monotonic clock.
const uptimeClockID = unix.CLOCK_MONOTONIC

//go:build !linux && !darwin

package clock

import "time"

var processStart = time.Now()

func readUptime() time.Duration { return time.Since(processStart) }

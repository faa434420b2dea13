// Wicket is a point of sale for bus stations.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata"

	"wicket/station"
)

// errReported makes a command exit with status 1 and no message, because its output describes the failure.
var errReported = errors.New("failure already reported")

func main() { os.Exit(run()) }

func run() (exitStatus int) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	c := &cli{}
	err := c.newRootCommand().ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(os.Stderr, "wicket:", c.language.TranslateError(station.ToUserError(err)))
	}
	return 1
}

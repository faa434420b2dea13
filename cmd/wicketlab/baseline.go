package main

import (
	"context"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"wicket/cmd/wicketlab/internal/baseline"
	"wicket/cmd/wicketlab/internal/harness"
)

// newBaselineCommand returns the hidden command that runs the baseline in its own process, like `wicket serve`.
func newBaselineCommand() *cobra.Command {
	var servers harness.Servers
	var seatCount int
	httpServer := &http.Server{ReadHeaderTimeout: 10 * time.Second}
	cmd := &cobra.Command{
		Use:    "recipe",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			server, err := baseline.Open(servers, seatCount)
			if err != nil {
				return err
			}
			defer server.Close()
			httpServer.Handler = server.Handler()
			unregister := context.AfterFunc(cmd.Context(), func() { httpServer.Close() })
			defer unregister()
			return httpServer.ListenAndServe()
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&servers.MySQL, "mysql", "", "the recipe's database")
	flags.StringVar(&servers.Redis, "redis", "", "the Redis URL")
	flags.IntVar(&seatCount, "seats", 0, "each bus's seats")
	flags.StringVar(&httpServer.Addr, "listen", "127.0.0.1:0", "the address to serve on")
	return cmd
}

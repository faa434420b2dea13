package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"wicket/cmd/wicketlab/internal/datagen"
	"wicket/station"
)

func newGenerateCommand() *cobra.Command {
	var orderCount int
	cmd := &cobra.Command{
		Use:   "generate DIR",
		Short: "Make up a large MySQL ledger in a new directory, for `wicketlab large`",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if orderCount < 1 || orderCount%datagen.OrdersPerDay != 0 || orderCount >= int(station.LastTicketNumber) {
				return fmt.Errorf("--orders must be a multiple of %d, below 100 million", datagen.OrdersPerDay)
			}
			return datagen.Generate(cmd.Context(), args[0], orderCount/datagen.OrdersPerDay, cmd.ErrOrStderr())
		},
	}
	cmd.Flags().IntVar(&orderCount, "orders", 1_000_000, "how many orders")
	return cmd
}

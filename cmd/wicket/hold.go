package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/httpapi"
	"wicket/station"
	"wicket/station/pos"
	"wicket/station/seating"
)

func (c *cli) newHoldCommand() *cobra.Command {
	var body httpapi.HoldRequest
	var ttlSeconds int
	command := &cobra.Command{
		Use:     "hold",
		Short:   "Keep seats while someone pays",
		Example: "  wicket hold --departure ID --to PORT --count 2",
		Args:    cobra.NoArgs,
	}
	addRideFlags(command, &body.Departure, &body.From, &body.To, &body.Seats)
	command.Flags().IntVar(&body.Count, "count", 0, "how many seats (default 1)")
	command.Flags().IntVar(&ttlSeconds, "ttl-seconds", 0, "how long to keep them (default the rule api_hold_seconds)")
	markFlagsRequired(command, "to")
	command.AddCommand(c.configureSalesCommand(&cobra.Command{
		Use:   "release HOLD",
		Short: "Give held seats back",
		Args:  cobra.ExactArgs(1),
	}, (*orderCommand).releaseHold))

	return c.configureSalesCommand(command, func(o *orderCommand, sales *pos.Service) error {
		if o.cmd.Flags().Changed("ttl-seconds") {
			body.TTLSeconds = &ttlSeconds
		}
		return o.holdSeats(sales, body)
	})
}

func (o *orderCommand) holdSeats(sales *pos.Service, body httpapi.HoldRequest) error {
	body.From = cmp.Or(body.From, string(sales.Terminal.Station))
	body.Count = cmp.Or(body.Count, len(body.Seats), 1)
	request, err := body.Parse()
	if err != nil {
		return err
	}
	if sales.Mode() == station.ModeOffline { // An offline hold would end with this process.
		return station.Errorf(station.CodeNeedsLedger,
			"a command cannot hold seats while the ledger is unreachable; sell without a hold")
	}
	request.Actor = o.actor
	hold, err := sales.HoldSeats(o.cmd.Context(), request)
	if err != nil {
		return err
	}
	view := httpapi.NewHold(hold)
	return o.printResult(view, nil, []labeledValue{
		{"Hold", string(view.ID)},
		{"Seats", strings.Join(view.Seats, " ")},
		{"Expires", shortenTimestamp(view.ExpiresAt)},
	})
}

func (o *orderCommand) releaseHold(sales *pos.Service) error {
	return sales.ReleaseHold(o.cmd.Context(), o.actor, seating.HoldID(o.args[0]))
}

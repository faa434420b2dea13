package main

import (
	"context"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/i18n"
	"wicket/station/seating"
	"wicket/tui/reportview"
)

// dispatchArgs is the input of one `wicket dispatch` subcommand.
type dispatchArgs struct {
	cmd         *cobra.Command
	app         *app.App
	language    i18n.Language
	actor       station.Actor
	departureID station.DepartureID
	operand     string // the arguments after the departure, joined by spaces
}

// dispatchAction is the type of the method expressions of dispatchArgs.
type dispatchAction func(dispatchArgs, context.Context) (admin.DispatchResult, error)

func (d dispatchArgs) stopSales(ctx context.Context) (admin.DispatchResult, error) {
	return d.app.Admin.StopSales(ctx, d.actor, d.departureID)
}

func (d dispatchArgs) resumeSales(ctx context.Context) (admin.DispatchResult, error) {
	return d.app.Admin.ResumeSales(ctx, d.actor, d.departureID)
}

func (d dispatchArgs) addExtraBus(ctx context.Context) (admin.DispatchResult, error) {
	busSize, err := admin.ParseBusSize(getStringFlag(d.cmd, "seats"))
	if err != nil {
		return admin.DispatchResult{}, err
	}
	bus := admin.ExtraBus{
		Template:      d.departureID,
		DepartureTime: d.operand,
		Seats:         busSize,
		Trip:          getStringFlag(d.cmd, "trip"),
		Vehicle:       getStringFlag(d.cmd, "vehicle"),
		Driver:        getStringFlag(d.cmd, "driver"),
		Carrier:       getStringFlag(d.cmd, "carrier"),
		Gate:          getStringFlag(d.cmd, "gate"),
	}
	if d.cmd.Flags().Changed("date") {
		bus.Date, err = parseDateFlag(d.cmd, d.app)
		if err != nil {
			return admin.DispatchResult{}, err
		}
	}
	return d.app.Admin.AddExtraBus(ctx, d.actor, bus)
}

func (d dispatchArgs) swapBus(ctx context.Context) (admin.DispatchResult, error) {
	busSize, err := admin.ParseBusSize(getStringFlag(d.cmd, "seats"))
	if err != nil {
		return admin.DispatchResult{}, err
	}
	return d.app.Admin.SwapBus(ctx, d.actor, d.departureID, admin.Bus{
		Vehicle: getStringFlag(d.cmd, "vehicle"),
		Driver:  getStringFlag(d.cmd, "driver"),
		Carrier: getStringFlag(d.cmd, "carrier"),
		Seats:   busSize,
	})
}

func (d dispatchArgs) setDelay(ctx context.Context) (admin.DispatchResult, error) {
	delay, err := admin.ParseDelay(d.operand)
	if err != nil {
		return admin.DispatchResult{}, err
	}
	return d.app.Admin.SetDelay(ctx, d.actor, d.departureID, delay)
}

func (d dispatchArgs) setGate(ctx context.Context) (admin.DispatchResult, error) {
	stopID, err := resolveStopFlag(d.cmd, d.app, d.departureID)
	if err != nil {
		return admin.DispatchResult{}, err
	}
	return d.app.Admin.SetGates(ctx, d.actor, d.departureID, admin.StopGate{Stop: stopID, Gate: d.operand})
}

func (d dispatchArgs) blockSeats(ctx context.Context) (admin.DispatchResult, error) {
	seats, err := seating.ParseSeats(d.operand)
	if err != nil {
		return admin.DispatchResult{}, err
	}
	return d.app.Admin.BlockSeats(ctx, d.actor, d.departureID, seats, nil)
}

func (d dispatchArgs) unblockSeats(ctx context.Context) (admin.DispatchResult, error) {
	seats, err := seating.ParseSeats(d.operand)
	if err != nil {
		return admin.DispatchResult{}, err
	}
	return d.app.Admin.BlockSeats(ctx, d.actor, d.departureID, nil, seats)
}

func (d dispatchArgs) movePassengers(ctx context.Context) (admin.DispatchResult, error) {
	targetID, err := resolveDepartureID(d.cmd, d.app, d.operand)
	if err != nil {
		return admin.DispatchResult{}, err
	}
	numbers, err := station.ParseTicketNumbers(getStringFlag(d.cmd, "tickets"))
	if err != nil {
		return admin.DispatchResult{}, err
	}
	return d.app.Admin.MovePassengers(ctx, d.actor, d.departureID, targetID, numbers)
}

func (d dispatchArgs) cancelDeparture(ctx context.Context) (admin.DispatchResult, error) {
	snapshot := d.app.Client.Catalog()
	departure, err := snapshot.FindDeparture(d.departureID)
	if err != nil {
		return admin.DispatchResult{}, err
	}
	passengers, err := d.app.Reports.ListPassengers(ctx, d.departureID)
	if err != nil {
		return admin.DispatchResult{}, err
	}
	printMessage(d.cmd, "%s", reportview.FormatPassengerCount(d.language, passengers, nil))
	question := d.language.T("Cancel %s? This cannot be undone.", snapshot.FormatDeparture(departure))
	if err := confirm(d.cmd, question); err != nil {
		return admin.DispatchResult{}, err
	}
	return d.app.Admin.CancelDeparture(ctx, d.actor, d.departureID)
}

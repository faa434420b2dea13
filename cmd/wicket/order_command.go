package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/cmd/internal/httpapi"
	"wicket/station"
	"wicket/station/pos"
)

// orderCommand is the state of one run of a command that mirrors an operation of the HTTP API.
type orderCommand struct {
	cmd   *cobra.Command
	app   *app.App
	args  []string
	actor station.Actor
	key   station.IdempotencyKey

	// These are set only for a command with addOrderFlag.
	orderID       station.OrderID
	ticketNumbers []station.TicketNumber
}

// configureOrderCommand makes command run handler, and adds --seller and --json.
// With --json, an error is printed as the API's problem document.
func (c *cli) configureOrderCommand(command *cobra.Command, handler func(*orderCommand) error) *cobra.Command {
	o := &orderCommand{cmd: command}
	command.Flags().StringVar(&o.actor.Seller, "seller", "", "act as this seller of the API, with its orders and keys")
	command.RunE = func(cmd *cobra.Command, args []string) error {
		err := runWithApp(c.dataDir, app.Options{}, func(application *app.App) error {
			o.app = application
			o.args = args
			o.key = getIdempotencyKey(cmd)
			if err := resolveStopFlags(cmd, application); err != nil {
				return err
			}
			if err := o.parseTicketSelection(); err != nil {
				return err
			}
			return handler(o)
		})
		if station.GetErrorCode(err) == station.CodeInDoubt && cmd.Flags().Lookup("key") != nil {
			printMessage(cmd, "%s", c.language.T("To send it again, add --key %s", string(o.key)))
		}
		if err != nil && isJSONRequested(cmd) {
			if printErr := printJSON(cmd, httpapi.NewProblem(err)); printErr != nil {
				return printErr
			}
		}
		return err
	}
	return addJSONFlag(command)
}

// configureSalesCommand is configureOrderCommand for a handler that needs the sales service.
// Such a command cannot run while a window or a server sells from the same data directory.
func (c *cli) configureSalesCommand(
	command *cobra.Command, handler func(*orderCommand, *pos.Service) error,
) *cobra.Command {
	return c.configureOrderCommand(command, func(o *orderCommand) error {
		sales, err := o.app.StartOneShotSales()
		if err != nil {
			return err
		}
		return handler(o, sales)
	})
}

func addKeyFlag(command *cobra.Command) *cobra.Command {
	command.Flags().String("key", "", "an idempotency key, which makes it safe to run the command again")
	return command
}

// getIdempotencyKey returns the value of --key, or a new key if the flag was not given.
func getIdempotencyKey(cmd *cobra.Command) station.IdempotencyKey {
	if cmd.Flags().Changed("key") {
		return station.IdempotencyKey(getStringFlag(cmd, "key"))
	}
	return station.NewIdempotencyKey()
}

// addOrderFlag makes command take ticket numbers as its arguments, or a whole order with --order.
func addOrderFlag(command *cobra.Command) *cobra.Command {
	command.Flags().String("order", "", "an order's ID, for all its tickets that are still good")
	return command
}

// parseTicketSelection sets o.orderID and o.ticketNumbers, if the command has --order.
func (o *orderCommand) parseTicketSelection() (err error) {
	if o.cmd.Flags().Lookup("order") == nil {
		return nil
	}
	orderText := getStringFlag(o.cmd, "order")
	if orderText == "" && len(o.args) == 0 {
		return station.Errorf(station.CodeInvalid, "name the tickets by their numbers, or a whole order with --order")
	}
	if orderText != "" {
		o.orderID, err = station.ParseOrderID(orderText)
		if err != nil {
			return err
		}
	}
	o.ticketNumbers, err = httpapi.ParseTicketNumbers(o.args)
	return err
}

func (o *orderCommand) presenter() httpapi.Presenter {
	return httpapi.Presenter{Catalog: o.app.Client.Catalog()}
}

func (o *orderCommand) currency() station.Currency { return o.app.Client.Catalog().Group.Currency }

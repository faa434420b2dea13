package main

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/httpapi"
	"wicket/station"
	"wicket/station/pos"
)

func (c *cli) newSellCommand() *cobra.Command {
	var order orderFlags
	var payments []string
	command := &cobra.Command{
		Use:   "sell",
		Short: "Sell tickets",
		Example: "  wicket sell --departure ID --to PORT\n" +
			"  wicket sell --departure ID --to PORT --return ID --passenger student --extra luggage:2\n" +
			"  wicket sell --departure ID --to PORT --passenger 'full:Passenger A' --passenger half " +
			"--pay cash:20.00 --pay card --key 7f3a --json",
		Args: cobra.NoArgs,
	}
	order.addTo(command)
	addPaymentsFlag(command, &payments)
	return c.configureSalesCommand(command, func(o *orderCommand, sales *pos.Service) error {
		body, err := order.buildBody(sales)
		if err != nil {
			return err
		}
		body.Payments, err = parsePaymentFlags(o.currency(), payments)
		if err != nil {
			return err
		}
		return o.sellTickets(sales, body)
	})
}

// orderFlags are the flags that a sale shares with a reservation.
type orderFlags struct {
	body         httpapi.OrderRequest
	passengers   []string
	extras       []string
	isTicketless bool
	journeys     journeyFlags
}

func (f *orderFlags) addTo(command *cobra.Command) {
	body := &f.body
	addKeyFlag(command)
	addRideFlags(command, &body.Departure, &body.From, &body.To, &body.Seats)
	f.journeys.addTo(command)
	flags := command.Flags()
	flags.StringArrayVar(&f.passengers, "passenger", []string{"full"},
		"TYPE[:NAME[:ID]], once for each passenger; TYPE is full, half, free or one of 'wicket fare-type list'")
	flags.StringArrayVar(&f.extras, "extra", nil, "ID[:COUNT], once for each extra; without --to, they are sold alone")
	flags.StringVar(&body.Hold, "hold", "", "a hold to confirm")
	flags.StringVar(&body.Buyer.Name, "buyer", "", "the buyer's name")
	flags.StringVar(&body.Buyer.Phone, "phone", "", "the buyer's phone")
	flags.BoolVar(&body.Pickup, "pickup", false, "draw a pickup code, which needs --phone")
	markFlagsRequired(command, "to")
	command.PreRun = func(*cobra.Command, []string) {
		f.isTicketless = len(f.extras) > 0 && !flags.Changed("to") && !flags.Changed("passenger")
		if f.isTicketless {
			delete(flags.Lookup("to").Annotations, cobra.BashCompOneRequiredFlag)
			delete(flags.Lookup("departure").Annotations, cobra.BashCompOneRequiredFlag)
		}
	}
}

// buildBody returns the order that the flags describe, without payments.
func (f *orderFlags) buildBody(sales *pos.Service) (httpapi.OrderRequest, error) {
	body := f.body
	for _, text := range f.extras {
		id, countText, hasCount := strings.Cut(text, ":")
		count, err := strconv.Atoi(countText)
		if !hasCount {
			count = 1
		} else if err != nil {
			return body, station.Errorf(
				station.CodeInvalid,
				"%q is not an extra and a count; write it like luggage:2",
				text,
			)
		}
		body.Extras = append(body.Extras, httpapi.ExtraRequest{ID: id, Count: &count})
	}
	if f.isTicketless {
		err := f.journeys.applyTo(&body)
		return body, err
	}
	body.From = cmp.Or(body.From, string(sales.Terminal.Station))
	for _, text := range f.passengers {
		fareType, name, id := splitFlagValue(text)
		body.Passengers = append(body.Passengers, httpapi.Passenger{FareType: fareType, Name: name, ID: id})
	}
	err := f.journeys.applyTo(&body)
	return body, err
}

func addPaymentsFlag(command *cobra.Command, payments *[]string) {
	command.Flags().StringArrayVar(payments, "pay", []string{"cash"},
		paymentSyntax+", once for each payment; METHOD is cash or one of 'wicket payment-method list'")
}

func parsePaymentFlags(currency station.Currency, texts []string) ([]httpapi.Payment, error) {
	payments := make([]httpapi.Payment, len(texts))
	for i, text := range texts {
		payment, err := parsePaymentFlag(currency, text)
		if err != nil {
			return nil, err
		}
		payments[i] = payment
	}
	return payments, nil
}

func (o *orderCommand) sellTickets(sales *pos.Service, body httpapi.OrderRequest) error {
	request, err := body.Parse(o.currency())
	if err != nil {
		return err
	}
	request.Actor = o.actor
	request.Key = o.key
	order, err := sales.Sell(o.cmd.Context(), request)
	if err != nil {
		return err
	}
	return o.printOrder(order)
}

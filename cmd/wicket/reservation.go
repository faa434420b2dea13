package main

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/httpapi"
	"wicket/station"
	"wicket/station/pos"
	"wicket/station/ticketing"
)

// localTimeLayout is how --expires is written without a time zone.
const localTimeLayout = "2006-01-02 15:04"

func (c *cli) newReserveCommand() *cobra.Command {
	var order orderFlags
	var expires string
	command := &cobra.Command{
		Use:     "reserve",
		Short:   "Keep seats for a named buyer, unpaid, until a set time before departure",
		Example: "  wicket reserve --departure ID --to PORT --buyer 'Passenger A' --phone 13800000100",
		Args:    cobra.NoArgs,
	}
	order.addTo(command)
	command.Flags().StringVar(&expires, "expires", "",
		"an earlier end, such as '2027-02-01 08:30' (default by the rule reservation_minutes)")
	return c.configureSalesCommand(command, func(o *orderCommand, sales *pos.Service) error {
		orderBody, err := order.buildBody(sales)
		if err != nil {
			return err
		}
		body := httpapi.ReservationRequest{OrderRequest: orderBody, Expires: expires}
		zone := sales.Catalog().Timetable.Zone(sales.Terminal.Station)
		if localTime, err := time.ParseInLocation(localTimeLayout, expires, zone); err == nil {
			body.Expires = localTime.Format(time.RFC3339)
		}
		return o.reserveSeats(sales, body)
	})
}

func (o *orderCommand) reserveSeats(sales *pos.Service, body httpapi.ReservationRequest) error {
	request, err := body.Parse(o.currency())
	if err != nil {
		return err
	}
	request.Actor = o.actor
	request.Key = o.key
	reservation, err := sales.Reserve(o.cmd.Context(), request)
	if err != nil {
		return err
	}
	view := o.presenter().PresentReservation(reservation, sales.Now())
	return o.printResult(view, nil, []labeledValue{
		{"Reservation", view.ID},
		{"Seats", strings.Join(view.Seats, " ")},
		{"Total", view.Total},
		{"Expires", shortenTimestamp(view.ExpiresAt)},
	})
}

func (c *cli) newReservationCommand() *cobra.Command {
	list := addDateFlag(&cobra.Command{
		Use:   "list [TEXT]",
		Short: "List the open reservations, or find unpaid ones by an ID, a name or a phone",
	})
	list.Flags().String("departure", "", "only those on this departure: an ID or a trip")

	var payments []string
	pay := addKeyFlag(&cobra.Command{Use: "pay ID", Short: "Sell a reservation's tickets", Args: cobra.ExactArgs(1)})
	addPaymentsFlag(pay, &payments)

	release := &cobra.Command{Use: "release ID", Short: "Give reserved seats back", Args: cobra.ExactArgs(1)}
	return newParentCommand("reservation", "List, pay or release reservations",
		c.configureOrderCommand(list, (*orderCommand).listReservations),
		c.configureSalesCommand(pay, func(o *orderCommand, sales *pos.Service) error {
			return o.payReservation(sales, payments)
		}),
		c.configureSalesCommand(release, (*orderCommand).releaseReservation),
	)
}

func (o *orderCommand) listReservations() error {
	reservations, err := o.findReservations()
	if err != nil {
		return err
	}
	view := o.presenter().PresentReservations(reservations, o.app.Queries.Now())
	if isJSONRequested(o.cmd) {
		return printJSON(o.cmd, view)
	}
	if len(reservations) == 0 {
		printMessage(o.cmd, "No reservation matches.")
		return nil
	}
	rows := [][]string{{"Reservation", "Name", "Phone", "To", "Leaves", "Trip", "Seats", "Total", "Expires", "State"}}
	for _, reservation := range view.Reservations {
		for _, journey := range reservation.Journeys {
			rows = append(rows, []string{
				reservation.ID, reservation.Buyer.Name, reservation.Buyer.Phone, journey.To,
				shortenTimestamp(journey.DepartureTime), journey.Trip, strings.Join(journey.Seats, " "),
				reservation.Total, shortenTimestamp(reservation.ExpiresAt), reservation.State,
			})
			reservation.Total = "" // It is for all journeys.
		}
	}
	return printTable(o.cmd, rows)
}

func (o *orderCommand) findReservations() ([]*station.Reservation, error) {
	ctx := o.cmd.Context()
	queries := o.app.Queries
	departureText := getStringFlag(o.cmd, "departure")
	switch {
	case departureText != "" && len(o.args) > 0:
		return nil, station.Errorf(station.CodeInvalid, "give a text to find or --departure, not both")
	case len(o.args) > 0:
		return queries.SearchReservations(ctx, o.actor, strings.Join(o.args, " "))
	case departureText == "":
		return queries.FindReservations(ctx, station.ReservationQuery{Seller: o.actor.Seller, OpenAt: queries.Now()})
	}
	departure, err := resolveDepartureID(o.cmd, o.app, departureText)
	if err != nil {
		return nil, err
	}
	reservations, err := queries.ListDepartureReservations(ctx, departure)
	return slices.DeleteFunc(reservations, func(reservation *station.Reservation) bool {
		return o.actor.Seller != "" && reservation.Seller != o.actor.Seller
	}), err
}

func (o *orderCommand) payReservation(sales *pos.Service, paymentTexts []string) error {
	id, err := station.ParseReservationID(o.args[0])
	if err != nil {
		return err
	}
	var body httpapi.PaymentRequest
	body.Payments, err = parsePaymentFlags(o.currency(), paymentTexts)
	if err != nil {
		return err
	}
	request := ticketing.PaymentRequest{Actor: o.actor, Key: o.key, Reservation: id}
	request.Payments, err = body.Parse(o.currency())
	if err != nil {
		return err
	}
	order, err := sales.PayReservation(o.cmd.Context(), request)
	if err != nil {
		return err
	}
	return o.printOrder(order)
}

func (o *orderCommand) releaseReservation(sales *pos.Service) error {
	id, err := station.ParseReservationID(o.args[0])
	if err != nil {
		return err
	}
	return sales.ReleaseReservation(o.cmd.Context(), o.actor, id)
}

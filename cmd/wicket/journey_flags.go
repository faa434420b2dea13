package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/httpapi"
	"wicket/station"
)

// journeyFlags are the flags that add journeys to the ride of an order.
type journeyFlags struct {
	onward          []string
	returnDeparture string
}

func (f *journeyFlags) addTo(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.onward, "then", nil,
		"DEPARTURE:TO, a further ride from the last destination; once for each change of bus")
	command.Flags().StringVar(&f.returnDeparture, "return", "",
		"the ID of a departure from the last destination back to the first stop")
}

// applyTo turns the ride of body into the first of its journeys, if the flags add any.
func (f *journeyFlags) applyTo(body *httpapi.OrderRequest) error {
	rides := f.onward
	if f.returnDeparture != "" {
		rides = append(slices.Clone(rides), f.returnDeparture+":"+body.From)
	}
	if len(rides) == 0 {
		return nil
	}
	last := httpapi.Journey{Departure: body.Departure, From: body.From, To: body.To, Seats: body.Seats, Hold: body.Hold}
	body.Journeys = []httpapi.Journey{last}
	for _, text := range rides {
		departure, to, _ := strings.Cut(text, ":")
		if to == "" {
			return station.Errorf(station.CodeInvalid, "--then %q names no stop; write it as DEPARTURE:TO", text)
		}
		last = httpapi.Journey{Departure: departure, From: last.To, To: to}
		body.Journeys = append(body.Journeys, last)
	}
	body.Departure = ""
	body.From = ""
	body.To = ""
	body.Hold = ""
	body.Seats = nil
	return nil
}

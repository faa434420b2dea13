package ticketing

import (
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
)

// ExtraRequest asks for Count units of an extra. Its JSON is part of a stored fingerprint.
type ExtraRequest struct {
	ID    station.ExtraID `json:"ID"`
	Count int             `json:"Count"`
}

// IsTicketless reports whether the request is for extras alone. Its Departure is then optional.
func (r SaleRequest) IsTicketless() bool { return len(r.Passengers) == 0 && len(r.Extras) > 0 }

// buildExtras returns the lines of requests and of the automatic fees for tickets, which may be empty.
func buildExtras(
	snapshot *catalog.Catalog, tickets []station.Ticket, requests []ExtraRequest,
) ([]station.Extra, error) {
	var extras []station.Extra
	for _, request := range requests {
		definition, err := checkExtraRequest(snapshot, request, extras)
		if err != nil {
			return nil, err
		}
		positions := listSeatedPositions(snapshot, tickets)
		for i, position := range positions[:min(len(positions), request.Count)] {
			// The units are distributed over the tickets in turn.
			count := (request.Count - i + len(positions) - 1) / len(positions)
			extras = append(extras, newExtra(snapshot, definition, count, position))
		}
	}
	for _, fee := range snapshot.Prices.Extras {
		for i := range tickets {
			appliesHere := fee.Stop == "" || snapshot.Timetable.Covers(fee.Stop, tickets[i].From)
			if fee.Automatic && appliesHere && tickets[i].Fare > 0 {
				extras = append(extras, newExtra(snapshot, fee, 1, i+1))
			}
		}
	}
	for i := range extras {
		extras[i].Line = i + 1
	}
	return extras, nil
}

// checkExtraRequest returns the definition that request names. earlier has the lines of the requests before it.
func checkExtraRequest(
	snapshot *catalog.Catalog, request ExtraRequest, earlier []station.Extra,
) (station.ExtraDefinition, error) {
	definition, err := snapshot.Prices.FindExtra(request.ID)
	id := string(definition.ID)
	switch {
	case err != nil:
		return definition, err
	case definition.Automatic:
		return definition, station.Errorf(station.CodeInvalid, "%s is added to each ticket by itself; leave it out", id)
	case request.Count < 1 || request.Count > station.MaxExtraCount:
		return definition, station.Errorf(station.CodeInvalid,
			"the count of %s must be from 1 to %d", id, station.MaxExtraCount)
	case slices.ContainsFunc(earlier, func(extra station.Extra) bool { return extra.ID == definition.ID }):
		return definition, station.Errorf(station.CodeInvalid, "%s is listed twice; list it once, with its count", id)
	}
	return definition, nil
}

// listSeatedPositions returns the positions, from 1, of the tickets that have a seat, or only 0 if there are none.
func listSeatedPositions(snapshot *catalog.Catalog, tickets []station.Ticket) []int {
	var positions []int
	for i := range tickets {
		if !snapshot.IsSeatless(tickets[i].FareType) {
			positions = append(positions, i+1)
		}
	}
	if positions == nil {
		return []int{0}
	}
	return positions
}

func newExtra(snapshot *catalog.Catalog, definition station.ExtraDefinition, count, ticketPosition int) station.Extra {
	extra := station.Extra{
		ID:             definition.ID,
		Count:          count,
		Amount:         definition.Price * station.Money(count),
		TaxRate:        snapshot.Rules.TaxPercent,
		NonRefundable:  definition.NonRefundable,
		ForCarrier:     definition.ForCarrier,
		TicketPosition: ticketPosition,
		State:          station.TicketIssued,
	}
	if definition.TaxRate != nil {
		extra.TaxRate = *definition.TaxRate
	}
	return extra
}

func quoteTicketlessSale(snapshot *catalog.Catalog, request SaleRequest, now time.Time) (Quote, error) {
	hasRide := request.From != "" || request.To != "" || len(request.Journeys) > 0
	if hasRide || len(request.Seats) > 0 || request.Hold != "" || request.Pickup {
		return Quote{}, station.Errorf(station.CodeInvalid,
			"an order of extras alone has no stops, seats, hold or pickup; add passengers, or leave those out")
	}
	quote, err := newQuote(snapshot, nil, request.Extras)
	if err != nil {
		return Quote{}, err
	}
	if request.Departure != 0 {
		return quote, assignDeparture(snapshot, quote.Extras, request.Departure, now)
	}
	for _, extra := range quote.Extras {
		if extra.ForCarrier {
			return Quote{}, station.Errorf(station.CodeInvalid,
				"%s is the carrier's revenue; choose the departure that it is for", string(extra.ID))
		}
	}
	return quote, nil
}

// assignDeparture records on extras that they are for the departure with id, which must not have ended.
func assignDeparture(snapshot *catalog.Catalog, extras []station.Extra, id station.DepartureID, now time.Time) error {
	departure, err := snapshot.FindDeparture(id)
	if err != nil {
		return err
	}
	if err := departure.CheckNotCancelled(); err != nil {
		return err
	}
	if now.After(departure.FullRoute().Arrives()) {
		return station.Errorf(station.CodeSalesClosed, "%s has left; choose a later departure",
			snapshot.FormatDeparture(departure))
	}
	for i := range extras {
		extras[i].Departure = departure.ID
		extras[i].Carrier = departure.Carrier
	}
	return nil
}

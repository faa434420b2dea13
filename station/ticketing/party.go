package ticketing

import (
	"slices"

	"wicket/station"
	"wicket/station/catalog"
)

// Party is the passengers and extras that a clerk has counted.
type Party struct {
	FareTypes []station.FareType // one for each passenger
	Extras    []ExtraRequest
}

// NewFullFareParty returns a party of count full fares.
func NewFullFareParty(count int) Party {
	return Party{FareTypes: slices.Repeat([]station.FareType{station.FareFull}, count)}
}

// CountFares returns how many passengers have fareType.
func (p Party) CountFares(fareType station.FareType) (count int) {
	for _, other := range p.FareTypes {
		if other == fareType {
			count++
		}
	}
	return count
}

// CountExtras returns how many units of an extra the party has.
func (p Party) CountExtras(id station.ExtraID) int {
	for _, extra := range p.Extras {
		if extra.ID == id {
			return extra.Count
		}
	}
	return 0
}

// CountSeats returns how many seats the party needs.
func (p Party) CountSeats(snapshot *catalog.Catalog) int {
	return len(slices.DeleteFunc(slices.Clone(p.FareTypes), snapshot.IsSeatless))
}

// GetDefaultFullFares returns the number of full fares to assume when none is stated:
// 1, or 0 beside another passenger with a seat.
func (p Party) GetDefaultFullFares(snapshot *catalog.Catalog) int {
	if p.CountSeats(snapshot) > p.CountFares(station.FareFull) {
		return 0
	}
	return 1
}

// Quote returns the price of the party on each of rides. It checks no rule of sale.
func (p Party) Quote(snapshot *catalog.Catalog, rides ...station.Ride) (Quote, error) {
	var tickets []station.Ticket
	for _, ride := range rides {
		for _, fareType := range p.FareTypes {
			ticket := station.Ticket{From: ride.From(), FareType: fareType}
			if err := priceTicket(snapshot, ride, &ticket); err != nil {
				return Quote{}, err
			}
			tickets = append(tickets, ticket)
		}
	}
	return newQuote(snapshot, tickets, p.Extras)
}

// CheckOffline returns the error that selling the party without the ledger would get for a fare type's limit.
func (p Party) CheckOffline(snapshot *catalog.Catalog) error {
	tickets := make([]station.Ticket, len(p.FareTypes))
	for i, fareType := range p.FareTypes {
		tickets[i].FareType = fareType
	}
	return CheckLimitsOffline(&station.Entry{FareLimits: listFareLimits(snapshot, tickets)})
}

// ListPassengers lists the party, if it can be one order on rides. The passengers have no names yet.
func (p Party) ListPassengers(snapshot *catalog.Catalog, rides ...station.Ride) ([]Passenger, error) {
	if err := checkPassengerCount(snapshot.Rules.PartyTickets, len(p.FareTypes)); err != nil {
		return nil, err
	}
	if _, err := p.Quote(snapshot, rides...); err != nil {
		return nil, err
	}
	passengers := make([]Passenger, len(p.FareTypes))
	tickets := make([]station.Ticket, len(p.FareTypes))
	for i, fareType := range p.FareTypes {
		passengers[i].FareType = fareType
		tickets[i] = station.Ticket{FareType: fareType, State: station.TicketIssued}
	}
	if err := CheckChildren(tickets); err != nil {
		return nil, err
	}
	return passengers, checkSeatless(snapshot, tickets)
}

func checkPassengerCount(limit, count int) error {
	if count < 1 || count > limit {
		return station.Errorf(
			station.CodeInvalid,
			"an order has from 1 to %d passengers; split a larger party",
			limit,
		)
	}
	return nil
}

// CheckChildren allows one free child for each full-fare adult on the same departure.
func CheckChildren(tickets []station.Ticket) error {
	for i := range tickets {
		if tickets[i].FareType != station.FareFreeChild {
			continue
		}
		departure := tickets[i].Departure
		if countTravellers(
			tickets,
			station.FareFreeChild,
			departure,
		) > countTravellers(
			tickets,
			station.FareFull,
			departure,
		) {
			return station.Errorf(
				station.CodeInvalid,
				"each free child must travel with a full-fare adult of the same order",
			)
		}
	}
	return nil
}

func countTravellers(tickets []station.Ticket, fareType station.FareType, departure station.DepartureID) int {
	count := 0
	for i := range tickets {
		ticket := &tickets[i]
		if ticket.FareType == fareType && ticket.Departure == departure && ticket.State.IsValidForTravel() {
			count++
		}
	}
	return count
}

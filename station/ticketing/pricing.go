package ticketing

import (
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
)

// Quote is the price of a sale.
type Quote struct {
	Tickets []station.Ticket // without numbers or seats
	Extras  []station.Extra  // with the automatic fees
	Total   station.Money    // before any rounding of cash
}

// QuoteSale checks request at the time now, apart from its payments and buyer, and returns its price.
func QuoteSale(snapshot *catalog.Catalog, request SaleRequest, now time.Time) (Quote, error) {
	_, quote, err := priceSale(snapshot, request, now)
	return quote, err
}

func priceSale(snapshot *catalog.Catalog, request SaleRequest, now time.Time) (itinerary, Quote, error) {
	if request.IsTicketless() {
		quote, err := quoteTicketlessSale(snapshot, request, now)
		return itinerary{}, quote, err
	}
	journeys, err := buildItinerary(snapshot, request, now)
	if err != nil {
		return itinerary{}, Quote{}, err
	}
	quote, err := newQuote(snapshot, journeys.tickets, request.Extras)
	return journeys, quote, err
}

func newQuote(snapshot *catalog.Catalog, tickets []station.Ticket, requests []ExtraRequest) (Quote, error) {
	extras, err := buildExtras(snapshot, tickets, requests)
	if err != nil {
		return Quote{}, err
	}
	quote := Quote{Tickets: tickets, Extras: extras, Total: station.SumExtras(extras)}
	for i := range tickets {
		quote.Total += tickets[i].Fare
	}
	return quote, nil
}

// priceTicket sets the fare and the tax rate of ticket on ride, and gives its fare type the stored spelling.
func priceTicket(snapshot *catalog.Catalog, ride station.Ride, ticket *station.Ticket) error {
	fareType, err := snapshot.Prices.FindFareType(ticket.FareType)
	if err != nil {
		return err
	}
	ticket.FareType = fareType.ID
	ticket.TaxRate = snapshot.Rules.TaxPercent
	ticket.Fare, err = snapshot.PriceFare(ride, fareType)
	return err
}

// listFareLimits returns the limits that the ledger must check when it issues tickets.
func listFareLimits(snapshot *catalog.Catalog, tickets []station.Ticket) []station.FareLimit {
	var limits []station.FareLimit
	for i := range tickets {
		fareType, _ := station.FindItem(snapshot.Prices.FareTypes, tickets[i].FareType)
		limit := station.FareLimit{Departure: tickets[i].Departure, FareType: fareType.ID, Limit: fareType.Limit}
		if limit.Limit > 0 && !slices.Contains(limits, limit) {
			limits = append(limits, limit)
		}
	}
	return limits
}

// CheckLimitsOffline rejects an entry with a fare type that has a limit, because only the ledger can count its tickets.
func CheckLimitsOffline(entry *station.Entry) error {
	if len(entry.FareLimits) == 0 {
		return nil
	}
	return station.Errorf(station.CodeNeedsLedger,
		"%s fares are limited on each bus, and only the ledger can count them; sell another fare type until it is back",
		string(entry.FareLimits[0].FareType))
}

// NewFareLimitError returns the error for entry, which the ledger has rejected for one of its FareLimits.
func NewFareLimitError(entry *station.Entry) error {
	if len(entry.FareLimits) > 1 {
		return station.Errorf(station.CodeSoldOut,
			"this would exceed a fare type's limit on a bus; sell another fare type or departure")
	}
	limit := entry.FareLimits[0]
	return station.Errorf(station.CodeSoldOut,
		"this would exceed the limit of %d %s fares on a bus; sell another fare type or departure",
		limit.Limit, string(limit.FareType))
}

// checkSeatless rejects a party in which nobody has a seat.
func checkSeatless(snapshot *catalog.Catalog, tickets []station.Ticket) error {
	if slices.ContainsFunc(tickets, func(ticket station.Ticket) bool { return !snapshot.IsSeatless(ticket.FareType) }) {
		return nil
	}
	return station.Errorf(station.CodeInvalid, "a %s fare has no seat; add a passenger who has one",
		string(tickets[0].FareType))
}

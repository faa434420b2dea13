package ticketing

import (
	"strings"
	"unicode"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/seating"
)

// Passenger is one traveller of a sale.
type Passenger struct {
	FareType station.FareType `json:"FareType"` // full if empty
	Name     string           `json:"Name"`
	ID       string           `json:"ID"` // an identity document's number; only a mask and a hash are kept
}

// SaleRequest asks for a ticket for each passenger on one ride, or on each of Journeys.
type SaleRequest struct {
	station.Actor `json:"-"`
	Key           station.IdempotencyKey `json:"-"`
	Departure     station.DepartureID    `json:"Departure"`
	From          station.StopID         `json:"From"`
	To            station.StopID         `json:"To"`
	Passengers    []Passenger            `json:"Passengers"`
	Payments      []station.Payment      `json:"Payments"` // one may leave its amount zero, for the rest
	Seats         []station.Seat         `json:"Seats"`    // optional
	Hold          seating.HoldID         `json:"Hold"`     // optional
	Buyer         station.Buyer          `json:"Buyer"`
	Pickup        bool                   `json:"Pickup"`
	// Journeys replaces Departure, From, To, Seats and Hold in an order of one or more rides.
	Journeys []Journey `json:"Journeys,omitempty"`
	// Extras are distributed over the tickets. Without Passengers they are sold alone.
	Extras []ExtraRequest `json:"Extras,omitempty"`
}

// BuildSale checks request and returns its draft. pickupPrefix begins the pickup code, if the order needs one.
func BuildSale(
	snapshot *catalog.Catalog, request SaleRequest, metadata station.Metadata, pickupPrefix int,
) (Draft, error) {
	itinerary, quote, err := priceSale(snapshot, request, metadata.At)
	if err != nil {
		return Draft{}, err
	}
	payments, err := snapshot.Prices.ValidatePayments(request.Payments, quote.Total)
	if err != nil {
		return Draft{}, err
	}
	buyer, err := request.Buyer.Validate()
	if err != nil {
		return Draft{}, err
	}
	entry := station.NewEntry(station.KindSale, metadata)
	entry.Order = &station.Order{Total: quote.Total, Buyer: buyer}
	entry.Tickets = itinerary.tickets
	entry.Extras = quote.Extras
	entry.FareLimits = listFareLimits(snapshot, entry.Tickets)
	entry.Payments = payments
	if request.IsTicketless() {
		entry.OrderID = station.NewTicketlessOrderID(metadata.At)
		entry.Order.ID = entry.OrderID
	}
	if request.Pickup {
		if buyer.Phone == "" {
			return Draft{}, newPickupPhoneError()
		}
		entry.Order.Pickup.Pool = station.NewCodePool(pickupPrefix, metadata.Day)
	}
	return Draft{Entry: entry, Seats: itinerary.seats}, nil
}

// PriceTickets checks the passengers and prices their tickets, which have no numbers or seats yet.
func PriceTickets(
	snapshot *catalog.Catalog,
	ride station.Ride,
	passengers []Passenger,
) (tickets []station.Ticket, total station.Money, err error) {
	tickets = make([]station.Ticket, len(passengers))
	for i, passenger := range passengers {
		tickets[i], err = buildTicket(snapshot, ride, passenger)
		if err != nil {
			return nil, 0, err
		}
		for _, other := range tickets[:i] {
			if !other.PassengerIDHash.IsZero() && other.PassengerIDHash == tickets[i].PassengerIDHash {
				return nil, 0, station.Errorf(
					station.CodeDuplicatePassenger,
					"two passengers have the ID %s; each needs their own",
					other.MaskedID,
				)
			}
		}
		total += tickets[i].Fare
	}
	if err := CheckChildren(tickets); err != nil {
		return nil, 0, err
	}
	return tickets, total, checkSeatless(snapshot, tickets)
}

func buildTicket(snapshot *catalog.Catalog, ride station.Ride, passenger Passenger) (ticket station.Ticket, err error) {
	ticket = station.Ticket{
		FareType: passenger.FareType,
		State:    station.TicketIssued,
		Version:  1,
	}
	ticket.AssignRide(ride, 0)
	if err := priceTicket(snapshot, ride, &ticket); err != nil {
		return ticket, err
	}
	ticket.Name, err = station.CleanName("name", passenger.Name)
	if err != nil {
		return ticket, err
	}
	id, err := station.CleanName("ID", passenger.ID)
	if err != nil {
		return ticket, err
	}
	id = normalizeID(id)
	if id != "" {
		ticket.MaskedID = maskID(id)
	}
	if !snapshot.Rules.RequiresRealName(ride.Departure) {
		return ticket, nil
	}
	if id != "" {
		ticket.PassengerIDHash = HashPassengerID(snapshot.Group, id)
	}
	return ticket, checkRealName(snapshot, ride, ticket)
}

// checkRealName exempts only passengers without a seat, who are small children and often have no document.
func checkRealName(snapshot *catalog.Catalog, ride station.Ride, ticket station.Ticket) error {
	isAnonymous := ticket.Name == "" || ticket.PassengerIDHash.IsZero()
	if isAnonymous && !snapshot.IsSeatless(ticket.FareType) && snapshot.Rules.RequiresRealName(ride.Departure) {
		return station.Errorf(
			station.CodeInvalid,
			"%s is a real-name line; give each passenger's name and ID",
			ride.Trip,
		)
	}
	return nil
}

// normalizeID removes everything but letters and digits from id, and converts it to upper case.
func normalizeID(id string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return -1
	}, station.NormalizeWidth(id))
}

// maskID shows at most a third of an ID, and at most its last four characters.
func maskID(id string) string {
	characters := []rune(id)
	return "****" + string(characters[len(characters)-min(4, len(characters)/3):])
}

// HashPassengerID returns the hash that a real-name ticket has for the ID number in text.
func HashPassengerID(group station.Group, text string) station.Digest {
	return group.Sign("rider", normalizeID(text))
}

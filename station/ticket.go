package station

import "time"

// ListFareTypes returns the fare type of each of tickets.
func ListFareTypes(tickets []Ticket) []FareType {
	types := make([]FareType, len(tickets))
	for i, ticket := range tickets {
		types[i] = ticket.FareType
	}
	return types
}

// TicketState is the stage of a ticket. Only an issued ticket can change, or a boarded
// one whose boarding is undone or whose departure is cancelled.
type TicketState string

// The states of a ticket.
const (
	TicketIssued    TicketState = "issued"
	TicketBoarded   TicketState = "boarded"
	TicketRefunded  TicketState = "refunded"
	TicketExchanged TicketState = "exchanged"
	TicketVoid      TicketState = "void"
)

// IsValidForTravel reports whether a ticket in this state has a place on the bus.
func (s TicketState) IsValidForTravel() bool { return s == TicketIssued || s == TicketBoarded }

// FareType is the ID of a FareTypeDefinition.
type FareType string

// The fare types of a new group.
const (
	FareFull      FareType = "full"
	FareHalf      FareType = "half"
	FareFreeChild FareType = "free" // without a seat, one to an adult
)

// Ticket is one passenger's ride.
type Ticket struct {
	Number          TicketNumber `json:"number"`
	Order           OrderID      `json:"order"`
	Departure       DepartureID  `json:"departure"`
	From            StopID       `json:"from"`
	To              StopID       `json:"to"`
	Legs            Legs         `json:"legs"`
	Seat            Seat         `json:"seat,omitempty"`
	Departs         time.Time    `json:"departs"` // as scheduled
	Trip            string       `json:"trip"`
	Route           string       `json:"route"`
	Carrier         string       `json:"carrier"`
	FareType        FareType     `json:"fare_type"`
	Fare            Money        `json:"fare"`
	TaxRate         Rate         `json:"tax_rate,omitempty"` // of the tax that Fare includes
	Name            string       `json:"name,omitempty"`
	MaskedID        string       `json:"masked_id,omitempty"`
	PassengerIDHash Digest       `json:"rider,omitzero"`     // the passenger's ID, hashed with the group's secret
	Replaces        TicketNumber `json:"replaces,omitempty"` // the ticket that was exchanged for this one
	State           TicketState  `json:"state"`
	Version         int          `json:"version"`

	// These two come from the entries that made and last changed the ticket.
	Sold    Metadata   `json:"-"`
	Changed LastChange `json:"-"`
}

// LastChange says when, where and for how much a ticket last changed.
type LastChange struct {
	Metadata
	Refunded Money
	Fee      Money
}

// Claim returns the ticket's claim on its seat.
func (t Ticket) Claim() Claim {
	return Claim{Departure: t.Departure, Seat: t.Seat, Legs: t.Legs, Kind: ClaimSold, Owner: int64(t.Number)}
}

// ListTicketClaims returns the claims of those tickets that have a seat.
func ListTicketClaims(tickets ...Ticket) []Claim {
	claims := make([]Claim, 0, len(tickets))
	for _, ticket := range tickets {
		if ticket.Seat != 0 {
			claims = append(claims, ticket.Claim())
		}
	}
	return claims
}

// AssignRide puts the ticket on a ride.
func (t *Ticket) AssignRide(ride Ride, seat Seat) {
	t.Departure = ride.ID
	t.Legs = ride.Legs
	t.Seat = seat
	t.Departs = ride.Calls[ride.Legs.From].Departs
	t.Trip = ride.Trip
	t.Route = ride.Route
	t.Carrier = ride.Carrier
}

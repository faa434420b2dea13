package httpapi

import (
	"wicket/station"
	"wicket/station/seating"
)

// Departure is a ride between two stops, with its fare and availability.
type Departure struct {
	ID               string  `json:"id"`
	DepartureTime    string  `json:"departs" format:"date-time" doc:"With any delay"`
	ArrivalTime      string  `json:"arrives" format:"date-time"`
	SeatsLeft        *int    `json:"seats_left" doc:"Counts allotted seats and not held ones; offline, only this terminal's. Null on an unreserved service"`
	Fare             *string `json:"fare" doc:"The full fare; null where none is set"`
	Currency         string  `json:"currency"`
	Trip             string  `json:"trip"`
	Route            string  `json:"route"`
	Carrier          string  `json:"carrier"`
	Gate             string  `json:"gate"`
	Status           string  `json:"status" enum:"running,stopped,cancelled,withdrawn"`
	OnSale           bool    `json:"on_sale"`
	NotOnSaleReason  string  `json:"why_not,omitempty" doc:"Why it is not on sale"`
	RequiresRealName bool    `json:"real_name" doc:"Each passenger needs a name and an ID"`

	Fares map[string]string `json:"fares,omitempty" doc:"By fare type, if the group defines any"`

	Counts seating.SeatCounts `json:"counts"`

	Stage        string         `json:"stage,omitempty" enum:"reported_in,boarding,departed" doc:"How far the bus has got at the boarding stop; left out until a dispatcher records that"`
	DelayMinutes *int           `json:"delay_minutes,omitempty" doc:"In a search between two stops, left out if zero"`
	To           station.StopID `json:"to,omitempty" doc:"In a search without to: the destination, to which the fare, seats and arrival refer"`
	ToName       string         `json:"to_name,omitempty"`
}

// Departures is the result of a search between two stops.
type Departures struct {
	Departures []Departure `json:"departures" nullable:"false"`
}

// Ticket is the JSON representation of a ticket.
type Ticket struct {
	Number        string `json:"number" example:"00000001"`
	Order         string `json:"order"`
	Departure     string `json:"departure"`
	From          string `json:"from"`
	To            string `json:"to"`
	Seat          string `json:"seat" doc:"Empty on an unreserved service; C1, C2 and so on for a free child"`
	Name          string `json:"name"`
	Fare          string `json:"fare" example:"45.00"`
	State         string `json:"state" enum:"issued,boarded,refunded,exchanged,void"`
	FareType      string `json:"fare_type"`
	DepartureTime string `json:"departs,omitempty" format:"date-time" doc:"With any delay or new time, while the ticket is valid"`
	Trip          string `json:"trip"`
	Carrier       string `json:"carrier"`
	MaskedID      string `json:"masked_id,omitempty"`
	Replaces      string `json:"replaces,omitempty" doc:"The ticket that was exchanged for this one"`
	Refunded      string `json:"refunded,omitempty" doc:"What a refund or a void paid back"`
	Fee           string `json:"fee,omitempty"`
	TicketCode    string `json:"pass,omitempty" doc:"The text of the QR code, while the ticket can board"`

	DepartureState
	IncludedTax
}

// Order is the JSON representation of an order.
type Order struct {
	ID         string    `json:"id" example:"949187772415000001"`
	State      string    `json:"state" enum:"paid,collected,refunded,void"`
	Total      string    `json:"total" doc:"The fares and extras of the sale, before any rounding of cash"`
	Currency   string    `json:"currency"`
	SoldAt     string    `json:"sold_at" format:"date-time"`
	PickupCode string    `json:"pickup_code,omitempty"`
	Buyer      Buyer     `json:"buyer,omitzero"`
	Tickets    []Ticket  `json:"tickets" nullable:"false"`
	Payments   []Payment `json:"payments" nullable:"false" doc:"Of the sale"`
	Extras     []Extra   `json:"extras,omitempty"`
}

// Receipt is the result of a refund, a void or a cancellation.
type Receipt struct {
	Refunded  string    `json:"refunded"`
	Fee       string    `json:"fee"`
	Order     string    `json:"order,omitempty"`
	Tickets   []Ticket  `json:"tickets" nullable:"false"`
	Payments  []Payment `json:"payments" nullable:"false" doc:"Negative where money goes back"`
	Extras    []Extra   `json:"extras,omitempty" doc:"Those that ended, which refunded includes"`
	SlipError string    `json:"slip_error,omitempty" doc:"Why the slip was not printed. The refund or void stands"`
}

// Difference is the fare difference that an exchange collects or pays back.
type Difference struct {
	Due      string    `json:"due" doc:"Negative where money goes back"`
	Fee      string    `json:"fee,omitempty" doc:"The exchange fee, which due includes"`
	Payments []Payment `json:"payments" nullable:"false"`
}

// ExchangedOrder is an order after an exchange.
type ExchangedOrder struct {
	Order
	Difference Difference `json:"difference"`
}

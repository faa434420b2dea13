package httpapi

import (
	"cmp"
	"math"
	"time"

	"wicket/station"
	"wicket/station/seating"
	"wicket/station/ticketing"
)

// Buyer is the person who pays for an order.
type Buyer struct {
	Name  string `json:"name,omitempty"`
	Phone string `json:"phone,omitempty"`
}

// Passenger is one traveller of an order.
type Passenger struct {
	FareType string `json:"fare_type,omitempty" doc:"One of /v1/prices, such as full, half or free; full if left out"`
	Name     string `json:"name,omitempty"`
	ID       string `json:"id,omitempty" doc:"An identity document's number. Only a mask and a hash are kept"`
}

// Payment is money that the seller has taken or paid back. Wicket only records it, and does not process it.
type Payment struct {
	Method    string `json:"method" doc:"One of /v1/prices, such as cash, card or wallet"`
	Amount    string `json:"amount,omitempty" doc:"One payment may leave it out, and pays the rest"`
	Reference string `json:"reference,omitempty" doc:"The card terminal's or wallet's own"`
	Rounding  string `json:"rounding,omitempty" readOnly:"true" doc:"The part of the amount that rounds cash"`
}

// OrderRequest is the body of a request to sell tickets.
type OrderRequest struct {
	Departure  string         `json:"departure,omitempty" doc:"Give this with from and to, or journeys"`
	From       string         `json:"from,omitempty"`
	To         string         `json:"to,omitempty"`
	Journeys   []Journey      `json:"journeys,omitempty" doc:"Several rides, all or nothing; each passenger gets a ticket for each"`
	Passengers []Passenger    `json:"passengers,omitempty" doc:"Left out for extras alone"`
	Extras     []ExtraRequest `json:"extras,omitempty" doc:"Their units are distributed over the tickets"`
	Payment    *Payment       `json:"payment,omitempty" doc:"Give this or payments"`
	Payments   []Payment      `json:"payments,omitempty" doc:"A split payment"`
	Seats      []string       `json:"seats,omitempty" doc:"These seats or none"`
	Hold       string         `json:"hold,omitempty"`
	Buyer      Buyer          `json:"buyer,omitzero"`
	Pickup     bool           `json:"pickup,omitempty" doc:"Draw a pickup code. It needs the buyer's phone"`
}

// HoldRequest is the body of a request to hold seats during a payment.
type HoldRequest struct {
	Departure  string   `json:"departure"`
	From       string   `json:"from"`
	To         string   `json:"to"`
	Count      int      `json:"count" minimum:"1"`
	Seats      []string `json:"seats,omitempty" doc:"These seats or none"`
	TTLSeconds *int     `json:"ttl_seconds,omitempty" minimum:"1"`
}

// Choice selects tickets of an order.
type Choice struct {
	Tickets []string `json:"tickets,omitempty" doc:"On an order's path; all that are still good, if left out"`
}

// RefundRequest is the body of a refund or its quote.
type RefundRequest struct {
	EndingChoice
	Method string `json:"method,omitempty" doc:"As the order was paid, if left out"`
	MaxFee string `json:"max_fee,omitempty" doc:"The fee that was quoted. A higher one refuses the refund"`
}

// ExchangeRequest is the body of an exchange or its quote. It names the new ride.
type ExchangeRequest struct {
	Choice
	Departure string   `json:"departure"`
	From      string   `json:"from,omitempty" doc:"As before, if left out"`
	To        string   `json:"to,omitempty" doc:"As before, if left out"`
	Seats     []string `json:"seats,omitempty"`
	Hold      string   `json:"hold,omitempty"`
	Payment   Payment  `json:"payment,omitzero" doc:"How a difference is paid or returned; as the order was paid, if left out"`
	MaxFee    string   `json:"max_fee,omitempty" doc:"The fee that was quoted. A higher one refuses the exchange"`
}

// Parse validates the request's syntax, and returns it without its actor and key.
func (r *OrderRequest) Parse(currency station.Currency) (ticketing.SaleRequest, error) {
	parseRides := r.parseRides
	if r.isTicketless() {
		parseRides = r.parseOptionalDeparture
	}
	request, err := parseRides()
	if err != nil {
		return ticketing.SaleRequest{}, err
	}
	request.Extras, err = parseSlice(r.Extras, ExtraRequest.parse)
	if err != nil {
		return ticketing.SaleRequest{}, err
	}
	request.Payments, err = PaymentRequest{Payment: r.Payment, Payments: r.Payments}.Parse(currency)
	if err != nil {
		return ticketing.SaleRequest{}, err
	}
	request.Passengers = mapSlice(r.Passengers, Passenger.parse)
	request.Buyer = station.Buyer(r.Buyer)
	request.Pickup = r.Pickup
	return request, nil
}

func (p Passenger) parse() ticketing.Passenger {
	return ticketing.Passenger{FareType: cmp.Or(station.FareType(p.FareType), station.FareFull), Name: p.Name, ID: p.ID}
}

func (p Payment) parse(currency station.Currency) (station.Payment, error) {
	payment := station.Payment{Method: station.PaymentMethod(p.Method), Reference: p.Reference}
	if p.Amount == "" {
		return payment, nil
	}
	amount, err := currency.ParseDecimal(p.Amount)
	if err != nil {
		return station.Payment{}, err
	}
	if amount == 0 { // In a station.Payment, zero means the remaining balance.
		return station.Payment{}, station.Errorf(station.CodeInvalid,
			"a payment's amount cannot be zero; leave the amount out to pay what is due")
	}
	payment.Amount = amount
	return payment, nil
}

// Parse validates the request's syntax, and returns it without its actor.
func (r *HoldRequest) Parse() (ticketing.HoldRequest, error) {
	ttl, err := parseTTL(r.TTLSeconds)
	if err != nil {
		return ticketing.HoldRequest{}, err
	}
	departure, err := parseRide(r.Departure, r.From, r.To)
	if err != nil {
		return ticketing.HoldRequest{}, err
	}
	seats, err := parseSlice(r.Seats, station.ParseSeat)
	if err != nil {
		return ticketing.HoldRequest{}, err
	}
	return ticketing.HoldRequest{
		Departure: departure,
		From:      station.StopID(r.From),
		To:        station.StopID(r.To),
		Count:     cmp.Or(r.Count, len(seats)),
		Seats:     seats,
		For:       ttl,
	}, nil
}

// parseTTL returns zero, which requests the longest hold, if seconds is nil.
func parseTTL(seconds *int) (time.Duration, error) {
	if seconds == nil {
		return 0, nil
	}
	if *seconds < 1 {
		return 0, station.Errorf(station.CodeInvalid, "ttl_seconds starts from 1; leave it out for the longest hold")
	}
	return time.Duration(min(*seconds, math.MaxInt32)) * time.Second, nil // min prevents an overflow.
}

// Parse validates the request's syntax, and returns it without its actor, key and tickets.
func (r *RefundRequest) Parse(currency station.Currency) (ticketing.RefundRequest, error) {
	maxFee, err := parseMaxFee(currency, r.MaxFee)
	if err != nil {
		return ticketing.RefundRequest{}, err
	}
	extraLines, err := r.parseExtraLines()
	return ticketing.RefundRequest{Method: station.PaymentMethod(r.Method), MaxFee: maxFee, ExtraLines: extraLines}, err
}

// parseMaxFee parses the limit on a fee. It is nil for an empty text, which sets no limit.
func parseMaxFee(currency station.Currency, text string) (limit *station.Money, err error) {
	if text != "" {
		limit = new(station.Money)
		*limit, err = currency.ParseDecimal(text)
	}
	return limit, err
}

// Parse validates the request's syntax, and returns it without its actor, key and tickets.
func (r *ExchangeRequest) Parse(currency station.Currency) (ticketing.ExchangeRequest, error) {
	departure, err := parseDeparture(r.Departure)
	if err != nil {
		return ticketing.ExchangeRequest{}, err
	}
	seats, err := parseSlice(r.Seats, station.ParseSeat)
	if err != nil {
		return ticketing.ExchangeRequest{}, err
	}
	payment, err := r.Payment.parse(currency)
	if err != nil {
		return ticketing.ExchangeRequest{}, err
	}
	maxFee, err := parseMaxFee(currency, r.MaxFee)
	if err != nil {
		return ticketing.ExchangeRequest{}, err
	}
	return ticketing.ExchangeRequest{
		MaxFee:    maxFee,
		Departure: departure,
		From:      station.StopID(r.From),
		To:        station.StopID(r.To),
		Seats:     seats,
		Hold:      seating.HoldID(r.Hold),
		Payment:   payment,
	}, nil
}

// ParseTicketNumbers parses each of texts as a ticket number. It returns nil if texts is empty.
func ParseTicketNumbers(texts []string) ([]station.TicketNumber, error) {
	return parseSlice(texts, station.ParseTicketNumber)
}

// parseRide parses departure, and checks that the stops from and to are present.
func parseRide(departure, from, to string) (station.DepartureID, error) {
	departureID, err := parseDeparture(departure)
	if err != nil {
		return 0, err
	}
	if err := requireField("from", from); err != nil {
		return 0, err
	}
	if err := requireField("to", to); err != nil {
		return 0, err
	}
	return departureID, nil
}

func parseDeparture(text string) (station.DepartureID, error) {
	if err := requireField("departure", text); err != nil {
		return 0, err
	}
	return station.ParseDepartureID(text)
}

func requireField(name, value string) error {
	if value == "" {
		return station.Errorf(station.CodeInvalid, "%s is missing; add it to the request", name)
	}
	return nil
}

// parseSlice applies parse to each of items. It returns nil if items is empty, so that a retry has the same
// idempotency fingerprint whether it omits the list or sends an empty one.
func parseSlice[From, To any](items []From, parse func(From) (To, error)) ([]To, error) {
	var values []To
	for _, item := range items {
		value, err := parse(item)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

package httpapi

import (
	"context"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/ticketing"
)

func (s *server) registerPriceOperations() {
	s.register(operation{
		id: "getPrices", pattern: "GET /v1/prices", summary: "List the fare types, extras and payment methods",
	}, s.getPrices)
	s.register(operation{
		id: "quoteSale", pattern: "POST /v1/orders/quote", summary: "Price an order, with its fees and tax",
	}, s.quoteSale)
	s.register(operation{
		id: "getReceipt", pattern: "GET /v1/orders/{id}/receipt", summary: "Show an order's receipt as text",
	}, s.getReceipt)
	s.register(operation{
		id: "printReceipt", pattern: "POST /v1/orders/{id}/receipt",
		summary: "Print an order's receipt on this terminal's printer",
	}, s.printReceipt)
}

// NamedItem is the ID and the names of a fare type, an extra or a payment method.
type NamedItem struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	ChineseName string `json:"name_zh"`
}

// FareType is a kind of passenger.
type FareType struct {
	NamedItem
	Percent   string `json:"percent,omitempty" doc:"Of the full fare. A departure's fares have the amounts"`
	Price     string `json:"price,omitempty"`
	TakesSeat bool   `json:"seat"`
	Limit     int    `json:"limit,omitempty" doc:"The most on one bus"`
}

// OfferedExtra is an extra or a fee that is on sale.
type OfferedExtra struct {
	NamedItem
	Price        string `json:"price"`
	IsRefundable bool   `json:"refundable"`
	Revenue      string `json:"revenue" enum:"station,carrier"`
	IsAutomatic  bool   `json:"automatic" doc:"It is added to each ticket that has a fare, and cannot be ordered"`
	Stop         string `json:"stop,omitempty" doc:"It is added only to tickets from this stop"`
}

// PaymentMethod is a way to pay.
type PaymentMethod struct {
	NamedItem
	NeedsReference bool `json:"needs_reference"`
}

// Prices lists what an order can have.
type Prices struct {
	Currency     string          `json:"currency"`
	FareTypes    []FareType      `json:"fare_types" nullable:"false"`
	Extras       []OfferedExtra  `json:"extras" nullable:"false"`
	Methods      []PaymentMethod `json:"payment_methods" nullable:"false"`
	SmallestCoin string          `json:"smallest_coin,omitempty" doc:"Cash is rounded to a multiple of it"`
}

func (s *server) getPrices(_ context.Context, caller principal, _ *struct{}) (Prices, error) {
	p := s.newPresenter(caller)
	return Prices{
		Currency:  p.Group.Currency.Code,
		FareTypes: mapSlice(p.Prices.FareTypes, p.presentFareType),
		Extras: mapSlice(p.Prices.Extras, func(extra station.ExtraDefinition) OfferedExtra {
			return OfferedExtra{
				NamedItem:    p.presentItem(extra.ID),
				Price:        p.formatMoney(extra.Price),
				IsRefundable: !extra.NonRefundable,
				Revenue:      station.FormatRevenue(extra.ForCarrier),
				IsAutomatic:  extra.Automatic,
				Stop:         string(extra.Stop),
			}
		}),
		Methods: mapSlice(p.Prices.Methods, func(method station.MethodDefinition) PaymentMethod {
			return PaymentMethod{NamedItem: p.presentItem(method.ID), NeedsReference: method.NeedsReference}
		}),
		SmallestCoin: p.formatNonZero(p.Prices.SmallestCoin),
	}, nil
}

func (p Presenter) presentItem[ID station.ItemID](id ID) NamedItem {
	item := p.DescribeItem(id)
	return NamedItem{ID: item.ID, Name: i18n.English.FormatItem(item), ChineseName: i18n.Chinese.FormatItem(item)}
}

func (p Presenter) presentFareType(fareType station.FareTypeDefinition) FareType {
	view := FareType{NamedItem: p.presentItem(fareType.ID), TakesSeat: !fareType.Seatless, Limit: fareType.Limit}
	if fareType.Percent != nil {
		view.Percent = fareType.Percent.String()
	}
	if fareType.Price != nil {
		view.Price = p.formatMoney(*fareType.Price)
	}
	return view
}

// presentFares returns the fare of each type that ride has. It is nil unless the group or its timetable defines any.
func (p Presenter) presentFares(ride station.Ride) map[string]string {
	if !ride.Priced || len(p.PriceList.FareTypes) == 0 && len(p.Timetable.TypeFares) == 0 {
		return nil
	}
	fares := map[string]string{}
	for _, fareType := range p.Prices.FareTypes {
		if fare, err := p.PriceFare(ride, fareType); err == nil {
			fares[string(fareType.ID)] = p.formatMoney(fare)
		}
	}
	return fares
}

// formatNonZero returns "" for zero, which omits the field.
func (p Presenter) formatNonZero(amount station.Money) string {
	if amount == 0 {
		return ""
	}
	return p.formatMoney(amount)
}

// IncludedTax is the tax that a price includes. It is left out if its rate is zero.
type IncludedTax struct {
	TaxPercent string `json:"tax_percent,omitempty"`
	Tax        string `json:"tax,omitempty" doc:"Included in the price"`
}

func (p Presenter) presentTax(rate station.Rate, gross station.Money) IncludedTax {
	if rate == 0 {
		return IncludedTax{}
	}
	return IncludedTax{TaxPercent: rate.String(), Tax: p.formatMoney(rate.ExtractTax(gross))}
}

// ExtraRequest asks for units of an extra.
type ExtraRequest struct {
	ID    string `json:"id"`
	Count *int   `json:"count,omitempty" minimum:"1" doc:"1 if left out"`
}

func (r ExtraRequest) parse() (ticketing.ExtraRequest, error) {
	request := ticketing.ExtraRequest{ID: station.ExtraID(r.ID), Count: 1}
	if r.Count != nil {
		request.Count = *r.Count
	}
	return request, requireField("extras.id", r.ID)
}

// isTicketless reports whether r is for extras alone.
func (r *OrderRequest) isTicketless() bool {
	hasRide := r.From != "" || r.To != "" || len(r.Journeys) > 0 || len(r.Seats) > 0 || r.Hold != ""
	return len(r.Passengers) == 0 && len(r.Extras) > 0 && !hasRide
}

// parseOptionalDeparture returns a request that has only the departure of r, if r names one.
func (r *OrderRequest) parseOptionalDeparture() (request ticketing.SaleRequest, err error) {
	if r.Departure != "" {
		request.Departure, err = station.ParseDepartureID(r.Departure)
	}
	return request, err
}

// Extra is a line of an order that is not a ticket.
type Extra struct {
	Line         int    `json:"line" doc:"Names it in a refund or a void"`
	ID           string `json:"id"`
	Count        int    `json:"count"`
	Amount       string `json:"amount" doc:"Of all its units"`
	State        string `json:"state" enum:"issued,refunded,exchanged,void"`
	IsRefundable bool   `json:"refundable"`
	Ticket       string `json:"ticket,omitempty" doc:"Left out if it was sold alone"`
	IncludedTax
}

func (p Presenter) presentExtra(extra station.Extra) Extra {
	view := Extra{
		Line:         extra.Line,
		ID:           string(extra.ID),
		Count:        extra.Count,
		Amount:       p.formatMoney(extra.Amount),
		State:        string(extra.State),
		IsRefundable: !extra.NonRefundable,
		IncludedTax:  p.presentTax(extra.TaxRate, extra.Amount),
	}
	if extra.Ticket != 0 {
		view.Ticket = extra.Ticket.String()
	}
	return view
}

// QuotedTicket is the price of a ticket that is not sold yet.
type QuotedTicket struct {
	Departure string `json:"departure"`
	FareType  string `json:"fare_type"`
	Fare      string `json:"fare"`
	IncludedTax
}

// SaleQuote is the price of an order. It keeps no seat and no price.
type SaleQuote struct {
	Total     string         `json:"total"`
	CashTotal string         `json:"cash_total" doc:"The total if all of it is paid in cash, which may be rounded"`
	Currency  string         `json:"currency"`
	Tickets   []QuotedTicket `json:"tickets" nullable:"false"`
	Extras    []Extra        `json:"extras" nullable:"false" doc:"With the automatic fees"`
}

type quoteSaleInput struct{ Body OrderRequest }

func (s *server) quoteSale(_ context.Context, caller principal, input *quoteSaleInput) (SaleQuote, error) {
	request, err := input.Body.Parse(s.currency())
	if err != nil {
		return SaleQuote{}, err
	}
	request.Actor = caller.actor()
	p := s.newPresenter(caller)
	quote, err := ticketing.QuoteSale(p.Catalog, request, s.sales.Now())
	if err != nil {
		return SaleQuote{}, err
	}
	return SaleQuote{
		Total:     p.formatMoney(quote.Total),
		CashTotal: p.formatMoney(quote.Total.RoundTo(p.Prices.SmallestCoin)),
		Currency:  p.Group.Currency.Code,
		Tickets: mapSlice(quote.Tickets, func(ticket station.Ticket) QuotedTicket {
			return QuotedTicket{
				Departure:   ticket.Departure.String(),
				FareType:    string(ticket.FareType),
				Fare:        p.formatMoney(ticket.Fare),
				IncludedTax: p.presentTax(ticket.TaxRate, ticket.Fare),
			}
		}),
		Extras: mapSlice(quote.Extras, p.presentExtra),
	}, nil
}

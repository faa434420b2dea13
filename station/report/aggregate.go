package report

import (
	"context"
	"strconv"
	"time"

	"wicket/station"
)

// Totals counts tickets and their amounts by what happened to them.
type Totals struct {
	// Sold includes the tickets that were refunded later, and excludes those that were voided.
	Sold   station.TicketTotal `json:"sold,omitzero"`
	Voided station.TicketTotal `json:"voided,omitzero"`
	// Refunded has the amount that was paid back.
	Refunded station.TicketTotal `json:"refunded,omitzero"`
	// Exchanged has the amount that was credited to new tickets, which are in Sold.
	Exchanged station.TicketTotal `json:"exchanged,omitzero"`
	Fees      station.Money       `json:"fees,omitzero"`
	// Extras is the amount of the extras that were sold, less that of those which ended. The fields above omit them.
	Extras station.Money `json:"extras,omitzero"`
	// Rounding is what the rounding of cash has gained.
	Rounding station.Money `json:"rounding,omitzero"`
}

// Net returns the amount sold, less the amounts paid back or credited. It equals the sum of the payments.
func (t Totals) Net() station.Money { return t.TicketNet() + t.Extras + t.Rounding }

// TicketNet returns the part of Net that is fares and their fees.
func (t Totals) TicketNet() station.Money {
	return t.Sold.Amount - t.Refunded.Amount - t.Exchanged.Amount
}

func (t Totals) add(other Totals) Totals { return t.addScaled(other, 1) }

func (t Totals) subtract(other Totals) Totals { return t.addScaled(other, -1) }

// addScaled returns t + factor*other.
func (t Totals) addScaled(other Totals, factor int) Totals {
	addTotal := func(a, b station.TicketTotal) station.TicketTotal {
		return station.TicketTotal{
			Tickets: a.Tickets + factor*b.Tickets,
			Amount:  a.Amount + station.Money(factor)*b.Amount,
		}
	}
	return Totals{
		Sold:      addTotal(t.Sold, other.Sold),
		Voided:    addTotal(t.Voided, other.Voided),
		Refunded:  addTotal(t.Refunded, other.Refunded),
		Exchanged: addTotal(t.Exchanged, other.Exchanged),
		Fees:      t.Fees + station.Money(factor)*other.Fees,
		Extras:    t.Extras + station.Money(factor)*other.Extras,
		Rounding:  t.Rounding + station.Money(factor)*other.Rounding,
	}
}

// toTotals returns the contribution of f to the grand total.
func (f *FactRow) toTotals() Totals {
	switch {
	case f.isPayment():
		return Totals{Rounding: f.Rounding}
	case f.Extra != "":
		return Totals{Extras: f.getSignedAmount()}
	}
	return f.countAs(1)
}

// countAs returns the totals of f as unitCount tickets.
func (f *FactRow) countAs(unitCount int) Totals {
	ticket := station.TicketTotal{Tickets: unitCount, Amount: f.Amount}
	reversal := station.TicketTotal{Tickets: -unitCount, Amount: -f.Amount}
	switch {
	case f.Reverted:
		return Totals{Sold: reversal}
	case f.State == station.TicketVoid:
		return Totals{Sold: reversal, Voided: ticket}
	case f.State == station.TicketRefunded:
		return Totals{Refunded: ticket, Fees: f.Fee}
	case f.State == station.TicketExchanged:
		return Totals{Exchanged: ticket, Fees: f.Fee}
	default:
		return Totals{Sold: ticket}
	}
}

// Aggregate is the grand total of some facts, and their totals by dimension. Aggregates are additive, so one can be
// stored and later facts merged into it.
type Aggregate struct {
	Total      Totals                                  `json:"total"`
	Paid       map[station.PaymentMethod]station.Money `json:"paid"` // received less paid back
	Breakdowns map[Dimension]map[string]Totals         `json:"lines"`
	Taxes      station.TaxTotals                       `json:"taxes,omitempty"`
}

func newAggregate() Aggregate {
	return Aggregate{
		Paid:       map[station.PaymentMethod]station.Money{},
		Breakdowns: map[Dimension]map[string]Totals{},
		Taxes:      station.TaxTotals{},
	}
}

// CountSoldInHour returns the number of tickets sold in hour (0 to 23) of the station's time zone.
func (a Aggregate) CountSoldInHour(hour int) int {
	return a.Breakdowns[DimensionHour][formatHourKey(hour)].Sold.Tickets
}

func (a Aggregate) getDayTotals(day station.Date) Totals {
	return a.Breakdowns[DimensionDay][day.String()]
}

func (a *Aggregate) addToBreakdown(dimension Dimension, key string, totals Totals) {
	if a.Breakdowns[dimension] == nil {
		a.Breakdowns[dimension] = map[string]Totals{}
	}
	a.Breakdowns[dimension][key] = a.Breakdowns[dimension][key].add(totals)
}

func (a *Aggregate) merge(other Aggregate) {
	a.Total = a.Total.add(other.Total)
	a.Taxes.Merge(other.Taxes)
	for method, amount := range other.Paid {
		a.Paid[method] += amount
	}
	for dimension, totalsByKey := range other.Breakdowns {
		for key, totals := range totalsByKey {
			a.addToBreakdown(dimension, key, totals)
		}
	}
}

// addDetails adds fact to the payments, the taxes and the breakdown of extras.
func (a *Aggregate) addDetails(fact *FactRow) {
	if fact.isPayment() {
		a.Paid[fact.Method] += fact.Amount
		return
	}
	a.Taxes.Add(fact.TaxRate, fact.getSignedAmount())
	if fact.Extra != "" {
		a.addToBreakdown(DimensionExtra, string(fact.Extra), fact.countAs(fact.ExtraCount))
	}
}

// originKey groups the facts that share a row in every breakdown by time, terminal or actor.
type originKey struct {
	day              station.Date
	hour             int
	terminal         station.TerminalID
	operator, seller string
}

func newOriginKey(fact *FactRow, zone *time.Location) originKey {
	timestamp := fact.At
	if fact.State == station.TicketVoid {
		timestamp = fact.SoldAt // A void removes the sale from the hour of the sale, as it does from its day.
	}
	return originKey{
		day:      fact.Day,
		hour:     timestamp.In(zone).Hour(),
		terminal: fact.Terminal,
		operator: fact.Operator,
		seller:   fact.Seller,
	}
}

// productKey groups the facts that share a row in every breakdown by what was sold.
type productKey struct {
	route, carrier string
	fareType       station.FareType
}

// groupedTotals sums totals by key. Its values are pointers, so that each fact costs one map lookup.
type groupedTotals[K comparable] map[K]*Totals

func (g groupedTotals[K]) add(key K, totals Totals) {
	sum := g[key]
	if sum == nil {
		sum = &Totals{}
		g[key] = sum
	}
	*sum = sum.add(totals)
}

// aggregateFacts sums the facts in scope whose business day is in period.
func (s Service) aggregateFacts(
	ctx context.Context, snapshot Snapshot, scope FactScope, period Period,
) (Aggregate, error) {
	zone := s.client.Catalog().Zone
	aggregate := newAggregate()
	byOrigin := groupedTotals[originKey]{}
	byProduct := groupedTotals[productKey]{}
	for fact, err := range snapshot.ScanFacts(ctx, scope) {
		if err != nil {
			return Aggregate{}, err
		}
		if !period.Contains(fact.Day) {
			continue
		}
		aggregate.addDetails(&fact)
		if fact.isPayment() && fact.Rounding == 0 {
			continue
		}
		totals := fact.toTotals()
		byOrigin.add(newOriginKey(&fact, zone), totals)
		byProduct.add(productKey{route: fact.Route, carrier: fact.Carrier, fareType: fact.FareType}, totals)
	}

	for key, totals := range byProduct {
		aggregate.addToBreakdown(DimensionRoute, key.route, *totals)
		aggregate.addToBreakdown(DimensionCarrier, key.carrier, *totals)
		aggregate.addToBreakdown(DimensionFareType, string(key.fareType), *totals)
	}
	for key, totals := range byOrigin {
		aggregate.Total = aggregate.Total.add(*totals)
		aggregate.addToBreakdown(DimensionDay, key.day.String(), *totals)
		aggregate.addToBreakdown(DimensionHour, formatHourKey(key.hour), *totals)
		aggregate.addToBreakdown(DimensionWindow, strconv.Itoa(int(key.terminal)), *totals)
		aggregate.addToBreakdown(DimensionClerk, key.operator, *totals)
		aggregate.addToBreakdown(DimensionSeller, key.seller, *totals)
	}
	return aggregate, nil
}

// aggregateDay sums the facts of one business day.
func (s Service) aggregateDay(ctx context.Context, snapshot Snapshot, day station.Date) (Aggregate, error) {
	return s.aggregateFacts(ctx, snapshot, FactScope{Day: day}, NewDayPeriod(day))
}

// formatHourKey returns the key of hour in the DimensionHour breakdown, such as "09:00". The keys are stored.
func formatHourKey(hour int) string {
	return time.Time{}.Add(time.Duration(hour) * time.Hour).Format("15:04")
}

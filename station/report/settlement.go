package report

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"wicket/station"
)

// Earnings divides the net revenue of the tickets of one or more departures, and of their carriers' extras.
type Earnings struct {
	DepartureCount, PassengerCount int
	Gross                          station.Money // the fares of the tickets that are valid for travel
	Extras                         station.Money // the extras that are the carrier's revenue and were not paid back
	Tax                            station.Money // included in Gross and Extras
	Commission                     station.Money // on Gross and Extras
	Charges                        station.Money // the station's fixed charge for each departure
	Fees                           station.Money // refund and exchange fees, which the station retains
	RefundsOwed                    station.Money // the fares and extras of a cancelled departure, not yet refunded
}

// GetCarrierShare returns the part of e that a statement has.
func (e Earnings) GetCarrierShare() station.CarrierShare {
	return station.CarrierShare{
		PassengerCount: e.PassengerCount,
		Gross:          e.Gross,
		Extras:         e.Extras,
		Tax:            e.Tax,
		Commission:     e.Commission,
		Charges:        e.Charges,
	}
}

// Payable returns the amount that is due to the carrier.
func (e Earnings) Payable() station.Money { return e.GetCarrierShare().Payable() }

// Net returns the sum of the amounts due to the carrier, the station and the passengers.
func (e Earnings) Net() station.Money { return e.Gross + e.Extras + e.Fees + e.RefundsOwed }

func (e Earnings) add(other Earnings) Earnings {
	return Earnings{
		DepartureCount: e.DepartureCount + other.DepartureCount,
		PassengerCount: e.PassengerCount + other.PassengerCount,
		Gross:          e.Gross + other.Gross,
		Extras:         e.Extras + other.Extras,
		Tax:            e.Tax + other.Tax,
		Commission:     e.Commission + other.Commission,
		Charges:        e.Charges + other.Charges,
		Fees:           e.Fees + other.Fees,
		RefundsOwed:    e.RefundsOwed + other.RefundsOwed,
	}
}

// DepartureEarnings is the earnings of one departure.
type DepartureEarnings struct {
	Departure     station.DepartureID
	DepartureTime time.Time
	Trip, Carrier string
	Earnings
}

// Merge adds other, which is a subtotal of the same departure, to d. The earlier time and the lesser trip name win.
func (d *DepartureEarnings) Merge(other DepartureEarnings) {
	d.Earnings = d.add(other.Earnings)
	if d.Trip == "" || other.Trip != "" && other.Trip < d.Trip {
		d.Trip = other.Trip
	}
	if d.DepartureTime.IsZero() || !other.DepartureTime.IsZero() && other.DepartureTime.Before(d.DepartureTime) {
		d.DepartureTime = other.DepartureTime
	}
}

// CarrierEarnings is one carrier's part of a settlement.
type CarrierEarnings struct {
	Name string
	Earnings
}

// Settlement is what carriers earned on the departures of a period. It equals the sum of their manifests.
type Settlement struct {
	Period
	Departures []DepartureEarnings
}

// GroupByCarrier returns the earnings of each carrier, sorted by name, and their total.
func (s Settlement) GroupByCarrier() (carriers []CarrierEarnings, total Earnings) {
	earningsByCarrier := map[string]Earnings{}
	for _, departure := range s.Departures {
		earningsByCarrier[departure.Carrier] = earningsByCarrier[departure.Carrier].add(departure.Earnings)
		total = total.add(departure.Earnings)
	}
	for _, name := range slices.Sorted(maps.Keys(earningsByCarrier)) {
		carriers = append(carriers, CarrierEarnings{Name: name, Earnings: earningsByCarrier[name]})
	}
	return carriers, total
}

// BuildSettlement returns the earnings of carrier's departures whose service date is in period, earliest first.
// An empty carrier selects all carriers.
func (s Service) BuildSettlement(ctx context.Context, period Period, carrier string) (Settlement, error) {
	departures, err := s.settleDepartures(ctx, period, carrier)
	if err != nil {
		return Settlement{}, err
	}
	isNamed := func(other string) bool { return station.IsSameCarrier(other, carrier) }
	if carrier != "" && len(departures) == 0 && !slices.ContainsFunc(s.client.Catalog().ListCarriers(), isNamed) {
		return Settlement{}, station.Errorf(station.CodeNotFound,
			"there is no carrier %q; `wicket report settlement` lists them", carrier)
	}
	slices.SortStableFunc(departures, func(a, b DepartureEarnings) int {
		return cmp.Or(a.DepartureTime.Compare(b.DepartureTime), cmp.Compare(a.Departure, b.Departure))
	})
	return Settlement{Period: period, Departures: departures}, nil
}

// NewShareEarnings returns the earnings whose GetCarrierShare is share, and that have nothing else.
func NewShareEarnings(share station.CarrierShare) Earnings {
	return Earnings{
		PassengerCount: share.PassengerCount,
		Gross:          share.Gross,
		Extras:         share.Extras,
		Tax:            share.Tax,
		Commission:     share.Commission,
		Charges:        share.Charges,
	}
}

package report

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"wicket/station"
)

// settleDepartures returns the earnings of carrier's departures whose service date is in period, in order of ID.
// An empty carrier selects all carriers.
func (s Service) settleDepartures(ctx context.Context, period Period, carrier string) ([]DepartureEarnings, error) {
	var history termsHistory
	var subtotals []DepartureEarnings
	err := s.readSnapshot(ctx, func(ctx context.Context, snapshot Snapshot) (err error) {
		history, err = s.readTermsHistory(ctx, snapshot, period)
		if err != nil {
			return err
		}
		subtotals, err = snapshot.ListDepartureEarnings(ctx, period)
		return err
	})
	if err != nil {
		return nil, err
	}
	subtotalsByDate := map[station.Date][]DepartureEarnings{}
	for _, subtotal := range subtotals {
		date := subtotal.Departure.Date()
		subtotalsByDate[date] = append(subtotalsByDate[date], subtotal)
	}
	var departures []DepartureEarnings
	for date := range period.days() {
		day := daySettler{service: s, history: history, date: date, carrier: carrier}
		settled, err := day.settleAll(ctx, subtotalsByDate[date])
		if err != nil {
			return nil, err
		}
		departures = append(departures, settled...)
	}
	return departures, nil
}

// daySettler computes the earnings of the departures of one service date.
type daySettler struct {
	service Service
	history termsHistory
	date    station.Date
	carrier string // empty for all carriers
	// operated is nil until a departure needs it.
	operated map[station.DepartureID]*station.Departure
}

func (d *daySettler) isSelected(carrier string) bool {
	return d.carrier == "" || station.IsSameCarrier(carrier, d.carrier)
}

// settleAll returns the earnings of the departures that have subtotals or were checked out.
func (d *daySettler) settleAll(ctx context.Context, subtotals []DepartureEarnings) ([]DepartureEarnings, error) {
	if err := d.history.catalog.LoadStoredDepartures(d.date); err != nil {
		return nil, err
	}
	// Only a stored departure can be cancelled, reassigned or checked out.
	stored := indexDepartures(d.history.catalog.ListStoredDepartures(d.date))
	subtotalsByID := groupByDeparture(subtotals)
	for id, departure := range stored {
		if departure.HasLeft(0) && subtotalsByID[id] == nil {
			subtotalsByID[id] = []DepartureEarnings{{Departure: id, Carrier: departure.Carrier}}
		}
	}
	var settled []DepartureEarnings
	for _, id := range slices.Sorted(maps.Keys(subtotalsByID)) {
		earnings, retainedFees := mergeSubtotals(subtotalsByID[id], stored[id])
		if d.isSelected(earnings.Carrier) {
			if err := d.settleDeparture(ctx, &earnings, stored[id]); err != nil {
				return nil, err
			}
			settled = append(settled, earnings)
		}
		for _, fees := range retainedFees {
			if d.isSelected(fees.Carrier) {
				settled = append(settled, fees)
			}
		}
	}
	return settled, nil
}

// settleDeparture applies its carrier's terms to earnings, and fills in the trip and the time of a departure that
// has no tickets. stored is nil if the departure is the timetable's.
func (d *daySettler) settleDeparture(
	ctx context.Context,
	earnings *DepartureEarnings,
	stored *station.Departure,
) error {
	hasTickets := !earnings.DepartureTime.IsZero()
	// ListDepartures may decode past timetables, so it is called only where it is needed.
	if d.operated == nil && (!hasTickets || d.history.dependsOnStart(earnings.Carrier, d.date)) {
		operated, err := d.service.ListDepartures(ctx, d.date)
		if err != nil {
			return err
		}
		d.operated = indexDepartures(operated)
	}
	start := earnings.DepartureTime
	if departure, found := d.operated[earnings.Departure]; found {
		start = departure.Calls[0].Departs
		if !hasTickets {
			earnings.DepartureTime = start
			earnings.Trip = departure.Trip
		}
	}
	earnings.applyTerms(d.history, stored, start)
	return nil
}

func groupByDeparture(subtotals []DepartureEarnings) map[station.DepartureID][]DepartureEarnings {
	byID := map[station.DepartureID][]DepartureEarnings{}
	for _, subtotal := range subtotals {
		byID[subtotal.Departure] = append(byID[subtotal.Departure], subtotal)
	}
	return byID
}

// mergeSubtotals adds up the subtotals of one departure, whose stored copy may be nil. A reassigned departure belongs
// to its present carrier, except for the fees of the tickets that ended under another: retainedFees has a row for
// each such carrier, as the daily report counts them.
func mergeSubtotals(
	subtotals []DepartureEarnings, stored *station.Departure,
) (merged DepartureEarnings, retainedFees []DepartureEarnings) {
	slices.SortFunc(subtotals, func(a, b DepartureEarnings) int { return cmp.Compare(a.Carrier, b.Carrier) })
	isReassigned := stored != nil && stored.IsReassigned
	merged = subtotals[0]
	merged.Earnings = Earnings{}
	if isReassigned {
		merged.Carrier = stored.Carrier
	}
	for _, subtotal := range subtotals {
		if isReassigned && subtotal.Carrier != merged.Carrier && subtotal.Fees != 0 {
			fees := subtotal
			fees.Earnings = Earnings{Fees: subtotal.Fees}
			retainedFees = append(retainedFees, fees)
			subtotal.Fees = 0
		}
		merged.Merge(subtotal)
	}
	return merged, retainedFees
}

// applyTerms computes the commission and the charge of a departure that was scheduled to leave at start. stored may be
// nil if the departure is the timetable's. A cancelled departure earns nothing: its gross is owed to its passengers.
func (d *DepartureEarnings) applyTerms(history termsHistory, stored *station.Departure, start time.Time) {
	if stored != nil && stored.IsCancelled() {
		d.Earnings = Earnings{Fees: d.Fees, RefundsOwed: d.Gross + d.Extras}
		return
	}
	isCheckedOut := stored != nil && stored.HasLeft(0)
	if isCheckedOut {
		if departedAt := stored.GetProgress(0).DepartedAt; !departedAt.IsZero() && departedAt.Before(start) {
			start = departedAt
		}
	}
	terms := history.findTerms(d.Carrier, d.Departure.Date(), start)
	d.DepartureCount = 1
	d.Commission = (d.Gross + d.Extras).ShareAt(terms.commission)
	if isCheckedOut || d.PassengerCount > 0 { // Nothing else shows that a bus ran.
		d.Charges = terms.charge
	}
}

package admin

import (
	"context"
	"iter"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/internal/sliceutil"
)

// checkFarePlausible returns NeedsApproval for a fare that is probably mistyped, unless actor has confirmed it.
// It reads every trip in the worst case, so it runs before UpdateCatalog blocks the terminals' commits.
func (s *Service) checkFarePlausible(ctx context.Context, actor station.Actor, fare station.FareOverride) error {
	if actor.Approver != "" || fare.Fare < 0 {
		return nil
	}
	if err := s.client.RefreshCatalog(ctx); err != nil {
		return station.ToUserError(err)
	}
	snapshot := s.Catalog()
	if err := checkFareScope(snapshot, fare); err != nil {
		return err
	}
	if fare.Percent != 0 || fare.From == "" {
		return checkWideFare(snapshot, fare)
	}
	references := listReferenceFares(snapshot, fare.From, fare.To, s.Today())
	if len(references) == 0 {
		references = listReferenceFares(snapshot, fare.To, fare.From, s.Today())
	}
	if len(references) == 0 {
		return checkFirstFare(snapshot, fare, s.Today())
	}
	if slices.ContainsFunc(
		references,
		func(reference station.Money) bool { return station.IsPlausibleAmount(fare.Fare, reference) },
	) {
		return nil
	}
	currency := snapshot.Group.Currency
	return station.Errorf(station.CodeNeedsApproval,
		"every full-fare ticket from %s to %s would cost %s, but the fare between these stops is %s; check the amount",
		snapshot.StopName(fare.From), snapshot.StopName(fare.To),
		currency.Format(fare.Fare), currency.Format(references[0]))
}

// checkWideFare checks a percentage, which is often mistyped as the increase alone, or an amount for all stops.
func checkWideFare(snapshot *catalog.Catalog, fare station.FareOverride) error {
	const minPlausibleRate, maxPlausibleRate = 51 * station.RatePerPercent, 2 * station.MaxRate
	switch {
	case fare.Percent == 0:
		return station.Errorf(station.CodeNeedsApproval,
			"every such ride would cost %s, however long it is; for a percentage, end the number with %%",
			snapshot.Group.Currency.Format(fare.Fare))
	case fare.Percent < minPlausibleRate || fare.Percent > maxPlausibleRate:
		return station.Errorf(
			station.CodeNeedsApproval,
			"tickets would cost %s%% of their usual fare; for an increase, begin the number with +",
			fare.Percent.String(),
		)
	}
	return nil
}

// listReferenceFares returns the positive fares from one stop to another: those in force, and the timetable's that
// they override, so that correcting a mistyped fare needs no confirmation.
func listReferenceFares(snapshot *catalog.Catalog, from, to station.StopID, today station.Date) []station.Money {
	fares := []station.Money{snapshot.FareOverrides[station.FareOverride{From: from, To: to}.RecordID()].Fare}
	for ride := range iterateTripRides(snapshot, from, to, today) {
		timetableFare, _ := snapshot.Timetable.Fare(ride.Departure, ride.Legs) // zero if there is none
		fares = append(fares, ride.Fare, timetableFare)
	}
	return slices.DeleteFunc(fares, func(fare station.Money) bool { return fare <= 0 })
}

// checkFirstFare checks a fare between stops that have none in either direction against the group's other fares,
// each scaled up if its ride is shorter. There is no lower limit, because a short ride may cost any fraction of them.
func checkFirstFare(snapshot *catalog.Catalog, fare station.FareOverride, today station.Date) error {
	duration := getRideDuration(snapshot, fare.From, fare.To, today)
	var highest station.Money
	for reference, referenceDuration := range iterateGroupFares(snapshot, today) {
		scale := max(1, float64(duration)/float64(max(referenceDuration, time.Minute)))
		if float64(fare.Fare) < float64(reference)*scale*station.ImplausibleFactor {
			return nil
		}
		highest = max(highest, reference)
	}
	if highest == 0 {
		return nil
	}
	currency := snapshot.Group.Currency
	return station.Errorf(station.CodeNeedsApproval,
		"every full-fare ticket from %s to %s would cost %s, but the highest other fare is %s; check the amount",
		snapshot.StopName(fare.From), snapshot.StopName(fare.To), currency.Format(fare.Fare), currency.Format(highest))
}

// iterateGroupFares yields each fare that a supervisor set and each trip's end-to-end fare, with the ride's duration.
func iterateGroupFares(snapshot *catalog.Catalog, today station.Date) iter.Seq2[station.Money, time.Duration] {
	return func(yield func(station.Money, time.Duration) bool) {
		for _, fare := range snapshot.FareOverrides {
			if !yield(fare.Fare, getRideDuration(snapshot, fare.From, fare.To, today)) {
				return
			}
		}
		for tripIndex := range snapshot.Timetable.Trips {
			start := sliceutil.First(snapshot.Timetable.Trips[tripIndex].Starts)
			ride := snapshot.Timetable.RepresentativeDeparture(tripIndex, start, today).FullRoute()
			fare, isPriced := snapshot.Timetable.Fare(ride.Departure, ride.Legs)
			if isPriced && !yield(fare, ride.Arrives().Sub(ride.Departs())) {
				return
			}
		}
	}
}

// getRideDuration returns the duration of the first trip from one stop to another, or zero if there is none.
func getRideDuration(snapshot *catalog.Catalog, from, to station.StopID, today station.Date) time.Duration {
	for ride := range iterateTripRides(snapshot, from, to, today) {
		return ride.Arrives().Sub(ride.Departs())
	}
	return 0
}

// iterateTripRides yields one ride for each trip from one stop to another, on the trip's nearest service date.
func iterateTripRides(snapshot *catalog.Catalog, from, to station.StopID, today station.Date) iter.Seq[station.Ride] {
	return func(yield func(station.Ride) bool) {
		for tripIndex := range snapshot.Timetable.IterateTripsFrom(from) {
			start := sliceutil.First(snapshot.Timetable.Trips[tripIndex].Starts)
			departure := snapshot.Timetable.RepresentativeDeparture(tripIndex, start, today)
			ride, isServed := snapshot.FindRideOn(departure, from, to)
			if isServed && !yield(ride) {
				return
			}
		}
	}
}

package catalog

import (
	"time"

	"wicket/station"
)

// LateSaleLimit is how long after departure a supervisor can still approve a sale.
const LateSaleLimit = time.Hour

// CheckOnSale returns the reason why actor cannot sell ride at the time now, or nil.
func (c *Catalog) CheckOnSale(ride station.Ride, now time.Time, actor station.Actor) error {
	closes := ride.Departs().Add(-station.Minutes(c.Rules.SaleClosesMinutes))
	if actor.Approver != "" {
		closes = ride.Departs().Add(LateSaleLimit)
	}
	opens := station.NewDate(ride.Departs()).Add(-c.Rules.SaleOpensDays)
	switch {
	case ride.IsCancelled():
		return station.Errorf(station.CodeSalesClosed, "%s is cancelled; choose another departure", ride.Trip)
	case ride.HasLeft(ride.Legs.From):
		return station.Errorf(
			station.CodeSalesClosed,
			"%s has left %s; choose a later departure",
			ride.Trip,
			c.StopName(ride.From()),
		)
	case ride.Status == station.DepartureStopped:
		return station.Errorf(
			station.CodeSalesClosed,
			"a supervisor has stopped sales for %s; choose another departure",
			ride.Trip,
		)
	case !now.Before(closes):
		return station.Errorf(
			station.CodeSalesClosed,
			"sales for %s closed at %s; choose a later departure",
			ride.Trip,
			c.FormatTime(closes),
		)
	case station.NewDate(now.In(ride.Departs().Location())) < opens:
		return station.Errorf(
			station.CodeSalesClosed,
			"%s goes on sale on %s; choose an earlier date",
			ride.Trip,
			opens.String(),
		)
	case !ride.Priced:
		return station.Errorf(
			station.CodeNoFare,
			"no fare is set from %s to %s; a supervisor can set one with `wicket fare set`",
			c.StopName(ride.From()),
			c.StopName(ride.To()),
		)
	}
	return nil
}

// CheckClerkSale is CheckOnSale for a clerk. If a supervisor could allow the sale, the error is NeedsApproval.
func (c *Catalog) CheckClerkSale(ride station.Ride, now time.Time, actor station.Actor) error {
	err := c.CheckOnSale(ride, now, actor)
	if err != nil && c.CheckOnSale(ride, now, station.Actor{Approver: string(station.RoleSupervisor)}) == nil {
		return station.Errorf(
			station.CodeNeedsApproval,
			"sales for %s have closed; choose a later departure, or ask a supervisor",
			ride.Trip,
		)
	}
	return err
}

// FindRideOnSale is FindRide followed by CheckOnSale.
func (c *Catalog) FindRideOnSale(
	id station.DepartureID,
	from, to station.StopID,
	now time.Time,
	actor station.Actor,
) (station.Ride, error) {
	ride, err := c.FindRide(id, from, to)
	if err != nil {
		return station.Ride{}, err
	}
	return ride, c.CheckOnSale(ride, now, actor)
}

package catalog

import (
	"slices"
	"strings"

	"wicket/station"
	"wicket/station/timetable"
)

// maxPlausibleCommission is the highest commission_percent that needs no confirmation.
const maxPlausibleCommission = 50 * station.RatePerPercent

// CheckRulesPlausible returns NeedsApproval if a value that differs from the catalog's is probably mistyped,
// unless actor has confirmed it.
func (c *Catalog) CheckRulesPlausible(actor station.Actor, updated station.Rules) error {
	if actor.Approver != "" {
		return nil
	}
	if err := c.CheckTermsPlausible(actor, c.Rules, updated); err != nil {
		return err
	}
	if err := c.checkPricingRulesPlausible(updated); err != nil {
		return err
	}
	if len(c.Timetable.Trips) == 0 { // before the first import there are no names to compare with
		return nil
	}
	accepted := slices.Collect(c.Rules.SplitRealNameRoutes())
	var unknown []string
	for name := range updated.SplitRealNameRoutes() {
		name = strings.TrimSpace(name)
		isAccepted := slices.ContainsFunc(accepted, func(other string) bool { return strings.TrimSpace(other) == name })
		if name != "" && name != "*" && !isAccepted && !c.hasRouteOrTrip(name) {
			unknown = append(unknown, name)
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	return station.Errorf(station.CodeNeedsApproval,
		"no route or trip is named %q, so it would make no ticket need a name and ID; check the spelling",
		strings.Join(unknown, ", "))
}

// hasRouteOrTrip reports whether Rules.RequiresRealName would match name in the timetable or on a stored departure.
func (c *Catalog) hasRouteOrTrip(name string) bool {
	for _, departure := range c.recent {
		if strings.EqualFold(name, departure.Route) || strings.EqualFold(name, departure.Trip) {
			return true
		}
	}
	return slices.ContainsFunc(c.Timetable.Trips, func(trip timetable.Trip) bool {
		return strings.EqualFold(name, trip.Name) || strings.EqualFold(name, c.Timetable.Routes[trip.Route].Name)
	})
}

// CheckTermsPlausible is CheckRulesPlausible for the rules that a carrier can have, which change from current.
func (c *Catalog) CheckTermsPlausible(actor station.Actor, current, updated station.Rules) error {
	if actor.Approver != "" {
		return nil
	}
	if updated.CommissionPercent > max(maxPlausibleCommission, current.CommissionPercent) {
		return station.Errorf(station.CodeNeedsApproval,
			"the station would keep %s%% of the fares of later departures, instead of %s%%; check the value",
			updated.CommissionPercent.String(), current.CommissionPercent.String())
	}
	if err := c.checkRisePlausible(current.DepartureCharge, updated.DepartureCharge); err != nil {
		return err
	}
	return c.checkRisePlausible(current.ExchangeFee, updated.ExchangeFee)
}

// checkRisePlausible returns NeedsApproval if updated is station.ImplausibleFactor times current or more.
// A current amount of zero is no reference.
func (c *Catalog) checkRisePlausible(current, updated station.DecimalAmount) error {
	currency := c.Group.Currency
	if current == "" || currency.ToMoney(updated)/station.ImplausibleFactor < currency.ToMoney(current) {
		return nil
	}
	return station.Errorf(station.CodeNeedsApproval, "the amount would rise from %s to %s; check the value",
		string(current), string(updated))
}

// checkPricingRulesPlausible checks the tax and the smallest coin of updated, where they have risen.
func (c *Catalog) checkPricingRulesPlausible(updated station.Rules) error {
	const (
		maxPlausibleTax = 30 * station.RatePerPercent
		// In minor units. It catches 5 for 0.05, and allows a whole unit in a currency with two decimals.
		maxPlausibleCoin station.Money = 100
	)
	if updated.TaxPercent > max(maxPlausibleTax, c.Rules.TaxPercent) {
		return station.Errorf(station.CodeNeedsApproval,
			"tickets would say that they include %s%% tax; check the value", updated.TaxPercent.String())
	}
	if c.Group.Currency.ToMoney(updated.SmallestCoin) > max(maxPlausibleCoin, c.Prices.SmallestCoin) {
		return station.Errorf(station.CodeNeedsApproval,
			"every cash payment would be rounded to a multiple of %s; check the value", string(updated.SmallestCoin))
	}
	return nil
}

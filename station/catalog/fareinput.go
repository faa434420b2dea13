package catalog

import (
	"strings"

	"wicket/station"
)

// FareScope is the rides of an override, as a supervisor types them. An empty field matches every ride.
type FareScope struct {
	From, To string
	Carrier  string
	Dates    string // one date, or FIRST..LAST
}

// ParseFareScope returns the override of scope, without a fare.
func (c *Catalog) ParseFareScope(scope FareScope) (override station.FareOverride, err error) {
	override = station.FareOverride{
		From:    c.ResolveStop(scope.From),
		To:      c.ResolveStop(scope.To),
		Carrier: scope.Carrier,
	}
	if scope.Dates == "" {
		return override, nil
	}
	first, last, isRange := strings.Cut(station.NormalizeWidth(scope.Dates), "..")
	if !isRange {
		last = first
	}
	override.FirstDate, err = station.ParseDate(first)
	if err != nil {
		return override, err
	}
	override.LastDate, err = station.ParseDate(last)
	if err == nil && override.LastDate < override.FirstDate {
		err = station.Errorf(station.CodeInvalid, "%s is after %s; give the first day, then the last", first, last)
	}
	return override, err
}

// ParseFareOverride returns the override of scope with fareText: an amount, a percentage of the usual fare
// such as 120%, or a change to it such as +20% or -10%.
func (c *Catalog) ParseFareOverride(scope FareScope, fareText string) (station.FareOverride, error) {
	override, err := c.ParseFareScope(scope)
	if err != nil {
		return override, err
	}
	text := station.NormalizeWidth(fareText)
	if !strings.HasSuffix(text, "%") {
		override.Fare, err = c.Group.Currency.Parse(fareText)
		return override, err
	}
	override.Percent, err = station.ParseRateUpTo(strings.TrimPrefix(text, "-"), station.MaxFareRate)
	if err != nil {
		return override, err
	}
	switch text[0] {
	case '+':
		override.Percent += station.MaxRate
	case '-':
		override.Percent = station.MaxRate - override.Percent
	}
	if override.Percent <= 0 || override.Percent > station.MaxFareRate {
		return override, station.Errorf(station.CodeInvalid,
			"a fare's percentage must be above 0 and at most %s; for free rides, give the amount 0",
			station.MaxFareRate.String())
	}
	return override, nil
}

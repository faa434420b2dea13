package timetable

import (
	"math"
	"slices"
	"strings"
	"time"

	"wicket/station"
)

// UnknownPrice is the Price of a rule whose rides cannot be priced, such as one in another currency. It loses to
// every price of the same priority, and keeps rules of a lower priority from pricing those rides.
const UnknownPrice station.Money = math.MaxInt64

// StopZonePrefix begins a fare zone that stands for one stop of a fare table. FareRule.Through ignores such zones.
const StopZonePrefix = "\x1fstop "

// FareRule prices the rides that match it. An empty field matches any ride. Of
// the rules that match, the highest priority wins, and then the lowest price.
type FareRule struct {
	Trip, Route, Network string   // at most one of these IDs is set
	Agency               string   // the carrier's ID
	From, To             string   // fare zones
	Through              []string // every fare zone that the ride touches, ascending
	Leaving, Arriving    string   // groups of timeframes
	Priority             int
	Price                station.Money
}

// TypeFares is the fares of one fare type. A type that the group has not defined is on sale where these price it.
type TypeFares struct {
	FareType station.FareType // as station.ParseID returns it
	Name     string           // as the file spells it
	Rules    []FareRule
}

// Timeframe is part of each day of a service, by the clock at the stop.
type Timeframe struct {
	Group       string
	Service     int // an index in Timetable.Services
	From, Until Seconds
}

type fareScope struct{ trip, route, network string }

type fareZones struct{ from, to string }

type routeName struct{ name, carrier string }

type ruleIndex map[fareScope]map[fareZones][]*FareRule

func newRuleIndex(rules []FareRule) ruleIndex {
	index := ruleIndex{}
	for i := range rules {
		rule := &rules[i]
		scope := fareScope{rule.Trip, rule.Route, rule.Network}
		zones := fareZones{rule.From, rule.To}
		if index[scope] == nil {
			index[scope] = map[fareZones][]*FareRule{}
		}
		index[scope][zones] = append(index[scope][zones], rule)
	}
	return index
}

type fareIndex struct {
	rules      ruleIndex
	typeRules  map[station.FareType]ruleIndex
	routes     map[routeName][]*Route
	timeframes map[string][]Timeframe
}

func (t *Timetable) indexFares() {
	index := fareIndex{
		rules:      newRuleIndex(t.Fares),
		typeRules:  map[station.FareType]ruleIndex{},
		routes:     map[routeName][]*Route{},
		timeframes: map[string][]Timeframe{},
	}
	for _, fares := range t.TypeFares {
		index.typeRules[fares.FareType] = newRuleIndex(fares.Rules)
	}
	for i, route := range t.Routes {
		name := routeName{route.Name, route.Carrier}
		index.routes[name] = append(index.routes[name], &t.Routes[i])
	}
	for _, frame := range t.Timeframes {
		index.timeframes[frame.Group] = append(index.timeframes[frame.Group], frame)
	}
	t.index.fares = index
}

// Fare returns the full fare for some legs of a departure, which may be a
// stored copy or an extra bus. It reports false when no rule matches.
func (t *Timetable) Fare(departure *station.Departure, legs station.Legs) (station.Money, bool) {
	if t.index.merge != nil {
		owner, ownDeparture := t.findFareOwner(departure, legs)
		return owner.Fare(&ownDeparture, legs)
	}
	return t.findFare(t.index.fares.rules, departure, legs)
}

// FindTypeFare is Fare for one of TypeFares.
func (t *Timetable) FindTypeFare(
	fareType station.FareType, departure *station.Departure, legs station.Legs,
) (station.Money, bool) {
	if t.index.merge != nil {
		owner, ownDeparture := t.findFareOwner(departure, legs)
		return owner.FindTypeFare(fareType, &ownDeparture, legs)
	}
	rules, found := t.index.fares.typeRules[fareType]
	if !found {
		return 0, false
	}
	return t.findFare(rules, departure, legs)
}

func (t *Timetable) findFare(rules ruleIndex, departure *station.Departure, legs station.Legs) (station.Money, bool) {
	calls := departure.Calls[legs.From : legs.To+1]
	// A later edition may have given the trip's ID to a trip of another route.
	if index, found := t.index.trips[departure.TripID]; found &&
		t.Routes[t.Trips[index].Route].Name == departure.Route {
		return t.findRouteFare(rules, departure.TripID, &t.Routes[t.Trips[index].Route], calls)
	}
	routes := t.index.fares.routes[routeName{departure.Route, departure.Carrier}]
	if len(routes) == 0 {
		return t.findRouteFare(rules, "", &Route{}, calls)
	}
	var prices []station.Money
	for _, route := range routes {
		if price, ok := t.findRouteFare(rules, "", route, calls); ok {
			prices = append(prices, price)
		}
	}
	// Routes of one name that disagree leave the ride without a fare, which is better than a guess.
	if len(slices.Compact(prices)) != 1 {
		return 0, false
	}
	return prices[0], true
}

func (t *Timetable) findRouteFare(
	index ruleIndex,
	trip string,
	route *Route,
	calls []station.Call,
) (station.Money, bool) {
	// The empty zone matches rules that name none. The buffers keep the slices off the heap.
	var fromBuffer, toBuffer [4]string
	from := append(append(fromBuffer[:0], t.getFareZones(calls[0].Stop)...), "")
	to := append(append(toBuffer[:0], t.getFareZones(calls[len(calls)-1].Stop)...), "")
	var best *FareRule
	for _, scope := range [...]fareScope{{trip: trip}, {route: route.ID}, {network: route.Network}, {}} {
		rules := index[scope]
		for pair := 0; rules != nil && pair < len(from)*len(to); pair++ {
			for _, rule := range rules[fareZones{from[pair/len(to)], to[pair%len(to)]}] {
				if rule.takesPrecedence(best) && t.matchesRule(rule, route, calls) {
					best = rule
				}
			}
		}
	}
	if best == nil || best.Price == UnknownPrice {
		return 0, false
	}
	return best.Price, true
}

func (r *FareRule) takesPrecedence(other *FareRule) bool {
	return other == nil || r.Priority > other.Priority || r.Priority == other.Priority && r.Price < other.Price
}

func (t *Timetable) matchesRule(rule *FareRule, route *Route, calls []station.Call) bool {
	return (rule.Agency == "" || rule.Agency == route.Agency) &&
		(rule.Leaving == "" || t.isInTimeframe(rule.Leaving, calls[0].Departs)) &&
		(rule.Arriving == "" || t.isInTimeframe(rule.Arriving, calls[len(calls)-1].Arrives)) &&
		(len(rule.Through) == 0 || slices.Equal(rule.Through, t.listFareZones(calls)))
}

func (t *Timetable) getFareZones(stop station.StopID) []string {
	if index, found := t.index.stops[t.CurrentStopID(stop)]; found {
		return t.Stops[index].FareZones
	}
	return nil
}

func (t *Timetable) listFareZones(calls []station.Call) []string {
	var zones []string
	for _, call := range calls {
		zones = append(zones, t.getFareZones(call.Stop)...)
	}
	zones = slices.DeleteFunc(zones, func(zone string) bool { return strings.HasPrefix(zone, StopZonePrefix) })
	slices.Sort(zones)
	return slices.Compact(zones)
}

func (t *Timetable) isInTimeframe(group string, instant time.Time) bool {
	hour, minute, second := instant.Clock()
	clock := Seconds(hour*3600 + minute*60 + second)
	return slices.ContainsFunc(t.index.fares.timeframes[group], func(frame Timeframe) bool {
		return frame.From <= clock && clock < frame.Until && t.Services[frame.Service].RunsOn(station.NewDate(instant))
	})
}

// HasTripFares reports whether any fare rule names the trip with tripID.
func (t *Timetable) HasTripFares(tripID string) bool {
	if t.index.merge != nil {
		return t.index.merge.hasEditionTripFares(tripID)
	}
	return t.index.fares.rules[fareScope{trip: tripID}] != nil
}

package feed

import (
	"strings"

	"wicket/station/timetable"
)

// ruleScope is the comparable form of the conditions of a fare rule.
type ruleScope struct {
	routeOrNetwork, from, to           string
	agency, through, leaving, arriving string
	priority                           int
}

func getRuleScope(rule *timetable.FareRule) ruleScope {
	return ruleScope{
		routeOrNetwork: rule.Route + rule.Network,
		from:           rule.From,
		to:             rule.To,
		agency:         rule.Agency,
		through:        strings.Join(rule.Through, "\n"),
		leaving:        rule.Leaving,
		arriving:       rule.Arriving,
		priority:       rule.Priority,
	}
}

// listEnclosingScopes returns s, and the scopes that have a wildcard for its route, origin or destination.
func (s ruleScope) listEnclosingScopes() []ruleScope {
	var scopes []ruleScope
	for _, routeOrNetwork := range []string{s.routeOrNetwork, ""} {
		for _, from := range []string{s.from, ""} {
			for _, to := range []string{s.to, ""} {
				scope := s
				scope.routeOrNetwork = routeOrNetwork
				scope.from = from
				scope.to = to
				scopes = append(scopes, scope)
			}
		}
	}
	return scopes
}

// indexCheapestRules maps each scope to the index of its cheapest rule in rules.
func indexCheapestRules(rules []timetable.FareRule) map[ruleScope]int {
	cheapestIndexes := map[ruleScope]int{}
	for index := range rules {
		scope := getRuleScope(&rules[index])
		if otherIndex, found := cheapestIndexes[scope]; !found || rules[index].Price < rules[otherIndex].Price {
			cheapestIndexes[scope] = index
		}
	}
	return cheapestIndexes
}

// reportFareTies warns of each pair of fares with different prices of which one matches all rides of the other.
func (g *gtfsParser) reportFareTies(fileName string) {
	type farePair struct{ fareID, otherFareID string }
	rules := g.timetable.Fares
	cheapestIndexes := indexCheapestRules(rules)
	reportedPairs := map[farePair]bool{}
	for index := range rules {
		price := rules[index].Price
		for _, scope := range getRuleScope(&rules[index]).listEnclosingScopes() {
			otherIndex, found := cheapestIndexes[scope]
			if !found {
				continue
			}
			otherPrice := rules[otherIndex].Price
			pair := farePair{fareID: g.fareIDs[index], otherFareID: g.fareIDs[otherIndex]}
			if price == otherPrice || max(price, otherPrice) == timetable.UnknownPrice || reportedPairs[pair] {
				continue
			}
			reportedPairs[pair] = true
			g.warn(sourcePosition{file: fileName},
				"fares %q (%s) and %q (%s) match the same rides; the cheaper is used",
				pair.fareID, g.Currency.Format(price), pair.otherFareID, g.Currency.Format(otherPrice))
		}
	}
}

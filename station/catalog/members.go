package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"wicket/station"
)

// ListOperators returns the operators, by ID.
func (c *Catalog) ListOperators() []station.Operator {
	return slices.SortedFunc(
		maps.Values(c.Operators),
		func(a, b station.Operator) int { return cmp.Compare(a.ID, b.ID) },
	)
}

// FindOperator returns an operator by ID, in any letter case.
func (c *Catalog) FindOperator(id string) (station.Operator, bool) {
	operator, ok := c.Operators[strings.ToLower(station.NormalizeWidth(id))]
	return operator, ok
}

// HasToken reports whether seller has an API token.
func (c *Catalog) HasToken(seller string) bool {
	for _, token := range c.Tokens {
		if token.Seller == seller {
			return true
		}
	}
	return false
}

// Terminal returns a terminal by its ID. One that is unknown is named after its ID.
func (c *Catalog) Terminal(id station.TerminalID) station.Terminal {
	if terminal, ok := c.terminals[id]; ok {
		return terminal
	}
	if id == station.SystemTerminalID {
		return station.Terminal{Name: "office", Kind: station.TerminalOffice}
	}
	return station.Terminal{ID: id, Name: "#" + strconv.Itoa(int(id))}
}

// ListActiveTerminals returns the terminals that are not retired, by name.
func (c *Catalog) ListActiveTerminals() []station.Terminal {
	terminals := slices.SortedFunc(
		maps.Values(c.terminals),
		func(a, b station.Terminal) int { return cmp.Compare(a.Name, b.Name) },
	)
	return slices.DeleteFunc(terminals, func(t station.Terminal) bool { return t.Retired })
}

// FindTerminalByName returns the active terminal of that name.
func (c *Catalog) FindTerminalByName(name string) (station.Terminal, error) {
	for _, terminal := range c.terminals {
		if !terminal.Retired && strings.EqualFold(terminal.Name, name) {
			return terminal, nil
		}
	}
	return station.Terminal{}, station.Errorf(
		station.CodeNotFound,
		"there is no terminal %q; `wicket status` lists them",
		name,
	)
}

// GetPickupPrefix returns the pickup-code prefix of a station.
// Stations are numbered in the order in which they join; after 99 they share pools.
func (c *Catalog) GetPickupPrefix(stationID station.StopID) int {
	prefixes := map[station.StopID]int{}
	for _, terminal := range c.terminals {
		prefixes[terminal.Station] = terminal.Prefix
	}
	return cmp.Or(prefixes[stationID], len(prefixes)%99+1)
}

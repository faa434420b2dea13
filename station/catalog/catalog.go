// Package catalog holds an immutable snapshot of a group's configuration: timetable, stored departures, fares, rules,
// terminals, operators and tokens. It answers which rides exist, what they cost and whether they are on sale.
package catalog

import (
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"wicket/station"
	"wicket/station/timetable"
)

// Catalog is everything that a sale is checked against, at one revision. It never changes.
type Catalog struct {
	station.CatalogVersion
	Group     station.Group
	Zone      *time.Location
	Rules     station.Rules
	Timetable *timetable.Timetable // the merge of Sources
	Sources   timetable.Sources
	PriceList station.PriceList // as it is stored
	Prices    Prices

	// These are keyed by their records' IDs.
	FareOverrides map[string]station.FareOverride
	Terminals     map[string]station.Terminal
	Tokens        map[string]station.Token
	Operators     map[string]station.Operator
	Webhooks      map[string]station.Webhook

	departures   map[string]*station.Departure   // the stored departures of recent and future dates
	terms        map[string]station.CarrierTerms // by station.NewCarrierKey, as carrierRules is
	carrierRules map[string]*station.Rules

	peers map[string]station.Peer // by their records' IDs

	recent       map[station.DepartureID]*station.Departure
	recentByDate map[station.Date][]*station.Departure
	replacedIDs  map[station.DepartureID]bool // the timetable's departures that a recent one replaces
	past         *DepartureCache
	terminals    map[station.TerminalID]station.Terminal

	overlay offlineOverlay

	scopedOverrides map[stopPair][]station.FareOverride
}

// WithRecords returns a copy of the catalog with records applied, and without offline changes. c may be nil.
func (c *Catalog) WithRecords(
	records []station.Record, version station.CatalogVersion, past *DepartureCache,
) (*Catalog, error) {
	next := c.WithoutOfflineChanges().clone()
	next.CatalogVersion = version
	next.past = past

	var sourceRecords []station.Record
	for _, record := range records {
		if record.Kind == station.RecordTimetable {
			sourceRecords = append(sourceRecords, record)
			continue
		}
		if err := next.applyRecord(record); err != nil {
			return nil, fmt.Errorf("decode %s %q of the catalog: %w", record.Kind, record.ID, err)
		}
	}
	if next.Zone == nil {
		zone, err := time.LoadLocation(next.Group.Timezone)
		if err != nil {
			return nil, fmt.Errorf("load the group's time zone: %w", err)
		}
		next.Zone = zone
	}
	if err := next.applySources(sourceRecords); err != nil {
		return nil, err
	}
	next.buildIndexes()
	next.indexPrices()
	if err := next.indexCarrierRules(); err != nil {
		return nil, err
	}
	return next, nil
}

// clone returns a catalog whose record maps can be changed without affecting c. c may be nil.
func (c *Catalog) clone() *Catalog {
	next := &Catalog{Rules: station.DefaultRules()}
	if c != nil {
		*next = *c
	}
	next.departures = cloneMap(next.departures)
	next.FareOverrides = cloneMap(next.FareOverrides)
	next.Terminals = cloneMap(next.Terminals)
	next.peers = cloneMap(next.peers)
	next.Tokens = cloneMap(next.Tokens)
	next.terms = cloneMap(next.terms)
	next.Operators = cloneMap(next.Operators)
	next.Webhooks = cloneMap(next.Webhooks)
	return next
}

func (c *Catalog) applyRecord(record station.Record) error {
	if c.past.covers(record) {
		return nil
	}
	switch record.Kind {
	case station.RecordGroup:
		return json.Unmarshal(record.Body, &c.Group)
	case station.RecordRules:
		c.Rules = station.DefaultRules() // The record omits some rules that have their default.
		return json.Unmarshal(record.Body, &c.Rules)
	case station.RecordPrices:
		c.PriceList = station.PriceList{} // Its slices belong to the previous catalog.
		return json.Unmarshal(record.Body, &c.PriceList)
	case station.RecordTerms:
		return decodeInto(c.terms, record)
	case station.RecordDeparture:
		return decodeInto(c.departures, record)
	case station.RecordFare:
		return decodeInto(c.FareOverrides, record)
	case station.RecordTerminal:
		return decodeInto(c.Terminals, record)
	case station.RecordPeer:
		return decodeInto(c.peers, record)
	case station.RecordToken:
		return decodeInto(c.Tokens, record)
	case station.RecordWebhook:
		return decodeInto(c.Webhooks, record)
	case station.RecordOperator:
		return decodeInto(c.Operators, record)
	default:
		return nil
	}
}

func (c *Catalog) buildIndexes() {
	c.recent = map[station.DepartureID]*station.Departure{}
	c.recentByDate = map[station.Date][]*station.Departure{}
	c.replacedIDs = map[station.DepartureID]bool{}
	for _, departure := range c.departures {
		c.recent[departure.ID] = departure
		c.recentByDate[departure.ID.Date()] = append(c.recentByDate[departure.ID.Date()], departure)
		c.replacedIDs[departure.Replaces] = true
	}
	c.terminals = map[station.TerminalID]station.Terminal{}
	for _, terminal := range c.Terminals {
		c.terminals[terminal.ID] = terminal
	}
}

// cloneMap is maps.Clone, except that it never returns nil.
func cloneMap[T any](source map[string]T) map[string]T {
	clone := make(map[string]T, len(source))
	maps.Copy(clone, source)
	return clone
}

// decodeInto stores record in table, or deletes it from table if its body is empty.
func decodeInto[T any](table map[string]T, record station.Record) error {
	if len(record.Body) == 0 {
		delete(table, record.ID)
		return nil
	}
	var value T
	err := json.Unmarshal(record.Body, &value)
	table[record.ID] = value
	return err
}

// BusinessDay returns the business day that contains the time at.
func (c *Catalog) BusinessDay(at time.Time) station.Date {
	local := at.In(c.Zone)
	if local.Hour() < c.Rules.DayCutHour {
		return station.NewDate(local).Add(-1)
	}
	return station.NewDate(local)
}

// StopName returns a stop's name, or its ID if the timetable lacks it.
func (c *Catalog) StopName(id station.StopID) string {
	if stop, ok := c.Timetable.Stop(id); ok && stop.Name != "" {
		return stop.Name
	}
	return string(id)
}

// CheckStop returns an error for a stop that is not in the timetable.
func (c *Catalog) CheckStop(id station.StopID) error {
	if len(c.Timetable.Stops) == 0 {
		return station.Errorf(station.CodeNotFound, "there is no timetable yet; run `wicket import` first")
	}
	if _, ok := c.Timetable.Stop(id); !ok {
		return station.Errorf(station.CodeNotFound, "there is no stop %q; `wicket stops` lists their IDs", string(id))
	}
	return nil
}

// FormatTime formats at for a message, in the group's time zone.
func (c *Catalog) FormatTime(at time.Time) string { return at.In(c.Zone).Format("2006-01-02 15:04") }

// ResolveStop returns the stop whose ID is text, or else the only one whose ID, code or name is text in
// any letter case and with or without accents. Any other text is returned unchanged, for CheckStop to reject.
func (c *Catalog) ResolveStop(text string) station.StopID {
	if _, exists := c.Timetable.Stop(station.StopID(text)); exists || text == "" {
		return station.StopID(text)
	}
	foldAccents := func(name string) string { return timetable.FoldName(station.Transliterate(name)) }
	for _, fold := range []func(string) string{station.NormalizeName, foldAccents} {
		if matches := c.listMatchingStops(fold(text), fold); len(matches) == 1 {
			return matches[0]
		}
	}
	return station.StopID(text)
}

// listMatchingStops returns the stops whose ID, code or name is foldedText after fold.
func (c *Catalog) listMatchingStops(foldedText string, fold func(string) string) []station.StopID {
	isMatch := func(name string) bool { return foldedText != "" && fold(name) == foldedText }
	var matches []station.StopID
	for _, stop := range c.Timetable.Stops {
		if isMatch(string(stop.ID)) || isMatch(stop.Code) || isMatch(stop.Name) {
			matches = append(matches, stop.ID)
		}
	}
	return matches
}

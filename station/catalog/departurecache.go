package catalog

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"wicket/station"
)

// RecentDays is the number of past days whose stored departures stay in memory. Older ones are
// read from the journal on demand, so that the start-up time does not grow with a group's age.
const RecentDays = 14

// ListCurrentRanges returns the records that a Catalog keeps in memory: all except the departures before since.
func ListCurrentRanges(since station.Date) []station.RecordRange {
	return []station.RecordRange{
		{Kind: station.RecordGroup},
		{Kind: station.RecordRules},
		{Kind: station.RecordTerms},
		{Kind: station.RecordTimetable},
		{Kind: station.RecordFare},
		{Kind: station.RecordPrices},
		{Kind: station.RecordTerminal},
		{Kind: station.RecordPeer},
		{Kind: station.RecordToken},
		{Kind: station.RecordWebhook},
		{Kind: station.RecordOperator},
		{Kind: station.RecordDeparture, From: formatDatePrefix(since)},
	}
}

// formatDatePrefix returns a string that sorts before the IDs of a date's departures, and after those of earlier dates.
func formatDatePrefix(date station.Date) string { return station.PadNumber(int64(date), 8) }

// DepartureCache caches the stored departures of the dates before since.
type DepartureCache struct {
	since station.Date
	read  func(...station.RecordRange) ([]station.Record, error)

	days     DateCache
	operated DateCache // the results of query.Service.ListDeparturesAsOperated, for any date
}

// DateCache holds the departures of a bounded number of service dates.
type DateCache struct {
	mu     sync.Mutex
	byDate map[station.Date][]*station.Departure
}

// Load returns the cached departures of date.
func (c *DateCache) Load(date station.Date) (departures []*station.Departure, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	departures, found = c.byDate[date]
	return departures, found
}

// Store caches the departures of date. It empties a full cache first.
func (c *DateCache) Store(date station.Date, departures []*station.Departure) {
	const maxDates = 64
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byDate == nil || len(c.byDate) == maxDates {
		c.byDate = map[station.Date][]*station.Departure{}
	}
	c.byDate[date] = departures
}

// NewDepartureCache returns a cache of the service dates before since, which loads their records with read.
func NewDepartureCache(
	since station.Date, read func(...station.RecordRange) ([]station.Record, error),
) *DepartureCache {
	return &DepartureCache{since: since, read: read}
}

func (c *DepartureCache) covers(record station.Record) bool {
	return record.Kind == station.RecordDeparture && record.ID < formatDatePrefix(c.since)
}

func (c *DepartureCache) loadDate(date station.Date) ([]*station.Departure, error) {
	departures, isCached := c.days.Load(date)
	if isCached {
		return departures, nil
	}
	records, err := c.read(station.RecordRange{
		Kind: station.RecordDeparture, From: formatDatePrefix(date), Until: formatDatePrefix(date + 1),
	})
	if err != nil {
		return nil, fmt.Errorf("read the departures of %s: %w", date, err)
	}
	for _, record := range records {
		if len(record.Body) == 0 {
			continue
		}
		departure := new(station.Departure)
		if err := json.Unmarshal(record.Body, departure); err != nil {
			return nil, fmt.Errorf("decode departure %s: %w", record.ID, err)
		}
		departures = append(departures, departure)
	}
	c.days.Store(date, departures)
	return departures, nil
}

// ListStoredDepartures returns the stored departures of a service date.
// For a past date that cannot be read it returns none; LoadStoredDepartures reports the error.
func (c *Catalog) ListStoredDepartures(date station.Date) []*station.Departure {
	if date >= c.past.since {
		return c.recentByDate[date]
	}
	departures, _ := c.past.loadDate(date)
	return departures
}

// FindStoredDeparture returns the departure that is stored under an ID, or nil.
func (c *Catalog) FindStoredDeparture(id station.DepartureID) *station.Departure {
	if id.Date() >= c.past.since {
		return c.recent[id]
	}
	departures := c.ListStoredDepartures(id.Date())
	if i := slices.IndexFunc(departures, func(d *station.Departure) bool { return d.ID == id }); i >= 0 {
		return departures[i]
	}
	return nil
}

// IsReplaced reports whether a stored departure is the same bus as the timetable's of that ID.
// Its service date may be a neighbouring one.
func (c *Catalog) IsReplaced(id station.DepartureID) bool {
	if c.replacedIDs[id] || id.Date() > c.past.since {
		return c.replacedIDs[id]
	}
	return slices.ContainsFunc([]int{0, -1, 1}, func(days int) bool {
		return slices.ContainsFunc(
			c.ListStoredDepartures(id.Date().Add(days)),
			func(d *station.Departure) bool { return d.Replaces == id },
		)
	})
}

// ListRecentDepartureIDs returns, in no order, the stored departures that the catalog keeps in memory.
func (c *Catalog) ListRecentDepartureIDs() []station.DepartureID {
	return slices.Collect(maps.Keys(c.recent))
}

// LoadStoredDepartures returns the error that keeps ListStoredDepartures from reading date, if there is one.
func (c *Catalog) LoadStoredDepartures(date station.Date) error {
	if date >= c.past.since {
		return nil
	}
	_, err := c.past.loadDate(date)
	return err
}

// OperatedCache returns the cache of departures as they ran. It is emptied with the cache of past departures.
func (c *Catalog) OperatedCache() *DateCache { return &c.past.operated }

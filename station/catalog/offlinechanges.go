package catalog

import (
	"slices"

	"wicket/station"
	"wicket/station/timetable"
)

// offlineOverlay is what a catalog has beyond the ledger's.
type offlineOverlay struct {
	base    *Catalog // the ledger's; nil if there are no changes
	changes []*station.OfflineChange
}

// ListOfflineChanges returns, in order, the changes that the catalog includes and the ledger lacks.
// The caller must not modify them.
func (c *Catalog) ListOfflineChanges() []*station.OfflineChange { return c.overlay.changes }

// WithoutOfflineChanges returns the catalog as the ledger has it. c may be nil.
func (c *Catalog) WithoutOfflineChanges() *Catalog {
	if c == nil || c.overlay.base == nil {
		return c
	}
	return c.overlay.base
}

// WithOfflineChanges returns the ledger's catalog with changes applied, in place of any others.
func (c *Catalog) WithOfflineChanges(changes []*station.OfflineChange) *Catalog {
	base := c.WithoutOfflineChanges()
	if len(changes) == 0 {
		return base
	}
	next := base.clone()
	next.past = NewDepartureCache(base.past.since, base.past.read)
	next.overlay.base = base
	next.overlay.changes = slices.SortedFunc(slices.Values(changes), station.CompareOfflineChanges)
	for _, change := range next.overlay.changes {
		current := next.departures[change.Departure.String()]
		if current == nil {
			current, _ = base.FindDeparture(change.Departure) // It is nil for an extra bus.
		}
		if updated, _ := change.Apply(current); updated != nil {
			next.departures[updated.ID.String()] = updated
		}
	}
	next.buildIndexes()
	return next
}

// The run key of an extra bus that is added offline is its terminal's slot, an index and offlineOrdinal.
const (
	offlineOrdinal    = timetable.OrdinalCount - 1
	offlineIndexCount = 100
	terminalSlotCount = station.RunKeys / timetable.OrdinalCount / offlineIndexCount
)

// ListSlotTerminals returns, sorted, the known terminals whose offline departure IDs have the same slot as those of
// terminal. A terminal that joins gets a slot to itself, but two of format 1 may share one.
func (c *Catalog) ListSlotTerminals(terminal station.TerminalID) []station.TerminalID {
	var terminals []station.TerminalID
	for id := range c.terminals {
		if id%terminalSlotCount == terminal%terminalSlotCount {
			terminals = append(terminals, id)
		}
	}
	slices.Sort(terminals)
	return terminals
}

// NextOfflineID returns an unused departure ID on date that only terminal can make.
func (c *Catalog) NextOfflineID(date station.Date, terminal station.TerminalID) (station.DepartureID, error) {
	terminals := c.ListSlotTerminals(terminal)
	slot := int64(terminal % terminalSlotCount)
	for index := slices.Index(terminals, terminal); index >= 0 && index < offlineIndexCount; index += len(terminals) {
		id := station.NewDepartureID(date, (slot*offlineIndexCount+int64(index))*timetable.OrdinalCount+offlineOrdinal)
		if c.FindStoredDeparture(id) == nil {
			return id, nil
		}
	}
	return 0, station.Errorf(station.CodeNeedsLedger,
		"this terminal cannot add another extra bus on %s without the ledger; use another terminal", date.String())
}

// IsOfflineID reports whether id has the form that NextOfflineID gives.
func IsOfflineID(id station.DepartureID) bool {
	return id.Run()%timetable.OrdinalCount == offlineOrdinal
}

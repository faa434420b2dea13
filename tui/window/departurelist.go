package window

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/pos"
	"wicket/station/query"
	"wicket/tui"
)

// listedAfterDeparture keeps a bus on the list a little after its time, for a supervisor's late sale.
const listedAfterDeparture = 10 * time.Minute

type route struct {
	from, to station.StopID
	date     station.Date
}

// departureRow is a departure on the list. Only those near the chosen one have their seats read.
type departureRow struct {
	query.Availability
	hasSeatCounts bool
}

func (l departureRow) isSellable() bool {
	return l.hasSeatCounts && l.Closed == nil && (l.SeatsLeft > 0 || l.IsUnreserved())
}

// departureList is a day's remaining departures, with the seat counts of a range of them.
type departureList struct {
	day            cachedRides
	rides          []station.Ride
	firstLoadedRow int // the row of the first availability
	availabilities []query.Availability
	cursor         int
	// connections is nil unless no bus goes direct. The element for each of rides then begins with that ride.
	connections []query.Connection
}

func (l departureList) getRow(row int) departureRow {
	if index := row - l.firstLoadedRow; index >= 0 && index < len(l.availabilities) {
		return departureRow{l.availabilities[index], true}
	}
	return departureRow{Availability: query.Availability{Ride: l.rides[row]}}
}

func (l departureList) findRow(id station.DepartureID) int {
	return slices.IndexFunc(l.rides, func(ride station.Ride) bool { return ride.ID == id })
}

// findFirstSellable returns the row of the first bus that is known to be on sale, or -1.
func (l departureList) findFirstSellable() int {
	for index, availability := range l.availabilities {
		if (departureRow{availability, true}).isSellable() {
			return l.firstLoadedRow + index
		}
	}
	return -1
}

// getRowRange returns the bounds of that many rows around one, as a table would scroll to them.
func (l departureList) getRowRange(row, rows int) (from, until int) {
	from = max(min(row-rows/2, len(l.rides)-rows), 0)
	return from, min(from+rows, len(l.rides))
}

// isRangeLoaded reports whether the seats are known for that many rows around one.
func (l departureList) isRangeLoaded(row, rows int) bool {
	from, until := l.getRowRange(row, rows)
	return from >= l.firstLoadedRow && until <= l.firstLoadedRow+len(l.availabilities)
}

// countVisibleRows is the most departures that the screen can show.
func (p *departurePicker) countVisibleRows() int {
	const otherLines = 10
	return max(p.w.Height, tui.MinHeight) - otherLines
}

// listRunner is Window.runBlocking or Window.runInBackground.
type listRunner func(func(context.Context) (departureList, error), func(departureList, error) tea.Cmd) tea.Cmd

// load lists the route's buses, with the seats of those around one, or else around the first that can be sold.
func (p *departurePicker) load(run listRunner, around station.DepartureID, onDone func() tea.Cmd) tea.Cmd {
	r := p.getRoute()
	sales := p.w.sales
	if r.to == "" {
		return nil
	}
	if r != p.loadedRoute || !p.isListFocused {
		p.since = sales.Now().Add(-listedAfterDeparture)
		if p.notBefore.After(p.since) {
			p.since = p.notBefore
		}
	}
	request := departureQuery{
		route:             r,
		cached:            p.day,
		since:             p.since,
		around:            around,
		visibleRows:       p.countVisibleRows(),
		offersConnections: p.offersConnections,
	}
	loadListing := func(ctx context.Context) (departureList, error) { return request.loadListing(ctx, sales) }
	return run(loadListing, func(list departureList, err error) tea.Cmd {
		switch {
		case r != p.getRoute(), r != p.loadedRoute && p.w.isBusy(): // The clerk has since chosen another route.
			return nil
		case err != nil:
			return p.w.showError(err)
		case r == p.loadedRoute && p.isListFocused && len(p.rides) > 0:
			if keptRow := list.findRow(p.rides[p.cursor].ID); keptRow >= 0 {
				list.cursor = keptRow
			}
		}
		p.loadedRoute = r
		p.departureList = list
		if onDone == nil {
			return nil
		}
		return onDone()
	})
}

// cachedRides is a route's whole day. It is kept between refreshes, and is valid while its catalog is current.
type cachedRides struct {
	catalog *catalog.Catalog
	route   route
	rides   []station.Ride // earliest first; shared, and never changed
}

// departureQuery is everything that a command needs to list buses.
type departureQuery struct {
	route             route
	cached            cachedRides
	since             time.Time
	around            station.DepartureID
	visibleRows       int
	offersConnections bool
}

func (q departureQuery) loadListing(ctx context.Context, sales *pos.Service) (list departureList, err error) {
	list.day = q.cached
	if snapshot := sales.Catalog(); snapshot != q.cached.catalog || q.route != q.cached.route {
		list.day = cachedRides{catalog: snapshot, route: q.route}
		list.day.rides, err = snapshot.ListRides(q.route.from, q.route.to, q.route.date)
		if err != nil {
			return list, err
		}
	}
	firstIndex, _ := slices.BinarySearchFunc(
		list.day.rides,
		q.since,
		func(ride station.Ride, at time.Time) int { return ride.Departs().Compare(at) },
	)
	list.rides = list.day.rides[firstIndex:]
	if len(list.rides) == 0 && q.offersConnections {
		err = q.loadConnections(ctx, sales, &list)
		return list, err
	}
	const spareRows = 6 // rows, so that not every step down the list reloads
	rows := q.visibleRows + spareRows
	loadAround := func(around int) (err error) {
		from, until := list.getRowRange(around, rows)
		list.firstLoadedRow = from
		list.availabilities, err = sales.LoadAvailability(ctx, list.rides[from:until])
		return err
	}
	list.cursor = list.findRow(q.around)
	for from := 0; list.cursor < 0 && from < len(list.rides); from += rows {
		if err := loadAround(from + rows/2); err != nil {
			return list, err
		}
		list.cursor = list.findFirstSellable()
	}
	list.cursor = max(list.cursor, 0)
	if !list.isRangeLoaded(list.cursor, q.visibleRows) {
		err = loadAround(list.cursor)
	}
	return list, err
}

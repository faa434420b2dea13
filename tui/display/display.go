// Package display is the waiting room's screen: the next departures from one station. It only reads.
//
// The rows come from the cached catalog, so they do not wait for a server. Two loops in the background refresh the
// catalog and the seat counts.
package display

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/station/query"
	"wicket/tui"
)

const (
	// DefaultFrameInterval is how long one page stays in one language.
	DefaultFrameInterval = 5 * time.Second

	tickInterval    = 250 * time.Millisecond
	catalogInterval = 500 * time.Millisecond
	// listInterval is how often an unchanged catalog is searched for departures that have come within dayHorizon.
	listInterval = time.Minute

	// The first page is filled from dayHorizon. Further pages have only the departures within pagingHorizon.
	dayHorizon    = 24 * time.Hour
	pagingHorizon = 2 * time.Hour
	maxPageCount  = 6
)

// Config has the dependencies and the settings of a Display.
type Config struct {
	Queries       *query.Service
	Station       station.StopID
	Languages     []i18n.Language // shown in turn; there is at least one
	FrameInterval time.Duration
}

// Display is the root Bubble Tea model.
type Display struct {
	tui.Renderer
	ctx    context.Context
	config Config

	snapshot *catalog.Catalog
	listedAt time.Time
	rides    []station.Ride // all that are announced, of which listShownRides returns the first
	seats    seatCounts

	// A frame is one page in one language.
	pageIndex, languageIndex int
	frameStartedAt           time.Time
}

// New returns a display. Its background reads end with ctx.
func New(ctx context.Context, config Config) *Display {
	d := &Display{ctx: ctx, config: config, frameStartedAt: time.Now()}
	d.Language = config.Languages[0]
	d.updateRides()
	return d
}

// Run shows a display on the terminal until Ctrl+C is pressed or the terminal is disconnected.
func Run(ctx context.Context, config Config) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return tui.Run(ctx, New(ctx, config))
}

type (
	tickMsg    struct{}
	catalogMsg struct{}
)

func scheduleTick() tea.Cmd {
	return tea.Every(tickInterval, func(time.Time) tea.Msg { return tickMsg{} })
}

func (d *Display) scheduleCatalogRefresh() tea.Cmd {
	return tea.Tick(catalogInterval, func(time.Time) tea.Msg {
		_ = d.config.Queries.FollowCatalog(d.ctx) // The loop of the seat counts detects and shows an outage.
		return catalogMsg{}
	})
}

// Init implements [tea.Model].
func (d *Display) Init() tea.Cmd {
	return tea.Batch(d.Renderer.Init(), scheduleTick(), d.scheduleCatalogRefresh(), d.scheduleSeatLoad(tickInterval))
}

// Update implements [tea.Model]. No key but Ctrl+C does anything, because passengers may reach the keyboard.
func (d *Display) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	d.HandleMessage(msg)
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		if msg.String() == "ctrl+c" {
			cmd = tea.Quit
		}
	case tickMsg:
		d.advanceFrame()
		cmd = scheduleTick()
	case catalogMsg:
		cmd = d.scheduleCatalogRefresh()
	case seatCounts:
		d.seats = msg
		cmd = d.scheduleSeatLoad(seatInterval)
	}
	d.updateRides()
	return d, cmd
}

// updateRides follows the clock and the cached catalog. It turns to the page of a departure that has changed.
func (d *Display) updateRides() {
	now := d.config.Queries.Now()
	d.rides = slices.DeleteFunc(d.rides, func(ride station.Ride) bool { return !catalog.IsAnnounced(ride, now) })
	if snapshot := d.config.Queries.Catalog(); snapshot != d.snapshot || now.Sub(d.listedAt).Abs() > listInterval {
		previous := d.rides
		d.snapshot = snapshot
		d.listedAt = now
		d.rides = snapshot.ListAnnouncedRides(d.config.Station, now, dayHorizon)
		d.showFirstChange(previous)
	}
	if d.pageIndex >= d.countPages() {
		d.pageIndex = 0
	}
}

func (d *Display) showFirstChange(previous []station.Ride) {
	previousByKey := make(map[rideKey]station.Ride, len(previous))
	for _, ride := range previous {
		previousByKey[newRideKey(ride)] = ride
	}
	index := slices.IndexFunc(d.listShownRides(), func(ride station.Ride) bool {
		old, wasListed := previousByKey[newRideKey(ride)]
		call := ride.Legs.From
		return wasListed &&
			(len(ride.ListChangesSince(old.Departure, ride.Legs)) > 0 || ride.GetStage(call) != old.GetStage(call))
	})
	if index >= 0 {
		d.pageIndex = index / d.newLayout().rowsPerPage
		d.frameStartedAt = time.Now()
	}
}

// advanceFrame shows the next language once the frame's time is over, and the next page after the last language.
func (d *Display) advanceFrame() {
	if time.Since(d.frameStartedAt) < d.config.FrameInterval {
		return
	}
	d.frameStartedAt = time.Now()
	d.languageIndex = (d.languageIndex + 1) % len(d.config.Languages)
	d.Language = d.config.Languages[d.languageIndex]
	if d.languageIndex == 0 {
		d.pageIndex = (d.pageIndex + 1) % d.countPages()
	}
}

// countPages returns how many pages the departures within pagingHorizon need, from 1 to maxPageCount.
func (d *Display) countPages() int {
	limit := d.config.Queries.Now().Add(pagingHorizon)
	rideCount := slices.IndexFunc(d.rides, func(ride station.Ride) bool { return getScheduledTime(ride).After(limit) })
	if rideCount < 0 {
		rideCount = len(d.rides)
	}
	rowsPerPage := d.newLayout().rowsPerPage
	return min(max((rideCount+rowsPerPage-1)/rowsPerPage, 1), maxPageCount)
}

// listShownRides returns the rides of all pages.
func (d *Display) listShownRides() []station.Ride {
	return d.rides[:min(len(d.rides), d.countPages()*d.newLayout().rowsPerPage)]
}

func getScheduledTime(ride station.Ride) time.Time { return ride.Calls[ride.Legs.From].Departs }

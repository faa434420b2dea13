package harness

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// Servers has the addresses of the ledger and of Redis. The zero value means standalone.
type Servers struct {
	MySQL string // a DSN
	Redis string // a URL
}

func (s Servers) formatFlags() []string {
	if s.MySQL == "" {
		return nil
	}
	return []string{"--mysql", s.MySQL, "--redis", s.Redis}
}

// TerminalKind is a value of `wicket join --kind`.
type TerminalKind string

// The kinds of terminal that sell without a clerk.
const (
	TerminalKiosk   TerminalKind = "kiosk"
	TerminalChannel TerminalKind = "channel"
)

// Group is a group of stations with a timetable.
type Group struct {
	AdminDir  DataDir // the data directory in which the group was created
	Servers   Servers
	Timetable Timetable
	dir       string // the parent of all its data directories
}

// CreateGroup creates a group under dir, and imports a timetable of the given size.
func CreateGroup(ctx context.Context, binary Binary, dir string, servers Servers, size TimetableSize) (*Group, error) {
	timetable, err := newTimetable(size)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the group's directory: %w", err)
	}
	adminDir := DataDir{Binary: binary, Path: filepath.Join(dir, "office")}
	initArgs := []string{"init", "--timezone", timetable.Zone.String(), "--currency", Currency}
	if _, err := adminDir.Run(ctx, append(initArgs, servers.formatFlags()...)...); err != nil {
		return nil, err
	}
	feedPath := filepath.Join(dir, "timetable.zip")
	if err := timetable.writeGTFS(feedPath); err != nil {
		return nil, fmt.Errorf("write the GTFS feed: %w", err)
	}
	if _, err := adminDir.Run(ctx, "import", feedPath, "--seats", strconv.Itoa(size.SeatCount), "--yes"); err != nil {
		return nil, err
	}
	return &Group{AdminDir: adminDir, Servers: servers, Timetable: timetable, dir: dir}, nil
}

// AddTerminal joins a terminal at stop, in a new data directory that connects to servers.
// If servers is zero, the group is standalone and the terminal uses AdminDir.
func (g *Group) AddTerminal(
	ctx context.Context, name, stop string, kind TerminalKind, servers Servers,
) (DataDir, error) {
	dataDir := g.AdminDir
	if servers != (Servers{}) {
		dataDir.Path = filepath.Join(g.dir, name)
	}
	joinArgs := []string{"join", "--name", name, "--station", stop, "--kind", string(kind)}
	_, err := dataDir.Run(ctx, append(joinArgs, servers.formatFlags()...)...)
	return dataDir, err
}

// ListDepartures returns the IDs of today's departures and of those on future days, each in time order.
func (g *Group) ListDepartures(ctx context.Context) (today, future []string, err error) {
	var ids []string
	for dayOffset := range 1 + FutureDayCount {
		dayIDs, err := g.ListDeparturesBetween(ctx, Stops[0], Stops[1], dayOffset)
		if err != nil {
			return nil, nil, err
		}
		ids = append(ids, dayIDs...)
	}
	size := g.Timetable.TimetableSize
	expectedCount := size.DeparturesToday + FutureDayCount*size.DeparturesPerFutureDay
	if len(ids) != expectedCount {
		return nil, nil, fmt.Errorf("wicket lists %d departures of the %d imported", len(ids), expectedCount)
	}
	return ids[:size.DeparturesToday], ids[size.DeparturesToday:], nil
}

// ListDeparturesBetween returns the IDs of the departures between two stops, dayOffset days from today, in time order.
func (g *Group) ListDeparturesBetween(ctx context.Context, from, to string, dayOffset int) ([]string, error) {
	var listing struct{ Departures []struct{ ID string } }
	date := g.Timetable.FormatDate(dayOffset)
	if err := g.AdminDir.RunJSON(ctx, &listing, "departures", "--from", from, "--to", to, "--date", date); err != nil {
		return nil, err
	}
	var ids []string
	for _, departure := range listing.Departures {
		ids = append(ids, departure.ID)
	}
	return ids, nil
}

// SetRule changes one of the group's rules.
func (g *Group) SetRule(ctx context.Context, name string, value int) error {
	_, err := g.AdminDir.Run(ctx, "rules", "set", name, strconv.Itoa(value))
	return err
}

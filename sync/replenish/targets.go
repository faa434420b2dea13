package replenish

import (
	"context"
	"maps"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
)

const (
	// targetsMaxAge is how long the list of departures on sale is reused while the catalog is unchanged.
	targetsMaxAge = time.Minute
	// historyDays is how many days of a bus's sales, before today and again after it, weight the stations on its way.
	historyDays = 7
	// historyBatchSize is few enough departures to count within the timeout of one call.
	historyBatchSize = 300
)

// targetCache has the departures from this station that are on sale, which are too many to list for each rebalance.
type targetCache struct {
	snapshot *catalog.Catalog
	listedAt time.Time // by the terminal's clock
	targets  map[station.DepartureID]target

	// boardings has the recent passengers from each call of a run. It is read again each day.
	boardings    map[int64]map[int]int
	boardingsDay station.Date
}

// listTargets returns a target for each departure that can have an allotment. The caller must not modify the map.
func (r *Replenisher) listTargets(ctx context.Context) (map[station.DepartureID]target, error) {
	cache := &r.targets
	snapshot := r.client.Catalog()
	now := r.client.Now()
	if cache.snapshot == snapshot && now.Sub(cache.listedAt).Abs() < targetsMaxAge {
		return cache.targets, nil
	}
	rides := r.listRidesOnSale(snapshot, now)
	stations := listSellingStations(snapshot, r.terminal.Station)
	if err := r.loadBoardings(ctx, snapshot, rides, stations); err != nil {
		return nil, err
	}
	nearUntil := now.Add(time.Duration(snapshot.Rules.AllotHours) * time.Hour)
	targets := make(map[station.DepartureID]target, len(rides))
	for _, ride := range rides {
		demand := newStationDemand(snapshot, ride.Departure, stations, cache.boardings[ride.ID.Run()])
		next := target{ride: ride, horizon: horizonNear, demand: demand}
		if ride.Departs().After(nearUntil) {
			next.horizon = horizonAdvance
		}
		next.inputs = newPlanInputs(next, &snapshot.Rules)
		targets[ride.ID] = next
	}
	cache.snapshot = snapshot
	cache.listedAt = now
	cache.targets = targets
	return targets, nil
}

// listRidesOnSale returns, for each departure with numbered seats that is on sale here, the ride to its last stop.
func (r *Replenisher) listRidesOnSale(snapshot *catalog.Catalog, now time.Time) []station.Ride {
	until := now.Add(time.Duration(snapshot.Rules.AllotHours) * time.Hour)
	if snapshot.Rules.AdvanceAllotPercent > 0 {
		until = now.AddDate(0, 0, snapshot.Rules.SaleOpensDays+1)
	}
	var rides []station.Ride
	for _, departure := range snapshot.ListDeparturesFrom(r.terminal.Station, now.Add(-station.MaxDelay), until) {
		ride, boardsHere := snapshot.FindOnwardRide(departure, r.terminal.Station)
		if boardsHere && !ride.IsUnreserved() && snapshot.CheckOnSale(ride, now, station.Actor{}) == nil {
			rides = append(rides, ride)
		}
	}
	return rides
}

// listSellingStations returns own and the stations at which a window or a kiosk has ever run.
// A station that is closed keeps its part, so that one station's opening changes no other's plans.
func listSellingStations(snapshot *catalog.Catalog, own station.StopID) []station.StopID {
	stations := []station.StopID{own}
	for _, terminal := range snapshot.ListActiveTerminals() {
		if published, _ := snapshot.FindPeer(terminal.ID); published.Address != "" {
			stations = append(stations, terminal.Station)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(stations)))
}

// loadBoardings reads the recent sales of those of rides that board at several of stations, once a day.
func (r *Replenisher) loadBoardings(
	ctx context.Context, snapshot *catalog.Catalog, rides []station.Ride, stations []station.StopID,
) error {
	cache := &r.targets
	today := r.client.Today()
	if cache.boardingsDay != today {
		cache.boardings = map[int64]map[int]int{}
		cache.boardingsDay = today
	}
	loaded := map[int64]map[int]int{}
	var nearby []station.DepartureID
	for _, ride := range rides {
		run := ride.ID.Run()
		isKnown := cache.boardings[run] != nil || loaded[run] != nil
		if isKnown || len(newStationDemand(snapshot, ride.Departure, stations, nil)) < 2 {
			continue
		}
		loaded[run] = map[int]int{}
		for day := range 2*historyDays + 1 {
			nearby = append(nearby, station.NewDepartureID(today.Add(day-historyDays), run))
		}
	}
	for chunk := range slices.Chunk(nearby, historyBatchSize) {
		counts, err := r.seatStore.CountBoardings(ctx, chunk)
		if err != nil {
			return station.WrapError("count the recent passengers of each station", err)
		}
		for _, count := range counts {
			loaded[count.Departure.Run()][count.Call] += count.PassengerCount
		}
	}
	maps.Copy(cache.boardings, loaded)
	return nil
}

// newPlanner returns a planner whose participants are this terminal and the running ones of its station.
func (r *Replenisher) newPlanner(ctx context.Context) allotmentPlanner {
	planner := allotmentPlanner{catalog: r.client.Catalog(), terminal: r.terminal, now: r.client.Now()}
	isAlive := r.client.ListAliveTerminals(ctx)
	planner.participants = []station.TerminalID{r.terminal.ID}
	for _, terminal := range planner.catalog.ListActiveTerminals() {
		if r.isStationPeer(terminal) && isAlive[terminal.ID] {
			planner.participants = append(planner.participants, terminal.ID)
		}
	}
	slices.Sort(planner.participants)
	return planner
}

// isStationPeer reports whether terminal is another one of this station that has an allotment.
func (r *Replenisher) isStationPeer(terminal station.Terminal) bool {
	return terminal.ID != r.terminal.ID && terminal.Station == r.terminal.Station && terminal.Kind.SellsOffline()
}

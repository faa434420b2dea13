package replenish

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"wicket/station"
)

// GiveUpSeats is for a terminal that stops while the ledger is reachable, after its handover and its last heartbeat.
// It releases the seats that are left, except that the last terminal of a station keeps the standby share.
// Unless wasRunning, the process was a single command, which takes no further seats.
func (r *Replenisher) GiveUpSeats(ctx context.Context, wasRunning bool) error {
	if r.client.IsStandalone() || !r.pipeline.Session.IsActive() || !wasRunning && len(r.inventory.Departures()) == 0 {
		return r.releaseDepartures(r.inventory.Departures())
	}
	heartbeats, err := r.client.Ledger.ListHeartbeats(ctx)
	if err != nil {
		return err
	}
	standby := map[station.DepartureID]target{}
	if r.terminal.Kind.SellsOffline() && r.isLastToStop(heartbeats) {
		standby, err = r.listStandbyTargets(ctx)
		if err != nil {
			return err
		}
	}
	if err := r.releaseOutside(standby); err != nil {
		return err
	}
	planner := allotmentPlanner{
		catalog: r.client.Catalog(), terminal: r.terminal, participants: []station.TerminalID{r.terminal.ID},
		now: r.client.Now(), isStopping: true, onlyReleases: !wasRunning,
	}
	if err := r.rebalanceTargets(ctx, planner, slices.Collect(maps.Values(standby))); err != nil {
		return err
	}
	_, err = r.releaseAllOrphans(ctx)
	return err
}

// isLastToStop reports whether no other terminal of the station is running, or has stopped after this one.
// Of terminals that stop together, that is true for one, because each reads after it has written its heartbeat.
func (r *Replenisher) isLastToStop(heartbeats []station.Heartbeat) bool {
	var own station.Heartbeat
	for _, heartbeat := range heartbeats {
		if heartbeat.Terminal == r.terminal.ID {
			own = heartbeat
		}
	}
	snapshot := r.client.Catalog()
	return !slices.ContainsFunc(heartbeats, func(other station.Heartbeat) bool {
		order := cmp.Or(other.ReceivedAt.Compare(own.ReceivedAt), cmp.Compare(other.Terminal, own.Terminal))
		return r.isStationPeer(snapshot.Terminal(other.Terminal)) && (other.IsAlive() || order > 0)
	})
}

// listStandbyTargets returns the targets from now to the end of the next business day.
func (r *Replenisher) listStandbyTargets(ctx context.Context) (map[station.DepartureID]target, error) {
	targets, err := r.listTargets(ctx)
	if err != nil {
		return nil, err
	}
	snapshot := r.client.Catalog()
	lastDay := r.client.Today().Add(1)
	standby := map[station.DepartureID]target{}
	for id, candidate := range targets {
		if snapshot.Rules.StandbyPercent > 0 && snapshot.BusinessDay(candidate.ride.Departs()) <= lastDay {
			candidate.horizon = horizonStandby
			standby[id] = candidate
		}
	}
	return standby, nil
}

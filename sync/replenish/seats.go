package replenish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"wicket/station"
	"wicket/station/storage"
)

const (
	// rebalanceBatchSize is enough departures for grants to share transactions, and too few to delay sales.
	rebalanceBatchSize = 32
	// slowLinkBatchSize replaces it on a slow link, where a sale waits for the bytes of a grant before it.
	slowLinkBatchSize = 4
)

// RebalanceSeats brings the terminal's allotment to its share of each departure whose plan is due.
func (r *Replenisher) RebalanceSeats(ctx context.Context) error {
	if r.client.IsStandalone() {
		return nil
	}
	if !r.pipeline.Session.IsActive() {
		return r.releaseDeparted()
	}
	r.inventory.ForgetSeenBefore(r.client.Today().Add(-seenLeaseDays))
	if err := r.releaseWithheldSeats(ctx); err != nil {
		return err
	}
	if !r.terminal.Kind.SellsOffline() {
		return r.releaseDepartures(r.inventory.Departures()) // It fetched them for sales that then failed.
	}
	targets, err := r.listTargets(ctx)
	if err != nil {
		return err
	}
	r.schedule.retain(targets)
	if err := r.releaseOutside(targets); err != nil {
		return err
	}
	planner := r.newPlanner(ctx)
	return r.rebalanceTargets(ctx, planner, r.listDueTargets(planner, targets))
}

// releaseOutside releases the seats on the departures that are not in targets.
func (r *Replenisher) releaseOutside(targets map[station.DepartureID]target) error {
	return r.releaseDepartures(slices.DeleteFunc(r.inventory.Departures(), func(departure station.DepartureID) bool {
		_, isTarget := targets[departure]
		return isTarget
	}))
}

// releaseDeparted releases the seats of the departures that have left this station. Offline, all others are kept.
func (r *Replenisher) releaseDeparted() error {
	if !r.client.Clock.IsSynchronized() {
		return nil // The local clock may be wrong, and seats that are released offline cannot be taken again.
	}
	snapshot := r.client.Catalog()
	now := r.client.Now()
	tomorrow := r.client.Today().Add(1)
	return r.releaseDepartures(slices.DeleteFunc(r.inventory.Departures(), func(id station.DepartureID) bool {
		if id.Date() > tomorrow {
			return true
		}
		departure, err := snapshot.FindDeparture(id)
		if err != nil {
			return true
		}
		ride, boardsHere := snapshot.FindOnwardRide(departure, r.terminal.Station)
		return boardsHere && !ride.Departs().Before(now)
	}))
}

// listDueTargets returns those of targets whose plan is due, earliest first.
func (r *Replenisher) listDueTargets(planner allotmentPlanner, targets map[station.DepartureID]target) []target {
	reclaimCount := planner.catalog.Terminal(r.terminal.ID).ReclaimCount
	participants := fmt.Sprint(planner.participants)
	var due []target
	for id, candidate := range targets {
		candidate.inputs.reclaimCount = reclaimCount
		candidate.inputs.epoch = planner.catalog.Epoch
		if candidate.horizon == horizonNear {
			candidate.inputs.participants = participants
		}
		if !r.schedule.isDue(id, candidate.inputs) {
			continue
		}
		isDesignated := rotateTerminals(planner.participants, id)[0] == r.terminal.ID
		if candidate.horizon == horizonNear || isDesignated || r.inventory.HasDeparture(id) {
			due = append(due, candidate)
		}
	}
	slices.SortFunc(due, func(a, b target) int { return a.ride.Departs().Compare(b.ride.Departs()) })
	return due
}

// rebalanceTargets plans and applies the share of each of targets, and schedules their next plans.
func (r *Replenisher) rebalanceTargets(ctx context.Context, planner allotmentPlanner, targets []target) error {
	isLinkSlow := r.client.LedgerBreaker.IsLinkSlow() && !planner.isStopping
	batchSize := rebalanceBatchSize
	if isLinkSlow {
		batchSize = slowLinkBatchSize
	}
	for chunk := range slices.Chunk(targets, batchSize) {
		start := time.Now()
		plans, err := r.planAllotments(ctx, planner, chunk)
		if err != nil {
			return err
		}
		if err := r.applyPlans(ctx, planner.catalog.Revision, plans); err != nil {
			return err
		}
		for i, plan := range plans {
			isSettled := !plan.isShort && len(plan.orphaned)+len(plan.lost)+len(plan.excess) == 0
			r.schedule.record(plan.departure, chunk[i].inputs, isSettled)
		}
		if isLinkSlow {
			select { // This leaves half of the link to sales.
			case <-ctx.Done():
			case <-time.After(time.Since(start)):
			}
		}
	}
	return nil
}

// planAllotments returns a plan for each of targets. It plans no grant where a release was requested just now.
func (r *Replenisher) planAllotments(
	ctx context.Context, planner allotmentPlanner, targets []target,
) ([]*allotmentPlan, error) {
	isStillSynced, err := r.uploadAndWatch(ctx)
	if err != nil {
		return nil, err
	}
	owned := map[station.DepartureID][]station.Claim{}
	departures := make([]station.DepartureID, len(targets))
	for i, target := range targets {
		departures[i] = target.ride.ID
		owned[target.ride.ID] = r.inventory.Seats(target.ride.ID)
	}
	requests, err := r.listReleaseRequests(ctx, releaseRequestTTL)
	if err != nil {
		return nil, err
	}
	seatMaps, err := r.client.LoadSeatMaps(ctx, departures)
	if err != nil {
		return nil, err
	}
	r.deleteExpiredClaims(ctx, seatMaps)
	plans := make([]*allotmentPlan, len(targets))
	for i, target := range targets {
		id := target.ride.ID
		plans[i] = planner.buildPlan(target, seatMaps[id], owned[id])
		if slices.ContainsFunc(requests, func(request station.Claim) bool { return request.Departure == id }) {
			plans[i].grants = nil
			plans[i].fetches = nil
		}
		if err := r.releaseOrphans(plans[i].orphaned, isStillSynced); err != nil {
			return nil, err
		}
	}
	return plans, nil
}

func (r *Replenisher) applyPlans(ctx context.Context, revision station.Revision, plans []*allotmentPlan) error {
	now := r.client.Now()
	var lost, excess, fetches []station.Claim
	for _, plan := range plans {
		lost = append(lost, r.inventory.RemoveSeats(plan.departure, now.Add(station.HoldHorizon), plan.isLost)...)
		excess = append(excess, plan.excess...)
		for _, claim := range plan.fetches {
			if r.transfers.IsReachable(claim.Holder()) {
				fetches = append(fetches, claim)
			}
		}
	}
	discardErr := r.pipeline.DiscardResources(station.ReservedResources{Seats: lost})
	if err := errors.Join(discardErr, r.releaseClaims(excess)); err != nil {
		return err
	}
	var changes errgroup.Group // Concurrent grants share a transaction.
	changes.Go(func() error { return r.transfers.FetchInBulk(ctx, fetches) })
	for _, plan := range plans {
		if len(plan.grants) > 0 {
			changes.Go(func() error { return r.commitGrant(revision, plan) })
		}
	}
	return changes.Wait()
}

func (r *Replenisher) commitGrant(revision station.Revision, plan *allotmentPlan) error {
	entry := r.pipeline.NewEntry(station.KindStock)
	entry.RemovedClaims = plan.expired
	entry.AddedClaims = plan.grants
	err := r.pipeline.Commit(entry, revision)
	if errors.Is(err, storage.ErrSeatTaken) || errors.Is(err, storage.ErrTombstoned) {
		return nil // The next plan starts from the new seat map.
	}
	if err != nil {
		return station.WrapError("commit a grant of seats", err)
	}
	r.client.MirrorClaims(plan.expired, plan.grants)
	return nil
}

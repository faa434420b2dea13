package replenish

import (
	"context"

	"wicket/station"
)

// An orphan is a lease that the ledger shows as this terminal's, and that the inventory lacks. Usually its
// transfer never arrived. It is released only if nothing that the ledger has yet to get can explain it.

// seenLeaseDays is how long after a departure's service date its seen leases are remembered.
const seenLeaseDays = 2

// uploadAndWatch uploads the backlog, and returns a function that reports whether the ledger then had
// all of this terminal's entries, and no seat has entered or left the inventory since.
func (r *Replenisher) uploadAndWatch(ctx context.Context) (isStillSynced func() bool, err error) {
	checkoutsBefore, isCheckoutInFlight := r.inventory.CountCheckouts()
	if err := r.uploader.Upload(ctx); err != nil {
		return nil, err
	}
	wasSynced := !isCheckoutInFlight && r.pipeline.UnsyncedCount() == 0 &&
		len(r.pipeline.ListInDoubt()) == 0 && !r.pipeline.Session.HasOpenLoss()
	return func() bool {
		checkoutsAfter, _ := r.inventory.CountCheckouts()
		return wasSynced && checkoutsAfter == checkoutsBefore && r.pipeline.Session.IsActive()
	}, nil
}

// releaseOrphans is rule 5 of package transfer. It marks orphans as seen before its last check,
// so a transfer that arrives at the same time either is ignored or prevents the release.
func (r *Replenisher) releaseOrphans(orphans []station.Claim, isStillSynced func() bool) error {
	if len(orphans) == 0 || !isStillSynced() {
		return nil
	}
	r.inventory.MarkSeen(orphans)
	if !isStillSynced() {
		return nil
	}
	_, err := r.enqueueRelease(orphans)
	return err
}

// releaseOrphansOn releases the orphans on departures, and reports whether it could tell that there are no others.
func (r *Replenisher) releaseOrphansOn(ctx context.Context, departures []station.DepartureID) (bool, error) {
	if len(departures) == 0 {
		return true, nil
	}
	return r.findAndReleaseOrphans(
		ctx,
		func() ([]station.Claim, error) { return r.seatStore.ListClaims(ctx, departures) },
	)
}

// releaseAllOrphans releases the orphans on every current departure, and reports whether it could tell them all.
func (r *Replenisher) releaseAllOrphans(ctx context.Context) (bool, error) {
	return r.findAndReleaseOrphans(ctx, func() ([]station.Claim, error) {
		return r.client.ListCurrentAllotments(ctx, r.terminal.ID)
	})
}

func (r *Replenisher) findAndReleaseOrphans(
	ctx context.Context, listStored func() ([]station.Claim, error),
) (isChecked bool, err error) {
	isStillSynced, err := r.uploadAndWatch(ctx)
	if err != nil {
		return false, err
	}
	stored, err := listStored()
	if err != nil {
		return false, err
	}
	var orphans []station.Claim
	for _, claim := range stored {
		if claim.Kind == station.ClaimAllotted && claim.Holder() == r.terminal.ID {
			orphans = append(
				orphans,
				listOrphans(r.terminal.ID, []station.Claim{claim}, r.inventory.Seats(claim.Departure))...)
		}
	}
	err = r.releaseOrphans(orphans, isStillSynced)
	return err == nil && isStillSynced(), err
}

// releaseWithheldSeats releases, once a journal loss is closed, the seats that the loss withheld.
func (r *Replenisher) releaseWithheldSeats(ctx context.Context) error {
	if !r.pipeline.HasWithheldSeats.Swap(false) {
		return nil
	}
	isChecked, err := r.releaseAllOrphans(ctx)
	if !isChecked {
		r.pipeline.HasWithheldSeats.Store(true)
	}
	return err
}

package allocator

import (
	"context"

	"wicket/station"
	"wicket/station/storage"
)

// maxRestoredCounterLead replaces storage.MaxCounterLead after a restore, until the ledger next records
// the counter. If a journal was lost too, only the cache knows which numbers were printed since the backup.
const maxRestoredCounterLead = 1_000_000

// RepairCounter raises the ticket counter past the numbers that the ledger knows to be taken, lowers
// an implausible one, and returns it. rejected is a number that the ledger has just rejected, or zero.
// If only the shared cache is unreachable, it returns the ledger's value with the error.
func (a *Allocator) RepairCounter(ctx context.Context, rejected station.TicketNumber) (station.TicketNumber, error) {
	floor, err := a.numberStore.GetCounterFloor(ctx, rejected)
	if err != nil {
		return 0, err
	}
	if a.client.IsStandalone() {
		return a.localCounters.raiseCounter(floor), nil
	}
	counter, err := a.resetCounterOutside(ctx, floor, station.LastTicketNumber)
	if err == nil && counter > floor+storage.MaxCounterLead {
		counter, err = a.verifyCounter(ctx, floor, counter)
	}
	if err != nil {
		return floor, err
	}
	a.verifiedCounterLimit.Store(int32(max(counter, floor+storage.MaxCounterLead)))
	return counter, nil
}

// verifyCounter returns counter if the ledger explains its lead over floor, and otherwise lowers it in the cache.
func (a *Allocator) verifyCounter(
	ctx context.Context, floor, counter station.TicketNumber,
) (station.TicketNumber, error) {
	// Read the floor again, so that sales between the two earlier reads do not count as a lead.
	floor, err := a.numberStore.GetCounterFloor(ctx, floor)
	if err != nil {
		return 0, err
	}
	evidence, err := a.numberStore.ReadCounterEvidence(ctx, station.NumberRange{First: floor + 1, Last: counter})
	if err != nil {
		return 0, err
	}
	maxLead := storage.MaxCounterLead
	if evidence.Restored {
		maxLead = maxRestoredCounterLead
	}
	if int(counter-floor)-evidence.RegisteredCount <= maxLead {
		return max(counter, floor), nil
	}
	return a.resetCounterOutside(ctx, floor, min(floor+storage.MaxCounterLead, station.LastTicketNumber))
}

// resetCounterOutside sets the cache's counter to floor unless it is in [floor, ceiling], and logs a discarded value.
func (a *Allocator) resetCounterOutside(
	ctx context.Context, floor, ceiling station.TicketNumber,
) (station.TicketNumber, error) {
	repair, err := a.cache.RepairCounter(ctx, floor, ceiling)
	if err != nil || repair.Discarded == "" {
		return repair.Counter, err
	}
	a.client.Log.Warn("replaced an implausible ticket counter in Redis",
		"found", repair.Discarded, "counter", repair.Counter)
	entry := a.pipeline.NewEntry(station.KindAuditEvent)
	entry.AuditEvent = station.AuditEvent{
		Action: station.ActionCounterRepair, Subject: repair.Discarded, Detail: repair.Counter.String(),
	}
	return repair.Counter, a.pipeline.Enqueue(entry)
}

// setPlausibleLimits sets the highest counter and cursor from which the cache may serve request. It does no I/O.
func (a *Allocator) setPlausibleLimits(request *storage.AllocateRequest) {
	verifiedLimit := station.TicketNumber(a.verifiedCounterLimit.Load())
	highestAllocated := a.pipeline.Session.LedgerStatus().HighestAllocated
	request.MaxCounter = max(verifiedLimit, highestAllocated+storage.MaxCounterLead)
	if request.Pool != 0 {
		request.MaxCursor = a.localCounters.getPoolIndex(request.Pool) + storage.MaxCounterLead
	}
}

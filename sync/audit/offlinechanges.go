package audit

import (
	"context"
	"fmt"

	"wicket/station"
	"wicket/station/catalog"
)

const (
	checkChangeNotUploaded station.AuditCheck = "change_not_uploaded"
	checkExtraBusMissing   station.AuditCheck = "extra_bus_missing"
)

// checkOfflineChanges adds a violation for each offline change of this data directory that the ledger lacks,
// and for each recent extra bus that was added offline and has tickets in the ledger, but no departure.
func (r *auditRun) checkOfflineChanges(ctx context.Context) error {
	ticketCounts, err := r.Client.Ledger.CountBookings(ctx, r.Client.Today().Add(-catalog.RecentDays))
	if err != nil {
		return err
	}
	// A departure reaches the ledger before its tickets, so a catalog that is read afterwards has it.
	if err := r.Client.RefreshCatalog(ctx); err != nil {
		return err
	}
	snapshot := r.Client.Catalog()
	for _, change := range snapshot.ListOfflineChanges() {
		r.addViolation(checkChangeNotUploaded, fmt.Sprintf(
			"%s of departure %s was made offline, and is not in the ledger; run `wicket sync`",
			change.Action, change.Departure))
	}
	for id, ticketCount := range ticketCounts {
		if ticketCount > 0 && catalog.IsOfflineID(id) &&
			snapshot.WithoutOfflineChanges().FindStoredDeparture(id) == nil {
			r.addViolation(checkExtraBusMissing,
				fmt.Sprintf("%d tickets are for the extra bus %s, which the ledger lacks", ticketCount, id))
		}
	}
	return nil
}

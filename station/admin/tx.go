package admin

import (
	"context"
	"errors"
	"strconv"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/internal/ctxutil"
	"wicket/station/storage"
)

// Tx collects the records and entries that one action of a supervisor commits together.
type Tx struct {
	metadata station.Metadata
	records  []station.Record
	entries  []*station.Entry
}

// Put adds or replaces a record of the catalog.
func (tx *Tx) Put(record station.Record) { tx.records = append(tx.records, record) }

// PutDeparture stores departure, which then takes precedence over the timetable's.
func (tx *Tx) PutDeparture(departure *station.Departure) { tx.Put(departure.Record()) }

// NewEntry adds an entry and returns it. Each entry should concern at most one order.
func (tx *Tx) NewEntry(kind station.EntryKind) *station.Entry {
	entry := station.NewEntry(kind, tx.metadata)
	entry.Seq = station.Seq(station.NewRandomID()) // There is no journal to assign a sequence number.
	tx.entries = append(tx.entries, entry)
	return entry
}

// LogEvent adds event to the audit log.
func (tx *Tx) LogEvent(event station.AuditEvent) {
	tx.NewEntry(station.KindAuditEvent).AuditEvent = event
}

// SeatsAllottedError is returned by a plan that needs seats which terminals have allotted on that departure.
type SeatsAllottedError station.DepartureID

func (SeatsAllottedError) Error() string { return "terminals hold seats that are needed" }

const releasePollInterval = 300 * time.Millisecond

// UpdateCatalog commits what plan adds to its Tx, all or nothing. No terminal commits while
// plan runs, so what it reads from the ledger stays true; and none commits
// afterwards without the new catalog. plan should take well under a second.
// If it returns SeatsAllottedError, the terminals are asked to release those seats and it runs again.
func (s *Service) UpdateCatalog(
	ctx context.Context,
	actor station.Actor,
	plan func(*catalog.Catalog, *Tx) error,
) error {
	if err := s.UploadOfflineChanges(ctx); err != nil { // The supervisor has seen them, and plan may depend on them.
		return station.ToUserError(err)
	}
	deadline := time.Now().Add(2 * station.AllotmentReleaseTimeout)
	for {
		err := s.updateCatalogOnce(ctx, actor, false, plan)
		allotted, needsRelease := errors.AsType[SeatsAllottedError](err)
		if !needsRelease {
			return err
		}
		if time.Now().After(deadline) {
			return station.Errorf(
				station.CodeSeatsUnreachable,
				"seats that this needs are with a terminal that is unreachable; "+
					"reclaim them with `wicket terminal reclaim`",
			)
		}
		if err := s.client.RequestRelease(ctx, station.DepartureID(allotted)); err != nil {
			return station.ToUserError(err)
		}
		if err := ctxutil.Sleep(ctx, releasePollInterval); err != nil {
			return station.ToUserError(err)
		}
	}
}

func (s *Service) updateCatalogOnce(
	ctx context.Context, actor station.Actor, allowRecovery bool, plan func(*catalog.Catalog, *Tx) error,
) error {
	err := s.commitPlan(ctx, actor, allowRecovery, plan)
	if rejection, isRejected := errors.AsType[storage.Rejection](err); isRejected {
		return station.Errorf(station.CodeWrongState,
			"the ledger refused the change (%v); nothing changed. Look again and retry", rejection.Error())
	}
	return station.ToUserError(err)
}

// commitPlan runs plan on the ledger's catalog, and commits its Tx. It returns the ledger's errors unchanged.
func (s *Service) commitPlan(
	ctx context.Context, actor station.Actor, allowRecovery bool, plan func(*catalog.Catalog, *Tx) error,
) error {
	// A refresh may start a recovery, which needs the locks that the ledger's UpdateCatalog holds. So it runs first.
	if err := s.client.RefreshCatalog(ctx); err != nil {
		return err
	}
	var tx *Tx
	err := s.client.Ledger.UpdateCatalog(ctx, func() ([]station.Record, []*station.Entry, error) {
		status, err := s.client.RefreshStatus(ctx)
		if err != nil {
			return nil, nil, err
		}
		if status.Recovering && !allowRecovery {
			return nil, nil, station.NewRecoveringError()
		}
		now := s.Now()
		tx = &Tx{metadata: station.Metadata{At: now, Day: s.Catalog().BusinessDay(now), Actor: actor}}
		snapshot := s.Catalog().WithoutOfflineChanges()
		if err := plan(snapshot, tx); err != nil {
			return nil, nil, err
		}
		if err := s.addDepartureNotices(ctx, snapshot, tx); err != nil {
			return nil, nil, err
		}
		if len(tx.entries) > 0 {
			// Every terminal copies this record, so the entries survive a restore of the ledger.
			id := strconv.FormatInt(int64(tx.entries[0].ID), 10)
			tx.Put(station.NewRecord(station.RecordAdminEntries, id, tx.entries))
		}
		return tx.records, tx.entries, nil
	})
	if err != nil {
		return err
	}
	for _, entry := range tx.entries {
		s.client.MirrorClaims(entry.RemovedClaims, entry.AddedClaims)
	}
	if err := s.client.RefreshCatalog(ctx); err != nil {
		s.client.Log.Warn("the change is committed, but the local copy of the catalog is stale", "cause", err)
	}
	return nil
}

package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/edition"
	"wicket/station/internal/ctxutil"
	"wicket/station/timetable"
)

// newPlanner returns a planner for the current catalog.
func (s *Service) newPlanner(ctx context.Context) (edition.Planner, error) {
	if err := s.client.RefreshCatalog(ctx); err != nil {
		return edition.Planner{}, station.ToUserError(err)
	}
	return edition.Planner{Bookings: s.client.Ledger, Catalog: s.Catalog(), Now: s.Now()}, nil
}

// PrepareEdition is PrepareImport for the default source, from now on.
func (s *Service) PrepareEdition(ctx context.Context, next *timetable.Timetable) (*edition.Edition, error) {
	return s.PrepareImport(ctx, edition.Import{SourceName: timetable.DefaultSourceName, Timetable: next})
}

// PrepareImport works out what request would change. It changes nothing.
func (s *Service) PrepareImport(ctx context.Context, request edition.Import) (*edition.Edition, error) {
	planner, err := s.newPlanner(ctx)
	if err != nil {
		return nil, err
	}
	prepared, err := planner.PrepareImport(ctx, request)
	return prepared, station.ToUserError(err)
}

// PrepareRemoval works out what removing a source would change. It changes nothing.
func (s *Service) PrepareRemoval(ctx context.Context, sourceName string) (*edition.Edition, error) {
	planner, err := s.newPlanner(ctx)
	if err != nil {
		return nil, err
	}
	source, err := planner.Catalog.FindActiveSource(sourceName)
	if err != nil {
		return nil, err
	}
	prepared, err := planner.PrepareRemoval(ctx, source.Name)
	return prepared, station.ToUserError(err)
}

// PrepareUndo works out what undoing the last import or removal of a source would change. It changes nothing.
func (s *Service) PrepareUndo(ctx context.Context, sourceName string) (*edition.Edition, error) {
	planner, err := s.newPlanner(ctx)
	if err != nil {
		return nil, err
	}
	source, err := planner.Catalog.FindSource(sourceName)
	if err != nil {
		return nil, err
	}
	restored, err := s.loadPreviousState(ctx, source)
	if err != nil {
		return nil, station.ToUserError(err)
	}
	prepared, err := planner.PrepareUndo(ctx, restored)
	return prepared, station.ToUserError(err)
}

// loadPreviousState returns source as it was before its last import or removal.
func (s *Service) loadPreviousState(ctx context.Context, source *timetable.Source) (*timetable.Source, error) {
	isFirstImport := source.Previous == "" && !source.IsEmpty() && !source.Editions[0].ImportedAt.IsZero()
	if isFirstImport {
		return &timetable.Source{Name: source.Name}, nil
	}
	storedIDs, err := s.client.Ledger.ListPastEditions(ctx)
	if err != nil {
		return nil, fmt.Errorf("list past timetables: %w", err)
	}
	if !slices.Contains(storedIDs, source.Previous) {
		return nil, station.Errorf(station.CodeNotFound,
			"the ledger has no earlier timetable of the source %q; import the file that you need", source.Name)
	}
	return s.Queries.LoadPastSource(ctx, source.Previous)
}

// ApplyEdition puts prepared into use, all or nothing. It also protects what was
// sold since it was prepared, and updates prepared.Affected. fileName, if any, is for the audit log.
func (s *Service) ApplyEdition(
	ctx context.Context, actor station.Actor, prepared *edition.Edition, fileName string,
) error {
	if prepared.Unchanged {
		return nil
	}
	// Compare the departures that were booked since the preview now, before sales are blocked.
	if _, err := prepared.BuildRecords(ctx, s.Catalog(), s.Now()); err != nil {
		return station.ToUserError(err)
	}
	if err := s.recallAllotments(ctx, prepared.UnsoldIDs); err != nil {
		return station.ToUserError(err)
	}
	return s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) error {
		records, err := prepared.BuildRecords(ctx, snapshot, s.Now())
		if err != nil {
			return err
		}
		for _, record := range records {
			tx.Put(record)
		}
		tx.LogEvent(newEditionEvent(prepared, fileName))
		return nil
	})
}

// recallAllotments asks the terminals to release their seats on the departures ids, so that those can follow the new
// timetable. A terminal that keeps some may have sold them, so their departure is then preserved.
func (s *Service) recallAllotments(ctx context.Context, ids []station.DepartureID) error {
	var deadline time.Time
	for len(ids) > 0 {
		claims, err := s.client.Ledger.ListClaims(ctx, ids)
		if err != nil {
			return fmt.Errorf("list the allotted seats: %w", err)
		}
		ids = nil
		for _, claim := range claims {
			if claim.Kind == station.ClaimAllotted {
				ids = append(ids, claim.Departure)
			}
		}
		slices.Sort(ids)
		ids = slices.Compact(ids)
		if len(ids) == 0 || !deadline.IsZero() && time.Now().After(deadline) {
			return nil
		}
		if deadline.IsZero() {
			if err := s.client.RequestRelease(ctx, ids...); err != nil {
				return fmt.Errorf("request the allotted seats: %w", err)
			}
			deadline = time.Now().Add(2 * station.AllotmentReleaseTimeout)
		}
		if err := ctxutil.Sleep(ctx, releasePollInterval); err != nil {
			return err
		}
	}
	return nil
}

func newEditionEvent(prepared *edition.Edition, fileName string) station.AuditEvent {
	detail := fmt.Sprintf("%d trips; %d departures with tickets affected; source %s",
		prepared.Summary.Trips.Total, len(prepared.Affected), prepared.Source.Name)
	if prepared.From != 0 {
		detail += " from " + prepared.From.String()
	}
	return station.AuditEvent{
		Action: string(prepared.Action), Subject: cmp.Or(fileName, prepared.Source.Name), Detail: detail,
	}
}

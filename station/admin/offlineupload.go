package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/storage"
)

// UploadOfflineChanges commits, in order, the offline changes that this process knows and the ledger lacks.
// Several terminals may upload the same ones at once. A change that clashes becomes a conflict.
func (s *Service) UploadOfflineChanges(ctx context.Context) error {
	for _, change := range s.Catalog().ListOfflineChanges() {
		err := s.uploadOfflineChange(ctx, change, nil)
		if storage.IsPermanentRejection(err) {
			err = s.uploadOfflineChange(ctx, change, err)
		}
		if err != nil {
			return station.WrapError("upload a supervisor's offline change", err)
		}
	}
	return nil
}

// uploadOfflineChange commits change, unless another terminal has. After a rejection, it commits a conflict.
func (s *Service) uploadOfflineChange(ctx context.Context, change *station.OfflineChange, rejection error) error {
	isUploaded := func() bool { return !slices.Contains(s.Catalog().ListOfflineChanges(), change) }
	if isUploaded() {
		return nil
	}
	return s.commitPlan(ctx, change.Metadata.Actor, false, func(snapshot *catalog.Catalog, tx *Tx) error {
		if isUploaded() {
			return nil
		}
		tx.metadata.At = change.Metadata.At // A recovery replays by time, and the sales on an extra bus come after it.
		if rejection != nil {
			tx.metadata.Actor = station.Actor{} // It may be what the ledger rejected.
		}
		entry := tx.NewEntry(station.KindAuditEvent)
		entry.ID = change.ID
		entry.Seq = station.Seq(change.ID)
		return planOfflineChange(snapshot, tx, entry, change, rejection)
	})
}

// planOfflineChange adds the effects of change to tx, and logs them in entry.
func planOfflineChange(
	snapshot *catalog.Catalog, tx *Tx, entry *station.Entry, change *station.OfflineChange, rejection error,
) error {
	current, err := snapshot.FindDeparture(change.Departure)
	if err != nil && station.GetErrorCode(err) != station.CodeNotFound {
		return err
	}
	updated, isClash := change.Apply(current)
	subject := change.Departure.String()
	for _, departure := range []*station.Departure{current, updated} {
		if departure != nil {
			subject = snapshot.FormatDeparture(departure)
		}
	}
	origin := "offline at " + snapshot.Terminal(change.Metadata.Terminal).Name
	entry.AuditEvent = station.AuditEvent{Action: change.Action, Subject: subject, Detail: origin}

	var clash error
	switch {
	case rejection != nil:
		clash = rejection
		updated = keepRejectedBus(change, updated)
	case isClash && current == nil:
		clash = errors.New("the timetable no longer has it")
	case isClash:
		clash = describeClash(current, updated)
	case change.ExtraBus != nil && hasSameExtraBus(snapshot, updated):
		clash = errors.New("the same bus was added elsewhere too; both are on sale")
	case change.Stage != nil:
		entry.AuditEvent.Detail = joinNonEmpty(
			describeStage(snapshot, updated, change.Stage.Call, change.Stage.At),
			origin,
		)
	case updated != nil:
		entry.AuditEvent.Detail = joinNonEmpty(describeDispatch(change.Action, updated), origin)
	}
	if clash != nil {
		entry.AuditEvent.Action = station.ActionDispatchClash
		entry.AuditEvent.Detail = fmt.Sprintf("%s %s, but %v", describeIntent(change), origin, clash)
	}
	if updated == nil {
		return nil
	}
	tx.PutDeparture(updated)
	if change.ExtraBus != nil && rejection == nil {
		entry.AddedClaims = change.ExtraBus.ListClaims()
	}
	return nil
}

// keepRejectedBus returns what the catalog keeps of a change that the ledger rejected. An extra bus may have tickets,
// and its ID must stay used. It gets no grant, so its sales stop until a supervisor resumes them.
func keepRejectedBus(change *station.OfflineChange, updated *station.Departure) *station.Departure {
	if change.ExtraBus == nil || updated == nil {
		return nil
	}
	stopped := updated.Clone()
	stopped.Status = station.DepartureStopped
	return stopped
}

func describeClash(current, updated *station.Departure) error {
	text := "it is " + current.GetDispatchState().String() + " in the ledger"
	if updated != nil {
		text += "; its sales are stopped now"
	}
	return errors.New(text)
}

func describeIntent(change *station.OfflineChange) string {
	switch change.Action {
	case station.ActionExtraBus:
		return "added"
	case station.ActionDepartureDelay:
		return "delayed " + station.FormatDelay(change.After.Delay)
	case station.ActionSalesResume:
		return "resumed"
	case station.ActionSalesStop, station.ActionDepartureCancel:
		return string(change.After.Status)
	}
	return string(change.Stage.Stage)
}

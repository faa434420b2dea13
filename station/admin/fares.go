package admin

import (
	"context"

	"wicket/station"
	"wicket/station/catalog"
)

// SetFare sets the full fare of the rides that match fare. Tickets that are sold keep theirs.
// An implausible fare or an unknown carrier fails with NeedsApproval; see [Actor.Confirm].
func (s *Service) SetFare(ctx context.Context, actor station.Actor, fare station.FareOverride) error {
	if err := s.checkFarePlausible(ctx, actor, fare); err != nil {
		return err
	}
	return s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) (err error) {
		if fare.Fare < 0 {
			return station.Errorf(station.CodeInvalid, "a fare cannot be negative")
		}
		if fare.Carrier != "" {
			fare.Carrier, err = snapshot.ResolveCarrierName(actor, fare.Carrier)
			if err != nil {
				return err
			}
		}
		event := station.AuditEvent{Action: "fare_set", Subject: fare.Label(), Amount: fare.Fare}
		if fare.Percent != 0 {
			event.Detail = fare.Percent.String() + "%"
		}
		tx.Put(station.NewRecord(station.RecordFare, fare.RecordID(), fare))
		tx.LogEvent(event)
		return checkFareScope(snapshot, fare)
	})
}

// checkFareScope requires two stops, unless fare has a carrier or dates and names no stop.
func checkFareScope(snapshot *catalog.Catalog, fare station.FareOverride) error {
	if fare.From == "" && fare.To == "" && (fare.Carrier != "" || fare.FirstDate != 0) {
		return nil
	}
	return snapshot.CheckJourney(fare.From, fare.To)
}

// ClearFare removes the override that has the stops, the carrier and the dates of scope.
func (s *Service) ClearFare(ctx context.Context, actor station.Actor, scope station.FareOverride) error {
	return s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) error {
		fare, isSet := snapshot.FareOverrides[scope.RecordID()]
		switch {
		case isSet:
		case scope.IsPlain():
			return station.Errorf(station.CodeNotFound,
				"no fare was set from %s to %s; `wicket fare list` shows those that are",
				snapshot.StopName(scope.From), snapshot.StopName(scope.To))
		default:
			return station.Errorf(station.CodeNotFound,
				"no fare was set for %s; `wicket fare list` shows those that are", scope.Label())
		}
		tx.Put(station.Record{Kind: station.RecordFare, ID: fare.RecordID()})
		tx.LogEvent(station.AuditEvent{Action: "fare_clear", Subject: fare.Label()})
		return nil
	})
}

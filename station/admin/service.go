// Package admin is the administration service: the changes that supervisors make.
package admin

import (
	"context"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/client"
	"wicket/station/query"
	"wicket/station/timetable"
)

// Service makes a supervisor's changes. They go straight to the ledger, so it works
// beside a terminal that is selling, and not at all during an outage.
type Service struct {
	Queries *query.Service

	client *client.Client
}

// New returns a service that changes the ledger of storeClient.
func New(storeClient *client.Client, queries *query.Service) *Service {
	return &Service{Queries: queries, client: storeClient}
}

// Catalog returns the cached catalog.
func (s *Service) Catalog() *catalog.Catalog { return s.client.Catalog() }

// Now returns the terminal's time.
func (s *Service) Now() time.Time { return s.client.Now() }

// Today returns the current business day.
func (s *Service) Today() station.Date { return s.client.Today() }

// SetRule changes one rule for the whole group. An implausible value fails with NeedsApproval; see [Actor.Confirm].
func (s *Service) SetRule(ctx context.Context, actor station.Actor, name, value string) error {
	return s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) error {
		rules := snapshot.Rules
		if err := rules.Set(name, value, snapshot.Group.Currency); err != nil {
			return err
		}
		if err := snapshot.CheckRulesPlausible(actor, rules); err != nil {
			return err
		}
		tx.Put(station.NewRecord(station.RecordRules, "", rules))
		tx.LogEvent(station.AuditEvent{Action: "rule_set", Subject: name, Detail: value})
		if name == station.CommissionRule {
			tx.LogEvent(station.AuditEvent{Action: station.ActionCommissionCutover, Subject: name})
		}
		return nil
	})
}

// PutTimetable replaces the timetable without regard to departures that have tickets.
// It suits a new group; later editions need an import, which protects them.
func (s *Service) PutTimetable(ctx context.Context, first *timetable.Timetable) error {
	body, err := first.Encode()
	if err != nil {
		return err
	}
	return s.UpdateCatalog(ctx, station.Actor{}, func(snapshot *catalog.Catalog, tx *Tx) error {
		if len(snapshot.Timetable.Stops) > 0 {
			return station.Errorf(
				station.CodeWrongState,
				"there is a timetable already; use `wicket import` for a new edition",
			)
		}
		tx.Put(station.Record{Kind: station.RecordTimetable, Body: body})
		return nil
	})
}

// BeginRecovery makes every terminal replay its journal into a ledger that was restored.
func (s *Service) BeginRecovery(ctx context.Context) error {
	status, err := s.client.RefreshStatus(ctx)
	if err != nil || status.Recovering {
		return station.ToUserError(err)
	}
	return station.ToUserError(s.client.Ledger.BeginRecovery(ctx, status.Epoch))
}

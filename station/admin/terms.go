package admin

import (
	"context"
	"slices"

	"wicket/station"
	"wicket/station/catalog"
)

// SetCarrierRule gives carrier its own value for the rule name. An unknown carrier or an implausible value fails
// with NeedsApproval; see [station.Actor.Confirm].
func (s *Service) SetCarrierRule(ctx context.Context, actor station.Actor, carrier, name, value string) error {
	if err := station.CheckCarrierRule(name); err != nil {
		return err
	}
	return s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) error {
		current := *snapshot.GetCarrierRules(carrier)
		updated := current
		if err := updated.Set(name, value, snapshot.Group.Currency); err != nil {
			return err
		}
		resolved, err := snapshot.ResolveCarrierName(actor, carrier)
		if err != nil {
			return err
		}
		if err := snapshot.CheckTermsPlausible(actor, current, updated); err != nil {
			return err
		}
		setting, err := updated.FindSetting(name)
		if err != nil {
			return err
		}
		tx.putRuleChange(snapshot.GetCarrierTerms(resolved), name, setting.Value())
		tx.LogEvent(station.AuditEvent{
			Action: station.ActionTermsSet, Subject: resolved, Detail: name + " " + setting.Value(),
		})
		return nil
	})
}

// ClearCarrierRule returns carrier to the group's value for the rule name.
func (s *Service) ClearCarrierRule(ctx context.Context, actor station.Actor, carrier, name string) error {
	if err := station.CheckCarrierRule(name); err != nil {
		return err
	}
	carrier, err := s.Queries.ResolveCarrier(ctx, carrier)
	if err != nil {
		return err
	}
	return s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) error {
		terms := snapshot.GetCarrierTerms(carrier)
		if _, isSet := terms.GetValues()[name]; !isSet {
			return station.Errorf(station.CodeNotFound, "%s has the group's %s already", carrier, name)
		}
		tx.putRuleChange(terms, name, "")
		tx.LogEvent(station.AuditEvent{Action: station.ActionTermsClear, Subject: carrier, Detail: name})
		return nil
	})
}

// putRuleChange stores terms with one more change, which sets the rule name to value.
func (tx *Tx) putRuleChange(terms station.CarrierTerms, name, value string) {
	change := station.RuleChange{At: tx.metadata.At, Day: tx.metadata.Day, Rule: name, Value: value}
	terms.Changes = append(slices.Clip(terms.Changes), change)
	tx.Put(terms.Record())
}

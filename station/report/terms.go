package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
)

// settlementTerms are the values of the rules that determine a carrier's share of one departure.
type settlementTerms struct {
	commission station.Rate
	charge     station.Money
}

// termsChange is one change of station.CommissionRule or station.DepartureChargeRule.
type termsChange struct {
	station.RuleChange
	// terms has the parsed Value, in the field for Rule.
	terms settlementTerms
	// coversWholeDay is set for a change stored by format 1, which applies to every departure of its day.
	coversWholeDay bool
}

// termsHistory determines the terms of any departure. Its methods are not safe for concurrent use.
type termsHistory struct {
	catalog      *catalog.Catalog
	defaultTerms settlementTerms
	groupChanges []termsChange // oldest first
	closedAt     map[station.Date]time.Time
	// changesByCarrier caches the results of listCarrierChanges.
	changesByCarrier map[string][]termsChange
}

// readTermsHistory reads every change of the group's terms, and the times at which the days of period were closed.
func (s Service) readTermsHistory(ctx context.Context, snapshot Snapshot, period Period) (termsHistory, error) {
	history := termsHistory{
		catalog:          s.client.Catalog(),
		closedAt:         map[station.Date]time.Time{},
		changesByCarrier: map[string][]termsChange{},
	}
	history.defaultTerms = history.extractTerms(station.DefaultRules())
	closeRecords, err := snapshot.ListAuditRecords(ctx, newDayCloseQuery(period))
	if err != nil {
		return termsHistory{}, fmt.Errorf("read the closed days of %s: %w", period, err)
	}
	for _, record := range closeRecords {
		history.closedAt[record.Day] = record.At
	}
	actions := []string{actionRuleSet, station.ActionCommissionCutover}
	ruleRecords, err := snapshot.ListAuditRecords(ctx, AuditQuery{Actions: actions})
	if err != nil {
		return termsHistory{}, fmt.Errorf("read the changes of the rules: %w", err)
	}
	history.groupChanges, err = history.parseGroupChanges(ruleRecords)
	return history, err
}

// parseGroupChanges returns the changes of the terms among records. A change of the commission that has no cutover
// record with the same timestamp was stored by format 1.
func (h termsHistory) parseGroupChanges(records []AuditRecord) ([]termsChange, error) {
	hasCutover := map[int64]bool{}
	var ruleChanges []station.RuleChange
	for _, record := range records {
		if record.Action == station.ActionCommissionCutover {
			hasCutover[record.At.UnixMicro()] = true
			continue
		}
		change := station.RuleChange{At: record.At, Day: record.Day, Rule: record.Subject, Value: record.Detail}
		ruleChanges = append(ruleChanges, change)
	}
	changes, err := h.parseChanges(ruleChanges)
	for i, change := range changes {
		changes[i].coversWholeDay = change.Rule == station.CommissionRule && !hasCutover[change.At.UnixMicro()]
	}
	return changes, err
}

// parseChanges returns those of ruleChanges that affect a settlement, with their values parsed.
func (h termsHistory) parseChanges(ruleChanges []station.RuleChange) ([]termsChange, error) {
	var changes []termsChange
	for _, change := range ruleChanges {
		if change.Rule != station.CommissionRule && change.Rule != station.DepartureChargeRule {
			continue
		}
		var rules station.Rules
		if change.Value != "" {
			if err := rules.Set(change.Rule, change.Value, h.catalog.Group.Currency); err != nil {
				return nil, fmt.Errorf("parse the change of %s on %s: %w", change.Rule, change.Day, err)
			}
		}
		changes = append(changes, termsChange{RuleChange: change, terms: h.extractTerms(rules)})
	}
	return changes, nil
}

func (h termsHistory) extractTerms(rules station.Rules) settlementTerms {
	return settlementTerms{
		commission: rules.CommissionPercent,
		charge:     h.catalog.Group.Currency.ToMoney(rules.DepartureCharge),
	}
}

// listCarrierChanges returns the changes of carrier's own terms, oldest first.
func (h termsHistory) listCarrierChanges(carrier string) []termsChange {
	changes, isCached := h.changesByCarrier[carrier]
	if !isCached {
		// Each value was formatted by Setting.Value, so it parses.
		changes, _ = h.parseChanges(h.catalog.GetCarrierTerms(carrier).Changes)
		h.changesByCarrier[carrier] = changes
	}
	return changes
}

// dependsOnStart reports whether the terms of carrier's departure on date can depend on the time at which it starts.
// A business day can end after midnight, so a change on the previous day counts too.
func (h termsHistory) dependsOnStart(carrier string, date station.Date) bool {
	previousDate := date.Add(-1)
	isNear := func(change termsChange) bool {
		return !change.coversWholeDay && (change.Day == date || change.Day == previousDate)
	}
	return slices.ContainsFunc(h.groupChanges, isNear) || slices.ContainsFunc(h.listCarrierChanges(carrier), isNear)
}

// findTerms returns the terms of carrier that were in force at the earliest of a departure's start,
// the close of its service date, and the end of that date.
func (h termsHistory) findTerms(carrier string, date station.Date, start time.Time) settlementTerms {
	cutoff := start
	if closedAt, isClosed := h.closedAt[date]; isClosed && closedAt.Before(cutoff) {
		cutoff = closedAt
	}
	findLatest := func(changes []termsChange, rule string, fallback settlementTerms) settlementTerms {
		for _, change := range slices.Backward(changes) {
			isInForce := change.Day <= date && (change.coversWholeDay || change.At.Before(cutoff))
			switch {
			case change.Rule != rule || !isInForce:
			case change.Value == "":
				return fallback
			default:
				return change.terms
			}
		}
		return fallback
	}
	findRule := func(rule string) settlementTerms {
		groupTerms := findLatest(h.groupChanges, rule, h.defaultTerms)
		return findLatest(h.listCarrierChanges(carrier), rule, groupTerms)
	}
	return settlementTerms{
		commission: findRule(station.CommissionRule).commission,
		charge:     findRule(station.DepartureChargeRule).charge,
	}
}

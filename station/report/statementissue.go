package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"wicket/station"
	"wicket/station/admin"
	"wicket/station/catalog"
)

// StatementDraft is a statement that has no number yet.
type StatementDraft struct {
	ItemizedStatement
	// UnreportedTerminals names the terminals that may have sales which the ledger lacks.
	UnreportedTerminals []string

	epoch station.Epoch // of the ledger from which it was computed
}

// DraftStatement computes the next statement of carrier: its share of the departures of period, and of all that its
// earlier statements cover, less the lines of those statements. A zero period.From continues the earlier statements.
func (s Service) DraftStatement(ctx context.Context, carrier string, period Period) (StatementDraft, error) {
	if carrier == "" {
		return StatementDraft{}, station.Errorf(station.CodeInvalid, "the carrier's name is empty")
	}
	status, err := s.client.RefreshStatus(ctx)
	if err != nil {
		return StatementDraft{}, station.ToUserError(err)
	}
	if status.Recovering {
		return StatementDraft{}, station.NewRecoveringError()
	}
	statements, err := s.loadAllStatements(ctx)
	if err != nil {
		return StatementDraft{}, err
	}
	carrier, err = s.resolveStatementCarrier(ctx, statements, carrier)
	if err != nil {
		return StatementDraft{}, err
	}
	earlier := statements.ListEffective(carrier)
	covered := getCoveredPeriod(earlier)
	period, err = resolveStatementPeriod(carrier, period, covered)
	if err != nil {
		return StatementDraft{}, err
	}
	cumulative := Period{
		From:    min(period.From, cmp.Or(covered.From, period.From)),
		Through: max(period.Through, covered.Through),
	}
	draft := StatementDraft{epoch: status.Epoch}
	draft.Statement = station.Statement{
		Carrier:     carrier,
		From:        period.From,
		Through:     period.Through,
		CoveredFrom: cumulative.From,
		Basis:       station.ComputeBasis(earlier),
	}
	draft.UnreportedTerminals, err = s.ListUnreportedTerminals(ctx, cumulative)
	if err != nil {
		return StatementDraft{}, err
	}
	draft.Lines, err = s.computeStatementLines(ctx, carrier, cumulative, earlier)
	if err != nil {
		return StatementDraft{}, err
	}
	if len(draft.Lines) == 0 && !statements.HasOverlap(carrier) {
		return StatementDraft{}, station.Errorf(station.CodeWrongState,
			"%s has nothing through %s that is not on a statement already", carrier, period.Through.String())
	}
	draft.Total, draft.Adjustments = station.SumStatementLines(draft.Lines)
	return draft, nil
}

// getCoveredPeriod returns the service dates that statements cover, or the zero period if there are none.
func getCoveredPeriod(statements []station.Statement) Period {
	var covered Period
	for _, statement := range statements {
		covered.From = min(cmp.Or(covered.From, statement.CoveredFrom), statement.CoveredFrom)
		covered.Through = max(covered.Through, statement.Through)
	}
	return covered
}

// resolveStatementPeriod fills in a zero period.From, and checks that period leaves no gap to covered.
func resolveStatementPeriod(carrier string, period, covered Period) (Period, error) {
	if covered.From == 0 {
		if period.From == 0 {
			// Any default could repeat days that were settled without a statement.
			return period, station.Errorf(station.CodeInvalid,
				"this is the first statement of %s; give its first day", carrier)
		}
		return period, nil
	}
	period.From = cmp.Or(period.From, min(covered.Through.Add(1), period.Through))
	if period.From > covered.Through.Add(1) || period.Through < covered.From.Add(-1) {
		return period, station.Errorf(station.CodeInvalid,
			"the statements of %s cover %s to %s, and the next must leave no gap; leave its first day out",
			carrier, covered.From.String(), covered.Through.String())
	}
	return period, nil
}

// computeStatementLines returns carrier's share of each departure of period, less its lines on the statements earlier.
// It omits a departure for which that is zero.
func (s Service) computeStatementLines(
	ctx context.Context, carrier string, period Period, earlier []station.Statement,
) ([]station.StatementLine, error) {
	departures, err := s.settleDepartures(ctx, period, carrier)
	if err != nil {
		return nil, err
	}
	linesByID, err := s.readStatementLines(ctx, station.NewCarrierKey(carrier))
	if err != nil {
		return nil, err
	}
	remainders := map[station.DepartureID]station.StatementLine{}
	for _, statement := range earlier {
		statedLines, found := linesByID[statement.RecordID()]
		if !found {
			return nil, fmt.Errorf("the ledger lacks the lines of statement %s", statement.Label)
		}
		for _, line := range statedLines {
			line.CarrierShare = remainders[line.Departure].Subtract(line.CarrierShare)
			remainders[line.Departure] = line
		}
	}
	for _, departure := range departures {
		remainders[departure.Departure] = station.StatementLine{
			Departure:     departure.Departure,
			Trip:          departure.Trip,
			DepartureTime: departure.DepartureTime,
			CarrierShare:  remainders[departure.Departure].Add(departure.GetCarrierShare()),
		}
	}
	covered := getCoveredPeriod(earlier)
	lines := []station.StatementLine{}
	for _, line := range remainders {
		if line.CarrierShare != (station.CarrierShare{}) {
			line.IsAdjustment = covered.Contains(line.Departure.Date())
			lines = append(lines, line)
		}
	}
	slices.SortFunc(lines, func(a, b station.StatementLine) int {
		return cmp.Or(a.DepartureTime.Compare(b.DepartureTime), cmp.Compare(a.Departure, b.Departure))
	})
	return lines, nil
}

// IssueStatement stores draft under the group's next number. It fails if the carrier's statements have changed since
// draft was computed. A draft with a bus that has not left fails with NeedsApproval; see [station.Actor.Confirm].
func (s Service) IssueStatement(
	ctx context.Context, actor station.Actor, draft StatementDraft,
) (ItemizedStatement, error) {
	if count := s.countFutureDepartures(draft.Lines); count > 0 && actor.Approver == "" {
		return ItemizedStatement{}, station.Errorf(station.CodeNeedsApproval,
			"buses on this statement that have not left yet: %d. What changes on them goes on the next one", count)
	}
	issued := draft.ItemizedStatement
	err := s.admin.UpdateCatalog(ctx, actor, func(current *catalog.Catalog, tx *admin.Tx) error {
		statements, err := s.readStatements(ctx) // No other supervisor commits between this read and the end of tx.
		if err != nil {
			return err
		}
		if current.Epoch != draft.epoch ||
			station.ComputeBasis(statements.ListEffective(draft.Carrier)) != draft.Basis {
			return station.Errorf(station.CodeWrongState,
				"the statements of %s have just changed; nothing was issued. Look again and retry", draft.Carrier)
		}
		issued.ID = station.StatementID(station.NewRandomID())
		issued.Number = statements.GetNextNumber()
		issued.Label = issued.Number.String()
		issued.IssuedAt = s.client.Now()
		issued.IssuedBy = actor.Operator
		tx.Put(station.NewRecord(station.RecordStatement, issued.RecordID(), issued.Statement))
		tx.Put(station.NewRecord(station.RecordStatementLines, issued.RecordID(), issued.Lines))
		period := Period{From: issued.From, Through: issued.Through}
		tx.LogEvent(newStatementEvent(station.ActionStatementIssue, issued.Statement, period.String()))
		return nil
	})
	if err != nil {
		return ItemizedStatement{}, err
	}
	return issued, nil
}

// countFutureDepartures counts the lines whose bus is not due yet and was not checked out.
func (s Service) countFutureDepartures(lines []station.StatementLine) int {
	now := s.client.Now()
	count := 0
	for _, line := range lines {
		if !line.DepartureTime.After(now) {
			continue
		}
		if stored := s.client.Catalog().FindStoredDeparture(line.Departure); stored == nil || !stored.HasLeft(0) {
			count++
		}
	}
	return count
}

// ParseStatementPeriod is ParsePeriod for DraftStatement: an empty from gives a zero From.
func ParseStatementPeriod(from, through string, today station.Date) (Period, error) {
	period, err := ParsePeriod(from, through, today)
	if from == "" {
		period.From = 0
	}
	return period, err
}

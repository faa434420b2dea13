package report

import (
	"context"
	"slices"

	"wicket/station"
)

// Daily is the sales report of a day or of a longer period.
type Daily struct {
	Period
	Aggregate
	DayCloses []DayClose
	// UnbookedAmount is money in drawers whose entries the ledger could not apply. No other total includes it.
	UnbookedAmount station.Money
	// UnreportedTerminals names the terminals that may have sales which the ledger lacks.
	UnreportedTerminals []string

	// position is the state of the ledger that Aggregate sums.
	position Position
}

// BuildDaily returns the report of period.
func (s Service) BuildDaily(ctx context.Context, period Period) (Daily, error) {
	return s.RefreshDaily(ctx, Daily{Period: period})
}

// RefreshDaily returns the current report of previous.Period. Where possible, it reads only what was committed
// after previous was built. It does not modify previous.
func (s Service) RefreshDaily(ctx context.Context, previous Daily) (Daily, error) {
	daily := Daily{Period: previous.Period}
	// This precedes the snapshot, because a terminal that reports in between has sales that the snapshot may lack.
	unreportedTerminals, err := s.ListUnreportedTerminals(ctx, daily.Period)
	if err != nil {
		return daily, err
	}
	var summaryChange *SummaryChange
	err = s.readSnapshot(ctx, func(ctx context.Context, snapshot Snapshot) (err error) {
		daily.position, err = snapshot.GetPosition(ctx)
		if err != nil {
			return err
		}
		daily.Aggregate, summaryChange, err = s.refreshAggregate(ctx, snapshot, previous, daily.position)
		if err != nil {
			return err
		}
		daily.UnbookedAmount, err = sumUnbookedAmount(ctx, snapshot, daily.Period)
		if err != nil {
			return err
		}
		daily.DayCloses, err = readDayCloses(ctx, snapshot, daily.Period, daily.Aggregate)
		return err
	})
	if err != nil {
		return daily, err
	}
	daily.UnreportedTerminals = unreportedTerminals
	s.saveSummaries(ctx, summaryChange)
	return daily, nil
}

// refreshAggregate returns the aggregate of previous.Period at position, and the change to the stored summaries,
// if any. It adds the new facts to previous.Aggregate, unless a rollback or a move of tickets has invalidated that.
func (s Service) refreshAggregate(
	ctx context.Context, snapshot Snapshot, previous Daily, position Position,
) (Aggregate, *SummaryChange, error) {
	period := previous.Period
	advanced, isDescendant := position.findAdvancedWriters(previous.position)
	if !isDescendant {
		return s.aggregatePeriod(ctx, snapshot, period, position)
	}
	hasMoves, err := hasMovedTickets(ctx, snapshot, period, advanced)
	if err != nil {
		return Aggregate{}, nil, err
	}
	if hasMoves {
		return s.aggregatePeriod(ctx, snapshot, period, position)
	}
	aggregate, err := s.aggregateFacts(ctx, snapshot, FactScope{After: advanced, WithinPeriod: period}, period)
	if err != nil {
		return Aggregate{}, nil, err
	}
	aggregate.merge(previous.Aggregate)
	return aggregate, nil, nil
}

// hasMovedTickets reports whether a commit later than after has moved tickets that were sold in period.
func hasMovedTickets(ctx context.Context, snapshot Snapshot, period Period, after CommitSeqs) (bool, error) {
	commitSeq, hasCommitted := after[station.SystemTerminalID] // Only the system terminal moves tickets.
	if !hasCommitted {
		return false, nil
	}
	changedDays, err := snapshot.ListChangedDays(ctx, CommitSeqs{station.SystemTerminalID: commitSeq})
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(changedDays, func(changed ChangedDay) bool {
		return changed.HasMovedTickets && period.Contains(changed.Day)
	}), nil
}

// sumUnbookedAmount returns the amount of the unresolved conflicts of period whose entries were not applied.
func sumUnbookedAmount(ctx context.Context, snapshot Snapshot, period Period) (station.Money, error) {
	conflicts, err := snapshot.ListUnbookedConflicts(ctx, period)
	if err != nil {
		return 0, err
	}
	var amount station.Money
	for _, conflict := range conflicts {
		if conflict.Resolution == "" {
			amount += conflict.Amount
		}
	}
	return amount, nil
}

// ListUnreportedTerminals returns the sorted names of the terminals that have entries to upload, or whose
// heartbeats stopped before period ended.
func (s Service) ListUnreportedTerminals(ctx context.Context, period Period) ([]string, error) {
	if s.client.IsStandalone() {
		return nil, nil
	}
	heartbeats, err := s.client.Ledger.ListHeartbeats(ctx)
	if err != nil {
		return nil, station.ToUserError(err)
	}
	catalog := s.client.Catalog()
	var names []string
	for _, heartbeat := range heartbeats {
		lastHeartbeatDay := catalog.BusinessDay(s.client.Now().Add(-heartbeat.Age))
		isUnresponsive := heartbeat.Running && !heartbeat.IsAlive() && lastHeartbeatDay <= period.Through
		terminal := catalog.Terminal(heartbeat.Terminal)
		if !terminal.Retired && (isUnresponsive || heartbeat.Unsynced > 0) {
			names = append(names, terminal.Name)
		}
	}
	slices.Sort(names)
	return names, nil
}

package report

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"wicket/station"
)

const (
	// positionKey is the day under which the Position of the stored summaries is stored.
	positionKey station.Date = 0
	// summaryLookbackDays is how many days before yesterday SummarizeNextDay covers.
	summaryLookbackDays = 366
)

// aggregatePeriod sums period in snapshot, whose position is position. A single day is summed from its facts, with
// a nil change. A longer period uses the stored summaries, and the change stores those that had to be built and
// deletes those that late entries have invalidated.
func (s Service) aggregatePeriod(
	ctx context.Context, snapshot Snapshot, period Period, position Position,
) (Aggregate, *SummaryChange, error) {
	if period.From == period.Through {
		aggregate, err := s.aggregateDay(ctx, snapshot, period.From)
		return aggregate, nil, err
	}
	today := s.client.Today()
	summaries, change, err := readValidSummaries(ctx, snapshot, period, position)
	if err != nil {
		return Aggregate{}, nil, err
	}
	total := newAggregate()
	for day := range period.days() {
		if summaries[day] != nil {
			var aggregate Aggregate
			if err := json.Unmarshal(summaries[day], &aggregate); err != nil {
				return Aggregate{}, nil, fmt.Errorf("decode the summary of %s: %w", day, err)
			}
			total.merge(aggregate)
			continue
		}
		aggregate, err := s.aggregateDay(ctx, snapshot, day)
		if err != nil {
			return Aggregate{}, nil, err
		}
		if day < today {
			change.Upserts[day] = encodeJSON(aggregate)
		}
		total.merge(aggregate)
	}
	return total, change, nil
}

// readValidSummaries returns the stored summaries of period that are still valid at position, and the change that
// deletes the invalid ones and advances the rest to position.
func readValidSummaries(
	ctx context.Context, snapshot Snapshot, period Period, position Position,
) (map[station.Date][]byte, *SummaryChange, error) {
	summaries, err := snapshot.ListSummaries(ctx, period)
	if err != nil {
		return nil, nil, err
	}
	change := &SummaryChange{
		FromPosition: summaries[positionKey],
		ToPosition:   encodeJSON(position),
		Upserts:      map[station.Date][]byte{},
	}
	var storedPosition Position
	_ = json.Unmarshal(summaries[positionKey], &storedPosition) // The zero Position invalidates every summary.
	advanced, isDescendant := position.findAdvancedWriters(storedPosition)
	if !isDescendant {
		change.DeleteAll = true
		return nil, change, nil
	}
	changedDays, err := snapshot.ListChangedDays(ctx, advanced)
	if err != nil {
		return nil, nil, err
	}
	for _, changed := range changedDays {
		delete(summaries, changed.Day)
		change.DeleteDays = append(change.DeleteDays, changed.Day)
	}
	return summaries, change, nil
}

// SummarizeNextDay stores the summary of the latest day of the past year that lacks one, so that a long report
// need not build it. It reports whether there was such a day.
func (s Service) SummarizeNextDay(ctx context.Context) (bool, error) {
	yesterday := s.client.Today().Add(-1)
	var change *SummaryChange
	err := s.readSnapshot(ctx, func(ctx context.Context, snapshot Snapshot) error {
		firstDay, err := snapshot.GetFirstDay(ctx)
		if err != nil {
			return err
		}
		if firstDay == 0 || firstDay > yesterday {
			return nil
		}
		period := Period{From: max(firstDay, yesterday.Add(-summaryLookbackDays)), Through: yesterday}
		change, err = s.buildLatestMissingSummary(ctx, snapshot, period)
		return err
	})
	if err != nil {
		return false, err
	}
	s.saveSummaries(ctx, change)
	return change != nil && len(change.Upserts) > 0, nil
}

// buildLatestMissingSummary returns a change that upserts the latest day of period that has no valid summary, if any.
func (s Service) buildLatestMissingSummary(
	ctx context.Context, snapshot Snapshot, period Period,
) (*SummaryChange, error) {
	position, err := snapshot.GetPosition(ctx)
	if err != nil {
		return nil, err
	}
	summaries, change, err := readValidSummaries(ctx, snapshot, period, position)
	if err != nil {
		return nil, err
	}
	for day := period.Through; day >= period.From; day = day.Add(-1) {
		if summaries[day] != nil {
			continue
		}
		aggregate, err := s.aggregateDay(ctx, snapshot, day)
		if err != nil {
			return nil, err
		}
		change.Upserts[day] = encodeJSON(aggregate)
		break
	}
	return change, nil
}

// saveSummaries applies change, which may be nil. Summaries are only a cache, so a failure is logged, not returned.
func (s Service) saveSummaries(ctx context.Context, change *SummaryChange) {
	if change == nil || change.isEmpty() {
		return
	}
	if err := s.store.SaveSummaries(ctx, *change); err != nil {
		s.client.Log.Info("failed to store the daily summaries", "cause", err)
	}
}

func (c *SummaryChange) isEmpty() bool {
	return bytes.Equal(c.FromPosition, c.ToPosition) && len(c.Upserts) == 0
}

// encodeJSON encodes value as the body of a catalog record is encoded.
func encodeJSON(value any) []byte { return station.NewRecord("", "", value).Body }

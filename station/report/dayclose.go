package report

import (
	"context"
	"encoding/json"
	"fmt"

	"wicket/station"
	"wicket/station/admin"
	"wicket/station/catalog"
)

// DayClose is the close of a business day.
type DayClose struct {
	station.Metadata
	ClosedTotals Totals // the day's totals when it was closed
	Adjustment   Totals // the day's current totals less ClosedTotals
}

// CloseDay records the totals of day as final. Entries that reach day later are reported as an adjustment.
func (s Service) CloseDay(ctx context.Context, actor station.Actor, day station.Date) error {
	if day > s.client.Today() {
		return station.Errorf(station.CodeInvalid, "%s has not begun; close it when it is over", day.String())
	}
	// Including the previous day keeps the summaries current, so that a long report seldom has many to build.
	daily, err := s.BuildDaily(ctx, Period{From: day.Add(-1), Through: day})
	if err != nil {
		return err
	}
	totals := daily.getDayTotals(day)
	return s.admin.UpdateCatalog(ctx, actor, func(current *catalog.Catalog, tx *admin.Tx) error {
		records, err := s.store.ListAuditRecords(ctx, newDayCloseQuery(NewDayPeriod(day)))
		if err != nil {
			return err
		}
		if len(records) > 0 {
			return station.Errorf(station.CodeWrongState,
				"%s was closed at %s by %s; later entries show as adjustments",
				day.String(), current.FormatTime(records[0].At), records[0].Operator)
		}
		entry := tx.NewEntry(station.KindAuditEvent)
		entry.Day = day
		entry.AuditEvent = station.AuditEvent{
			Action:  ActionDayClose,
			Subject: day.String(),
			Detail:  string(encodeJSON(totals)),
			Amount:  totals.Net(),
		}
		return nil
	})
}

func newDayCloseQuery(period Period) AuditQuery {
	return AuditQuery{Period: period, Actions: []string{ActionDayClose}}
}

// readDayCloses returns the closes of the days of period. It computes their adjustments from aggregate, which must
// be the aggregate of period in snapshot.
func readDayCloses(ctx context.Context, snapshot Snapshot, period Period, aggregate Aggregate) ([]DayClose, error) {
	records, err := snapshot.ListAuditRecords(ctx, newDayCloseQuery(period))
	if err != nil {
		return nil, err
	}
	var dayCloses []DayClose
	for _, record := range records {
		var closedTotals Totals
		if err := json.Unmarshal([]byte(record.Detail), &closedTotals); err != nil {
			return nil, fmt.Errorf("decode the closed totals of %s: %w", record.Day, err)
		}
		dayCloses = append(dayCloses, DayClose{
			Metadata:     record.Metadata,
			ClosedTotals: closedTotals,
			Adjustment:   aggregate.getDayTotals(record.Day).subtract(closedTotals),
		})
	}
	return dayCloses, nil
}

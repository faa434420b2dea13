package report

import (
	"context"
	"iter"
	"slices"
	"time"

	"wicket/station"
)

const (
	ticketPageSize = 1000

	// skippedNumberSpan is how many of the latest ticket numbers ListSkippedNumbers examines: about a week of sales.
	skippedNumberSpan = 150_000
	// maxSkippedNumbers limits the individually stored numbers that ListSkippedNumbers reads.
	maxSkippedNumbers = 20_000
)

// TicketFilter selects the tickets that one total of a report counts.
type TicketFilter struct {
	Period
	// EndState selects the tickets that were refunded, voided or exchanged in Period. If empty, it selects those sold.
	EndState  station.TicketState
	Dimension Dimension // empty for the grand total
	Keys      []string  // the Keys of a BreakdownRow of Dimension
}

func (f TicketFilter) matchesDay(day station.Date) bool {
	return f.Dimension != DimensionDay || slices.Contains(f.Keys, day.String())
}

// matchesHour applies DimensionHour, which the store cannot do because it does not know the time zone.
func (f TicketFilter) matchesHour(ticket station.Ticket, zone *time.Location) bool {
	if f.Dimension != DimensionHour {
		return true
	}
	timestamp := ticket.Changed.At
	if f.EndState == "" || f.EndState == station.TicketVoid {
		timestamp = ticket.Sold.At
	}
	return slices.Contains(f.Keys, formatHourKey(timestamp.In(zone).Hour()))
}

// ScanTickets yields the tickets that match filter, latest day first. It reads one page at a time.
func (s Service) ScanTickets(ctx context.Context, filter TicketFilter) iter.Seq2[station.Ticket, error] {
	return func(yield func(station.Ticket, error) bool) {
		for day := filter.Through; day >= filter.From; day = day.Add(-1) {
			if !s.yieldDayTickets(ctx, filter, day, yield) {
				return
			}
		}
	}
}

// yieldDayTickets yields the tickets of day that match filter, highest number first.
func (s Service) yieldDayTickets(
	ctx context.Context, filter TicketFilter, day station.Date, yield func(station.Ticket, error) bool,
) (mayContinue bool) {
	cursor := station.LastTicketNumber + 1
	for {
		page, err := s.querySnapshot(ctx, func(ctx context.Context, snapshot Snapshot) ([]station.Ticket, error) {
			if !filter.matchesDay(day) {
				return []station.Ticket{}, nil
			}
			return snapshot.ListTickets(ctx, filter, day, cursor, ticketPageSize)
		})
		if err != nil {
			yield(station.Ticket{}, err)
			return false
		}
		zone := s.client.Catalog().Zone
		for _, ticket := range page {
			if filter.matchesHour(ticket, zone) && !yield(ticket, nil) {
				return false
			}
		}
		if len(page) < ticketPageSize {
			return true
		}
		cursor = page[len(page)-1].Number
	}
}

// ListSkippedNumbers returns the skipped ranges among the latest skippedNumberSpan ticket numbers, highest first.
func (s Service) ListSkippedNumbers(ctx context.Context) ([]station.SkippedRange, error) {
	return s.querySnapshot(ctx, readSkippedRanges)
}

func readSkippedRanges(ctx context.Context, snapshot Snapshot) ([]station.SkippedRange, error) {
	records, err := snapshot.ListSkippedNumbers(ctx, skippedNumberSpan, maxSkippedNumbers)
	if err != nil {
		return nil, err
	}
	var ranges []station.SkippedRange
	for _, record := range records {
		ranges = station.AppendSkipped(ranges, record)
	}
	longRanges, err := snapshot.ListSkippedRanges(ctx, skippedNumberSpan)
	if err != nil {
		return nil, err
	}
	ranges = station.MergeSkippedRanges(ranges, longRanges)
	slices.Reverse(ranges)
	return ranges, nil
}

package pos

import (
	"context"

	"wicket/station"
	"wicket/station/storage"
)

// ListUnacknowledged returns what reached the ledger although its caller may never have
// been told: sales to reprint or void, and refunds whose cash may not have been paid.
func (s *Service) ListUnacknowledged(ctx context.Context) ([]station.Receipt, error) {
	if err := s.pipeline.Flush(); err != nil {
		return nil, err
	}
	records, err := s.client.Journal.ListByState(ctx, 0, station.MaxPageSize, storage.StateUnacknowledged)
	if err != nil {
		return nil, station.WrapError("list unacknowledged entries", err)
	}
	receipts := make([]station.Receipt, len(records))
	for i, record := range records {
		receipts[i] = record.Receipt()
	}
	return receipts, nil
}

// Acknowledge records that someone has dealt with the entry seq from ListUnacknowledged. It is idempotent.
func (s *Service) Acknowledge(ctx context.Context, seq station.Seq) error {
	records, err := s.client.Journal.ListByState(ctx, seq-1, 1, storage.StateUnacknowledged)
	if err != nil {
		return station.WrapError("find the unacknowledged entry", err)
	}
	if len(records) == 0 || records[0].Seq != seq {
		return nil
	}
	s.pipeline.Acknowledge(records[0])
	if err := s.pipeline.Flush(); err != nil {
		return err
	}
	return s.loadLastNumber() // The entry was still in doubt when the last number was loaded.
}

// CountRecentDestinations counts the tickets of this terminal's recent sales, about a shift's worth, by destination.
func (s *Service) CountRecentDestinations(ctx context.Context) (map[station.StopID]int, error) {
	const maxEntryCount = 1000
	counts := map[station.StopID]int{}
	entryCount := 0
	for record, err := range s.client.Journal.ScanReverse(ctx, storage.JournalFilter{IssuesTickets: true}) {
		if err != nil {
			return counts, station.WrapError("read recent sales", err)
		}
		for _, ticket := range record.Tickets {
			counts[ticket.To]++
		}
		entryCount++
		if entryCount == maxEntryCount {
			break
		}
	}
	return counts, nil
}

package query

import (
	"context"

	"wicket/station"
	"wicket/station/internal/sliceutil"
	"wicket/station/stock"
)

// TerminalStatus is a terminal as the ledger sees it.
type TerminalStatus struct {
	station.Terminal
	Heartbeat station.Heartbeat // zero if it has never sent one
	Numbers   []station.TicketNumber
	// SeatCounts has the size of its allotment on each service date from yesterday on, without children's places.
	SeatCounts map[station.Date]int
}

// SeatCount returns how many seats the terminal has. Children's places are not counted.
func (t TerminalStatus) SeatCount() int {
	seatCount := 0
	for _, count := range t.SeatCounts {
		seatCount += count
	}
	return seatCount
}

// NewLocalStatus returns the status of terminal as far as reserved, from its own journal, shows it.
func NewLocalStatus(terminal station.Terminal, reserved station.ReservedResources) TerminalStatus {
	seatCounts := stock.New(terminal.ID, reserved).CountSeatsByDate()
	return TerminalStatus{Terminal: terminal, Numbers: reserved.Numbers, SeatCounts: seatCounts}
}

// ListTerminals returns every active terminal with its reserved resources.
func (s *Service) ListTerminals(ctx context.Context) ([]TerminalStatus, error) {
	return s.loadTerminalStatuses(ctx, s.Catalog().ListActiveTerminals())
}

func (s *Service) loadTerminalStatuses(ctx context.Context, terminals []station.Terminal) ([]TerminalStatus, error) {
	ledger := s.client.Ledger
	heartbeats, err := ledger.ListHeartbeats(ctx)
	if err != nil {
		return nil, station.ToUserError(err)
	}
	allotments, err := ledger.CountAllotments(ctx, s.client.Today().Add(-1))
	if err != nil {
		return nil, station.ToUserError(err)
	}
	var statuses []TerminalStatus
	for _, terminal := range terminals {
		status := TerminalStatus{Terminal: terminal, SeatCounts: map[station.Date]int{}}
		for _, heartbeat := range heartbeats {
			if heartbeat.Terminal == terminal.ID {
				status.Heartbeat = heartbeat
			}
		}
		for _, count := range allotments {
			if count.Terminal == terminal.ID {
				status.SeatCounts[count.Date] = count.SeatCount
			}
		}
		status.Numbers, err = ledger.ListReservedNumbers(ctx, terminal.ID)
		if err != nil {
			return nil, station.ToUserError(err)
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}

// GetTerminalStatus returns the active terminal called name, with what a reclaim or a retirement puts at risk.
func (s *Service) GetTerminalStatus(ctx context.Context, name string) (TerminalStatus, error) {
	terminal, err := s.Catalog().FindTerminalByName(name)
	if err != nil {
		return TerminalStatus{}, err
	}
	statuses, err := s.loadTerminalStatuses(ctx, []station.Terminal{terminal})
	return sliceutil.First(statuses), err
}

// GetRecoveryStatus reports whether the ledger is recovering, and which terminals it waits for.
func (s *Service) GetRecoveryStatus(ctx context.Context) (isRecovering bool, awaited []station.Terminal, err error) {
	return s.client.GetRecoveryStatus(ctx)
}

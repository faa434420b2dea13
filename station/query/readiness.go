package query

import (
	"context"
	"maps"
	"slices"

	"wicket/station"
)

// Readiness is what a station could sell if the servers failed now.
type Readiness struct {
	Station station.StopID
	// The seats on the service dates up to today, on tomorrow's, and on later ones.
	SeatsToday, SeatsTomorrow, SeatsLater int
	// StandbyHolders names the stopped terminals that have those seats, if no terminal of the station is running.
	StandbyHolders []string
	// Unreachable names the running terminals that another of the station cannot call. It cannot sell their seats.
	Unreachable []string
}

// CountSeats returns the seats on all dates.
func (r Readiness) CountSeats() int { return r.SeatsToday + r.SeatsTomorrow + r.SeatsLater }

func (r *Readiness) addSeats(seatCounts map[station.Date]int, today station.Date) {
	for date, count := range seatCounts {
		switch {
		case date <= today:
			r.SeatsToday += count
		case date == today.Add(1):
			r.SeatsTomorrow += count
		default:
			r.SeatsLater += count
		}
	}
}

// CheckReadiness returns what terminal, which has ownSeatCounts, could sell together with the peers that
// respond now. A peer that the ledger shows as not running is not reported as unreachable.
func (s *Service) CheckReadiness(
	ctx context.Context, terminal station.Terminal, ownSeatCounts map[station.Date]int,
) Readiness {
	readiness := Readiness{Station: terminal.Station}
	readiness.addSeats(ownSeatCounts, s.Today())
	peers := s.Peers.List(s.Peers.IsLocal)
	ids := make([]station.TerminalID, len(peers))
	for i, info := range peers {
		ids[i] = info.ID
	}
	statuses := s.Peers.Probe(ctx, ids)
	isAlive := s.client.ListAliveTerminals(ctx)
	for _, info := range peers {
		status, isReachable := statuses[info.ID]
		readiness.addSeats(status.SeatCounts, s.Today())
		if isRunning, isKnown := isAlive[info.ID]; !isReachable && (isRunning || !isKnown) {
			readiness.Unreachable = append(readiness.Unreachable, info.Name)
		}
	}
	return readiness
}

// ListReadiness returns the readiness of each station that has a window or a kiosk among terminals, by stop ID.
func (s *Service) ListReadiness(ctx context.Context, terminals []TerminalStatus) []Readiness {
	byStation := map[station.StopID][]TerminalStatus{}
	var running []station.TerminalID
	for _, terminal := range terminals {
		if terminal.Kind.SellsOffline() {
			byStation[terminal.Station] = append(byStation[terminal.Station], terminal)
			if terminal.Heartbeat.IsAlive() {
				running = append(running, terminal.ID)
			}
		}
	}
	isUnreachable := map[station.TerminalID]bool{}
	for _, status := range s.Peers.Probe(ctx, running) {
		for _, id := range status.Unreachable {
			isUnreachable[id] = true
		}
	}
	var list []Readiness
	for _, stop := range slices.Sorted(maps.Keys(byStation)) {
		list = append(list, s.sumReadiness(stop, byStation[stop], isUnreachable))
	}
	return list
}

func (s *Service) sumReadiness(
	stop station.StopID, terminals []TerminalStatus, isUnreachable map[station.TerminalID]bool,
) Readiness {
	readiness := Readiness{Station: stop}
	isOpen := slices.ContainsFunc(terminals, func(terminal TerminalStatus) bool { return terminal.Heartbeat.IsAlive() })
	for _, terminal := range terminals {
		switch {
		case terminal.Heartbeat.IsAlive():
			readiness.addSeats(terminal.SeatCounts, s.Today())
			if isUnreachable[terminal.ID] {
				readiness.Unreachable = append(readiness.Unreachable, terminal.Name)
			}
		case !isOpen && terminal.SeatCount() > 0:
			readiness.addSeats(terminal.SeatCounts, s.Today())
			readiness.StandbyHolders = append(readiness.StandbyHolders, terminal.Name)
		}
	}
	return readiness
}

package transfer

import (
	"context"
	"errors"
	"slices"

	"wicket/station"
	"wicket/station/peer"
)

// handoverRoute asks a terminal to fetch the caller's claims. Because it is the receiver that
// fetches, and it does not stop meanwhile, no seat goes to a terminal that has given up its own.
const handoverRoute peer.Route[[]station.Claim, struct{}] = "seats/handover"

var errStopping = errors.New("the terminal is stopping")

// HandOver makes the terminal refuse further handovers, and transfers its seats to the running terminals of its
// station. It ends the holds on them, which would end with the process anyway. It keeps what no peer takes.
func (s *Service) HandOver(ctx context.Context) {
	s.stopMu.Lock()
	s.isStopping = true
	s.stopMu.Unlock()
	s.inventory.ReleaseAllHolds()
	for _, receiver := range s.network.ListReachable(s.network.IsLocal) {
		if s.handOverTo(ctx, receiver) == nil {
			return
		}
	}
}

func (s *Service) handOverTo(ctx context.Context, receiver station.TerminalID) error {
	var claims []station.Claim
	for _, departure := range s.inventory.Departures() {
		claims = append(claims, s.inventory.Seats(departure)...)
	}
	for chunk := range slices.Chunk(claims, maxDeliveryClaims) {
		callCtx, cancel := context.WithTimeout(ctx, bulkTimeout)
		_, err := s.network.Call(callCtx, receiver, handoverRoute, chunk)
		cancel()
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) serveHandover(ctx context.Context, _ station.Terminal, claims []station.Claim) (struct{}, error) {
	s.stopMu.RLock()
	defer s.stopMu.RUnlock()
	if s.isStopping {
		return struct{}{}, errStopping
	}
	if err := s.pipeline.Session.HaltError(); err != nil {
		return struct{}{}, err
	}
	return struct{}{}, s.FetchInBulk(ctx, claims)
}

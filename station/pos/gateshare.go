package pos

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"wicket/station"
	"wicket/station/peer"
	"wicket/station/storage"
)

const (
	// sharedBoardingTTL is how long a gate keeps another's boarding. No ticket can board for that long.
	sharedBoardingTTL = 3 * 24 * time.Hour
	// maxSharedBoardings is the most boardings in one call.
	maxSharedBoardings = 256
)

const shareRoute peer.Route[[]boardingEvent, struct{}] = "boarding/share"

// boardingOutbox has this gate's boardings that the ledger may lack, and how many of them each peer has stored.
type boardingOutbox struct {
	mu     sync.Mutex
	events []boardingEvent

	// These belong to ShareBoardings.
	isLoaded   bool // the backlog of an earlier process has been added
	sentCounts map[station.TerminalID]int
}

// shareBoarding stores event at the reachable peers. The others get it from ShareBoardings.
func (g *gates) shareBoarding(event boardingEvent) {
	if peers := g.listPeers(); len(peers) > 0 {
		g.client.Peers.CallAll(g.ctx, peers, shareRoute, []boardingEvent{event})
	}
	g.outbox.mu.Lock()
	defer g.outbox.mu.Unlock()
	g.outbox.events = append(g.outbox.events, event)
}

// ShareBoardings gives each reachable gate of the station those of this one's unsynced boardings that it lacks.
// It must have one caller at a time.
func (s *Service) ShareBoardings(ctx context.Context) error {
	g := s.gates
	if err := g.loadOutbox(ctx); err != nil {
		return err
	}
	outbox := &g.outbox
	outbox.mu.Lock()
	if s.pipeline.UnsyncedCount() == 0 {
		outbox.events = nil
		outbox.sentCounts = map[station.TerminalID]int{}
	}
	events := outbox.events
	outbox.mu.Unlock()

	for _, terminal := range g.listPeers() {
		for outbox.sentCounts[terminal] < len(events) {
			unsent := events[outbox.sentCounts[terminal]:]
			unsent = unsent[:min(len(unsent), maxSharedBoardings)]
			if _, err := g.client.Peers.Call(ctx, terminal, shareRoute, unsent); err != nil {
				break // The next call continues.
			}
			outbox.sentCounts[terminal] += len(unsent)
		}
	}
	return nil
}

// loadOutbox adds the boardings in the journal's backlog, once.
func (g *gates) loadOutbox(ctx context.Context) error {
	outbox := &g.outbox
	if outbox.isLoaded {
		return nil
	}
	backlog, err := g.client.Journal.ListByState(ctx, 0, -1, storage.StateQueued, storage.StateSent)
	if err != nil {
		return station.WrapError("list the unsynced boardings", err)
	}
	outbox.mu.Lock()
	defer outbox.mu.Unlock()
	for _, record := range backlog {
		if record.Kind == station.KindBoard {
			outbox.events = append(outbox.events, newBoardingEvent(record.Entry, record.Changes[0].Ticket.Number))
		}
	}
	outbox.sentCounts = map[station.TerminalID]int{}
	outbox.isLoaded = true
	return nil
}

func (g *gates) serveShare(_ context.Context, _ station.Terminal, events []boardingEvent) (struct{}, error) {
	var records []station.Record
	for _, event := range events {
		known, err := g.findLocalEvent(event.Ticket)
		if err != nil {
			return struct{}{}, err
		}
		if event.At.After(known.At) {
			records = append(records, station.NewRecord(storage.LocalBoarding, event.Ticket.String(), event))
		}
	}
	if len(records) == 0 {
		return struct{}{}, nil
	}
	if err := g.client.Journal.SaveLocalRecords(g.ctx, records...); err != nil {
		return struct{}{}, err
	}
	for _, event := range events {
		g.endPromise(event.Ticket)
	}
	return struct{}{}, nil
}

// PruneSharedBoardings deletes the other gates' boardings, once the newest is older than sharedBoardingTTL.
func (s *Service) PruneSharedBoardings(ctx context.Context) error {
	all := station.RecordRange{Kind: storage.LocalBoarding}
	records, err := s.client.Journal.ListLocalRecords(ctx, all)
	if err != nil || len(records) == 0 {
		return err
	}
	for _, record := range records {
		var event boardingEvent
		if json.Unmarshal(record.Body, &event) == nil && s.Now().Sub(event.At) < sharedBoardingTTL {
			return nil
		}
	}
	return s.client.Journal.DeleteLocalRecords(ctx, all)
}

package pos

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"wicket/station"
	"wicket/station/client"
	"wicket/station/commit"
	"wicket/station/peer"
	"wicket/station/storage"
)

// promiseTTL is how long a gate leaves a ticket to another that has claimed it. That is ample to journal a boarding.
const promiseTTL = 3 * time.Second

// boardingEvent is a boarding at one gate, or the undoing of one. The zero value is no event.
type boardingEvent struct {
	Ticket   station.TicketNumber `json:"ticket"`
	Terminal station.TerminalID   `json:"terminal"`
	At       time.Time            `json:"at"`
	IsUndo   bool                 `json:"undo,omitempty"`
}

func (e boardingEvent) isBoarding() bool { return e.Terminal != 0 && !e.IsUndo }

func findLatestEvent(events ...boardingEvent) boardingEvent {
	return slices.MaxFunc(events, func(a, b boardingEvent) int { return a.At.Compare(b.At) })
}

// claimResponse is a gate's response to another that is about to board a ticket.
type claimResponse struct {
	// IsRefused means that the gate is boarding the ticket itself.
	IsRefused bool          `json:"refused,omitempty"`
	Latest    boardingEvent `json:"latest,omitzero"`
}

const claimRoute peer.Route[station.TicketNumber, claimResponse] = "boarding/claim"

// gates keeps one ticket from passing two gates of a station, when the ledger cannot decide.
//
// A gate first claims the ticket at every reachable peer, and boards it only if none knows a boarding. Of two
// gates that claim it at once, the one with the lower terminal ID wins, unless the other has decided already.
// The boarding is then stored at the peers, so that it counts while its own gate is off.
type gates struct {
	ctx      context.Context
	client   *client.Client
	pipeline *commit.Pipeline
	terminal station.TerminalID
	outbox   boardingOutbox

	mu sync.Mutex // never held during I/O
	// scans has the tickets that this gate is boarding, from their claim until their entry is on disk.
	scans map[station.TicketNumber]*gateScan
	// promises has the tickets that other gates have just claimed, for a gate that cannot ask them in turn.
	promises map[station.TicketNumber]promise
}

type gateScan struct {
	isDecided bool
	winner    station.TerminalID // the gate that this scan has yielded to, or zero
}

type promise struct {
	terminal station.TerminalID
	madeAt   time.Time
}

func (p promise) isExpired() bool { return time.Since(p.madeAt) > promiseTTL }

func newGates(ctx context.Context, config Config) *gates {
	g := &gates{
		ctx:      ctx,
		client:   config.Client,
		pipeline: config.Pipeline,
		terminal: config.Terminal.ID,
		scans:    map[station.TicketNumber]*gateScan{},
		promises: map[station.TicketNumber]promise{},
	}
	if network := config.Client.Peers; network != nil {
		network.Handle(claimRoute, g.serveClaim)
		network.Handle(shareRoute, g.serveShare)
	}
	return g
}

func newBoardingKey(terminal station.TerminalID, number station.TicketNumber) station.Digest {
	return station.NewDigest("board", terminal.RecordID(), number.String())
}

func (g *gates) listPeers() []station.TerminalID {
	if g.client.Peers == nil {
		return nil
	}
	return g.client.Peers.ListReachable(g.client.Peers.IsLocal)
}

// claimTicket returns the boarding at another gate that keeps ticket from boarding here, or the zero value.
// If isDecidedByLedger, it asks no peer. The caller holds the ticket's key, and calls endScan before it unlocks that.
func (g *gates) claimTicket(ticket station.Ticket, isDecidedByLedger bool) (boardingEvent, error) {
	number := ticket.Number
	scan := &gateScan{isDecided: isDecidedByLedger}
	g.mu.Lock()
	g.scans[number] = scan
	g.mu.Unlock()

	var responses map[station.TerminalID]claimResponse
	if peers := g.listPeers(); !isDecidedByLedger && len(peers) > 0 {
		responses = g.client.Peers.CallAll(g.ctx, peers, claimRoute, number)
	}
	winner := g.decideScan(number, responses)
	latest, err := g.findLocalEvent(number)
	if err != nil {
		return boardingEvent{}, err
	}
	for _, response := range responses {
		latest = findLatestEvent(latest, response.Latest)
	}
	isUndone := isDecidedByLedger && ticket.Changed.At.After(latest.At)
	switch {
	case latest.isBoarding() && latest.Terminal != g.terminal && !isUndone: // The caller checks this gate's own.
		return latest, nil
	case winner != 0:
		return boardingEvent{Ticket: number, Terminal: winner, At: g.client.Now()}, nil
	}
	return boardingEvent{}, nil
}

// decideScan returns the other gate that is boarding number at this moment. If there is none, it returns
// zero, and this gate refuses later claims.
func (g *gates) decideScan(
	number station.TicketNumber, responses map[station.TerminalID]claimResponse,
) station.TerminalID {
	g.mu.Lock()
	defer g.mu.Unlock()
	scan := g.scans[number]
	for terminal, response := range responses {
		if response.IsRefused {
			scan.winner = terminal
		}
	}
	promised := g.promises[number]
	if _, hasResponded := responses[promised.terminal]; !hasResponded && !promised.isExpired() {
		scan.winner = promised.terminal
	}
	scan.isDecided = scan.winner == 0
	return scan.winner
}

func (g *gates) endScan(number station.TicketNumber) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.scans, number)
}

func (g *gates) serveClaim(
	_ context.Context, caller station.Terminal, number station.TicketNumber,
) (claimResponse, error) {
	// A scan ends only after its entry is on disk, so the scans are checked before the journal.
	if !g.grantClaim(caller.ID, number) {
		return claimResponse{IsRefused: true}, nil
	}
	latest, err := g.findLocalEvent(number)
	if latest.isBoarding() {
		g.endPromise(number) // The caller will not board it.
	}
	return claimResponse{Latest: latest}, err
}

// grantClaim reports whether caller may board number, as far as this gate's own scan of it is concerned.
func (g *gates) grantClaim(caller station.TerminalID, number station.TicketNumber) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if scan := g.scans[number]; scan != nil && scan.winner == 0 {
		if scan.isDecided || g.terminal < caller {
			return false
		}
		scan.winner = caller
	}
	for other, promised := range g.promises {
		if promised.isExpired() {
			delete(g.promises, other)
		}
	}
	g.promises[number] = promise{terminal: caller, madeAt: time.Now()}
	return true
}

func (g *gates) endPromise(number station.TicketNumber) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.promises, number)
}

// findLocalEvent returns the latest event of number that this gate has made, or that another has shared with it.
func (g *gates) findLocalEvent(number station.TicketNumber) (boardingEvent, error) {
	var latest boardingEvent
	own, err := g.pipeline.FindByKey(newBoardingKey(g.terminal, number))
	if err != nil {
		return latest, err
	}
	if own.Entry != nil {
		latest = newBoardingEvent(own.Entry, number)
	}
	sharedRange := storage.NewSingleRecordRange(storage.LocalBoarding, number.String())
	records, err := g.client.Journal.ListLocalRecords(g.ctx, sharedRange)
	if err != nil {
		return latest, err
	}
	for _, record := range records {
		var shared boardingEvent
		if err := json.Unmarshal(record.Body, &shared); err != nil {
			return latest, station.WrapError("decode a shared boarding", err)
		}
		latest = findLatestEvent(latest, shared)
	}
	return latest, nil
}

func newBoardingEvent(entry *station.Entry, number station.TicketNumber) boardingEvent {
	return boardingEvent{
		Ticket:   number,
		Terminal: entry.Terminal,
		At:       entry.At,
		IsUndo:   entry.Kind != station.KindBoard,
	}
}

package transfer

import (
	"context"
	"slices"
	"sync"
	"time"

	"wicket/station"
	"wicket/station/peer"
)

// deliveryTTL is how long a sender tries to deliver a transfer again. After that, rule 5 frees the seats.
const deliveryTTL = 30 * time.Minute

// delivery repeats the response to a transferRequest, which may have been lost.
type delivery struct {
	Receiver peer.Incarnation `json:"receiver"`
	Seats    []station.Claim  `json:"seats"`

	createdAt time.Time
}

const deliveryRoute peer.Route[[]delivery, struct{}] = "seats/deliver"

// maxDeliveryClaims bounds the size of one message. A larger delivery is sent alone.
const maxDeliveryClaims = 5000

// outbox has the transfers that their receivers have not acknowledged, oldest first.
type outbox struct {
	mu         sync.Mutex
	deliveries map[station.TerminalID][]delivery
}

func (o *outbox) add(receiver station.TerminalID, added delivery) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.deliveries == nil {
		o.deliveries = map[station.TerminalID][]delivery{}
	}
	added.createdAt = time.Now()
	o.deliveries[receiver] = append(o.deliveries[receiver], added)
}

// listNext drops the expired deliveries, and returns one message's worth of the others for each receiver.
func (o *outbox) listNext() map[station.TerminalID][]delivery {
	o.mu.Lock()
	defer o.mu.Unlock()
	next := map[station.TerminalID][]delivery{}
	for receiver, deliveries := range o.deliveries {
		deliveries = slices.DeleteFunc(
			deliveries,
			func(d delivery) bool { return time.Since(d.createdAt) > deliveryTTL },
		)
		o.deliveries[receiver] = deliveries
		claimCount := 0
		for _, pending := range deliveries {
			if claimCount >= maxDeliveryClaims {
				break
			}
			claimCount += len(pending.Seats)
			next[receiver] = append(next[receiver], pending)
		}
	}
	return next
}

// removeFirst removes the count oldest deliveries to receiver.
func (o *outbox) removeFirst(receiver station.TerminalID, count int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.deliveries[receiver] = slices.Delete(o.deliveries[receiver], 0, count)
}

// Redeliver sends each transfer again until its receiver acknowledges it, so that a lost response does not take seats
// off sale for the rest of an outage. It must have one caller at a time.
func (s *Service) Redeliver(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, bulkTimeout)
	defer cancel()
	var calls sync.WaitGroup
	for receiver, deliveries := range s.outbox.listNext() {
		if !s.network.IsReachable(receiver) {
			continue
		}
		calls.Go(func() {
			if _, err := s.network.Call(ctx, receiver, deliveryRoute, deliveries); err == nil {
				s.outbox.removeFirst(receiver, len(deliveries))
			}
		})
	}
	calls.Wait()
	return nil
}

func (s *Service) serveDelivery(_ context.Context, _ station.Terminal, deliveries []delivery) (struct{}, error) {
	var claims []station.Claim
	for _, received := range deliveries {
		if received.Receiver == s.network.Incarnation {
			claims = append(claims, received.Seats...)
		}
	}
	return struct{}{}, s.receiveSeats(claims)
}

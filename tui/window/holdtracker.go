package window

import (
	"context"
	"sync"

	"wicket/station"
	"wicket/station/pos"
	"wicket/station/seating"
	"wicket/station/ticketing"
)

// holdTracker keeps the holds of at most one sale. Commands use it, so it knows of a hold even if the screen never did.
type holdTracker struct {
	sales *pos.Service
	mu    sync.Mutex
	ids   []seating.HoldID
	id    seating.HoldID // the first of ids, which stands for them all
}

// replace takes a hold for each of requests, or none. It releases the last sale's holds first,
// since their seats may be the only ones left.
func (h *holdTracker) replace(ctx context.Context, requests []ticketing.HoldRequest) ([]ticketing.Hold, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.releaseLocked(ctx)
	holds := make([]ticketing.Hold, len(requests))
	for i, request := range requests {
		hold, err := h.sales.HoldSeats(ctx, request)
		if err != nil {
			h.releaseLocked(ctx)
			return nil, err
		}
		holds[i] = hold
		h.ids = append(h.ids, hold.ID)
	}
	h.id = holds[0].ID
	return holds, nil
}

// release ends the holds that id stands for, unless they have been replaced.
func (h *holdTracker) release(ctx context.Context, id seating.HoldID) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if id == h.id {
		h.releaseLocked(ctx)
	}
}

// markConfirmed clears the holds that a sale or a reservation has confirmed.
func (h *holdTracker) markConfirmed() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ids = nil
}

func (h *holdTracker) releaseLocked(ctx context.Context) {
	for _, id := range h.ids {
		_ = h.sales.ReleaseHold(ctx, station.Actor{}, id) // a hold that cannot be released expires
	}
	h.ids = nil
}

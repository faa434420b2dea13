package recovery

import (
	"errors"
	"slices"

	"wicket/station"
	"wicket/station/storage"
)

// resource is something that one entry needs and another provides. Exactly one part of it is set.
type resource struct {
	ticket    station.TicketNumber
	order     station.OrderID
	digest    station.Digest // an idempotency key, or the hash of a passenger's ID
	departure station.DepartureID
	seat      station.Seat // with departure
}

// listResources returns the tickets, order and keys that entry concerns, and the seats of claims.
func listResources(entry *station.Entry, claims []station.Claim) []resource {
	resources := []resource{{order: entry.OrderID}, {digest: entry.Key}}
	tickets := slices.Clone(entry.Tickets)
	for _, change := range entry.Changes {
		tickets = append(tickets, change.Ticket)
	}
	for _, ticket := range tickets {
		resources = append(resources, resource{ticket: ticket.Number}, resource{digest: ticket.PassengerIDHash})
	}
	for _, claim := range claims {
		resources = append(resources, resource{departure: claim.Departure, seat: claim.Seat})
	}
	return slices.DeleteFunc(resources, func(r resource) bool { return r == resource{} })
}

// deferredSet has the acknowledged entries that the ledger has rejected so far. An entry becomes ready for a retry
// only when an applied entry concerns one of its resources, so the retries grow with the entries, not their square.
// The zero value is empty.
type deferredSet struct {
	entries map[*storage.Attempt]*deferredEntry
	order   []*storage.Attempt // by the time of the first rejection; it may have removed entries
	waiters map[resource][]*storage.Attempt
	ready   []*storage.Attempt
}

type deferredEntry struct {
	rejection error // the last one
	isReady   bool
}

// add records a rejection of attempt.
func (s *deferredSet) add(attempt *storage.Attempt, rejection error) {
	if s.entries == nil {
		s.entries = map[*storage.Attempt]*deferredEntry{}
		s.waiters = map[resource][]*storage.Attempt{}
	}
	if s.entries[attempt] == nil {
		s.order = append(s.order, attempt)
		for _, needed := range listResources(attempt.Entry, attempt.AddedClaims) {
			s.waiters[needed] = append(s.waiters[needed], attempt)
		}
	}
	s.entries[attempt] = &deferredEntry{rejection: rejection}
}

// remove takes out an attempt that was applied or dropped, and makes the entries that may have waited for it ready.
func (s *deferredSet) remove(attempt *storage.Attempt) {
	delete(s.entries, attempt)
	if len(s.entries) == 0 {
		return
	}
	for _, provided := range listResources(attempt.Entry, attempt.RemovedClaims) {
		s.markReady(s.waiters[provided])
	}
}

// markReady queues those of attempts that are deferred and not queued yet.
func (s *deferredSet) markReady(attempts []*storage.Attempt) {
	for _, attempt := range attempts {
		if entry := s.entries[attempt]; entry != nil && !entry.isReady {
			entry.isReady = true
			s.ready = append(s.ready, attempt)
		}
	}
}

// takeReady dequeues the next entry to retry. The caller must add or remove it afterwards.
func (s *deferredSet) takeReady() (attempt *storage.Attempt, ok bool) {
	for len(s.ready) > 0 {
		attempt = s.ready[0]
		s.ready = s.ready[1:]
		if s.entries[attempt] != nil {
			return attempt, true
		}
	}
	return nil, false
}

// list returns the deferred entries in the order of their first rejection.
func (s *deferredSet) list() []*storage.Attempt {
	s.order = slices.DeleteFunc(s.order, func(attempt *storage.Attempt) bool { return s.entries[attempt] == nil })
	return slices.Clone(s.order)
}

func (s *deferredSet) count() int { return len(s.entries) }

// lacksTicket reports whether the deferred attempt changes a ticket, or a version of one, that the ledger lacks.
func (s *deferredSet) lacksTicket(attempt *storage.Attempt) bool {
	return errors.Is(s.entries[attempt].rejection, storage.ErrVersionMismatch)
}

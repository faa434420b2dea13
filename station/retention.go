package station

import (
	"cmp"
	"strings"
)

// ComplaintPrefix begins the audit log's actions whose detail is a passenger's account, and so is personal data.
const ComplaintPrefix = "complaint_"

// RetentionStart returns the date from which the entry's personal data ages: its last ride's, or else its own.
func (e *Entry) RetentionStart() (last Date) {
	e.forEachTicket(func(t *Ticket) { last = max(last, t.Departure.Date()) })
	return cmp.Or(last, e.Day)
}

// HasPersonalData reports whether the entry has anything that Anonymise would remove.
func (e *Entry) HasPersonalData() bool {
	hasData := e.Order != nil && e.Order.Buyer != Buyer{} || e.isComplaint() && e.AuditEvent.Detail != ""
	hasData = hasData || e.Reservation != nil && e.Reservation.Buyer != Buyer{}
	e.forEachTicket(func(t *Ticket) {
		hasData = hasData || t.Name != "" || t.MaskedID != "" || !t.PassengerIDHash.IsZero()
	})
	return hasData
}

// Anonymise removes who bought and who travelled. Numbers, seats and money stay.
func (e *Entry) Anonymise() {
	if e.Order != nil {
		e.Order.Buyer = Buyer{}
	}
	if e.Reservation != nil {
		e.Reservation.Buyer = Buyer{}
	}
	if e.isComplaint() {
		e.AuditEvent.Detail = ""
	}
	e.forEachTicket((*Ticket).anonymise)
}

func (t *Ticket) anonymise() {
	t.Name = ""
	t.MaskedID = ""
	t.PassengerIDHash = Digest{}
}

// AnonymiseIfExpired anonymises the entry if its rides were before a date, and reports whether that changed it.
func (e *Entry) AnonymiseIfExpired(before Date) bool {
	isExpired := e.HasPersonalData() && e.RetentionStart() < before
	if isExpired {
		e.Anonymise()
	}
	return isExpired
}

func (e *Entry) isComplaint() bool { return strings.HasPrefix(e.AuditEvent.Action, ComplaintPrefix) }

func (e *Entry) forEachTicket(visit func(*Ticket)) {
	for i := range e.Tickets {
		visit(&e.Tickets[i])
	}
	for i := range e.Changes {
		visit(&e.Changes[i].Ticket)
	}
	if e.Reservation != nil {
		for i := range e.Reservation.Tickets {
			visit(&e.Reservation.Tickets[i])
		}
	}
}

package station

import (
	"encoding/json"
	"time"
)

// ActionOutage is the audit log's action for a time that a terminal spent without the ledger.
const ActionOutage = "outage"

// Outage is a time that a terminal spent without the ledger, and what it sold meanwhile.
type Outage struct {
	From  time.Time   `json:"from"`
	Until time.Time   `json:"until"`
	Sold  TicketTotal `json:"sold"`
}

// ExtendTo extends the outage to include offlineAt.
func (o *Outage) ExtendTo(offlineAt time.Time) {
	if o.From.IsZero() || offlineAt.Before(o.From) {
		o.From = offlineAt
	}
	if offlineAt.After(o.Until) {
		o.Until = offlineAt
	}
}

// AddEntry counts an entry of the backlog. Its time shows an outage that began before the program did.
func (o *Outage) AddEntry(entry *Entry) {
	for _, ticket := range entry.Tickets {
		o.ExtendTo(entry.At)
		o.Sold = TicketTotal{Tickets: o.Sold.Tickets + 1, Amount: o.Sold.Amount + ticket.Fare}
	}
}

// IsSignificant reports whether a supervisor needs to know of the outage.
func (o *Outage) IsSignificant() bool {
	return o.Sold.Tickets > 0 || o.Until.Sub(o.From) >= HeartbeatTimeout
}

// NewAuditEvent returns the outage of the terminal called terminalName, as the audit log stores it.
func (o *Outage) NewAuditEvent(terminalName string) AuditEvent {
	detail := string(NewRecord("", "", o).Body)
	return AuditEvent{Action: ActionOutage, Subject: terminalName, Detail: detail, Amount: o.Sold.Amount}
}

// ParseOutage reads the event that NewAuditEvent returned.
func ParseOutage(event AuditEvent) (outage Outage, err error) {
	err = json.Unmarshal([]byte(event.Detail), &outage)
	return outage, WrapError("decode the outage", err)
}

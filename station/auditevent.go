package station

// AuditEvent is a line in the audit log of who did what.
type AuditEvent struct {
	Action  string `json:"action"`
	Subject string `json:"subject,omitempty"`
	Detail  string `json:"detail,omitempty"`
	Amount  Money  `json:"amount,omitempty"`
}

// Actions of the audit log. The values are stored.
const (
	// ActionPrint is a ticket's first print through the API.
	ActionPrint = "print"
	// ActionReprint is a copy of a ticket.
	ActionReprint = "reprint"
	// ActionCounterRepair is an implausible ticket counter that was replaced in Redis.
	// The event's subject is the discarded value, and its detail is the new one.
	ActionCounterRepair = "counter_repair"
)

// Package complaint stores passengers' complaints, at most one for each order, as records of the audit log.
package complaint

import (
	"wicket/station"
	"wicket/station/report"
)

// Action is a step in the handling of a complaint. The values are stored as actions of the audit log.
type Action string

// The actions.
const (
	ActionOpen    Action = station.ComplaintPrefix + "open"
	ActionNote    Action = station.ComplaintPrefix + "note"
	ActionResolve Action = station.ComplaintPrefix + "resolve"
)

// MaxTextLength is the maximum number of characters in the text of one action. It is small because every terminal
// stores a copy.
const MaxTextLength = 400

var auditActions = []string{string(ActionOpen), string(ActionNote), string(ActionResolve)}

// Complaint is the complaint about one order. A resolved complaint can be opened again.
type Complaint struct {
	Order   station.OrderID
	History []report.AuditRecord // oldest first
}

// LastRecord returns the latest record of c.History, which must not be empty.
func (c Complaint) LastRecord() report.AuditRecord { return c.History[len(c.History)-1] }

// IsOpen reports whether the complaint exists and is unresolved.
func (c Complaint) IsOpen() bool {
	return len(c.History) > 0 && c.LastRecord().Action != string(ActionResolve)
}

// validateAction returns an error if action is not allowed in the current state of c.
func (c Complaint) validateAction(action Action) error {
	if action == ActionOpen && c.IsOpen() {
		return station.Errorf(station.CodeWrongState,
			"order %s has an open complaint; add a note to it", c.Order.String())
	}
	if action != ActionOpen && !c.IsOpen() {
		return station.Errorf(station.CodeWrongState,
			"order %s has no open complaint; open one first", c.Order.String())
	}
	return nil
}

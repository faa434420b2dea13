package station

import (
	"errors"
	"strings"
)

// ErrUnreachable means that a server is down, as far as this terminal can tell.
var ErrUnreachable = errors.New("server unreachable")

// ToUserError turns ErrUnreachable into an error with CodeNeedsLedger. It returns any other error unchanged.
func ToUserError(err error) error {
	if errors.Is(err, ErrUnreachable) {
		return Errorf(CodeNeedsLedger,
			"the ledger is unreachable (%v); nothing changed. Try again when it is back", err.Error())
	}
	return err
}

// NewNeedsLedgerError returns the error of a request that cannot be served offline.
func NewNeedsLedgerError() error {
	return Errorf(CodeNeedsLedger,
		"this needs the ledger, which is unreachable; nothing changed. Try again when it is back")
}

// NewRecoveringError returns the error of a request that must wait for a recovery to end.
// awaited are the terminals that the recovery waits for, as far as the caller knows.
func NewRecoveringError(awaited ...Terminal) error {
	const maxNameCount = 5
	if len(awaited) == 0 {
		return Errorf(CodeNeedsLedger,
			"the ledger is recovering from a restore; `wicket status` shows which terminals it waits for")
	}
	var names []string
	for _, terminal := range awaited[:min(len(awaited), maxNameCount)] {
		names = append(names, terminal.Name)
	}
	if len(awaited) > maxNameCount {
		names = append(names, "…")
	}
	return Errorf(CodeNeedsLedger, "the ledger is recovering from a restore, and waits for %s; "+
		"start each, or retire it with `wicket terminal retire`", strings.Join(names, ", "))
}

// NewInDoubtError returns the error of a request whose commit got no response.
func NewInDoubtError() error {
	return Errorf(CodeInDoubt, "the ledger stopped answering, so the outcome is not known yet; "+
		"move no cash, and send the same request again")
}

// NewDiskError returns the error of a request that could not be written to disk because of cause.
func NewDiskError(cause error) error {
	return Errorf(CodeDiskFailed, "this terminal's disk cannot be written (%v); "+
		"nothing was sold or changed. Free some space and try again", cause.Error())
}

// NewBusyError returns the error of a request that met a full queue or its deadline.
func NewBusyError() error {
	return Errorf(CodeBusy, "this terminal is too busy; nothing changed. Try again in a moment")
}

// NewSequenceEndedError returns the error of a sale after the last ticket number.
func NewSequenceEndedError() error {
	return Errorf(CodeNoNumbers,
		"the sequence has reached %s and no ticket can be sold; start a new group", LastTicketNumber.String())
}

// NewOrderNotFoundError returns the error for an order that does not exist, or that the caller may not see.
func NewOrderNotFoundError(id OrderID) error {
	return Errorf(CodeNotFound, "there is no order %s; check the ID", id.String())
}

package ticketing

import (
	"slices"

	"wicket/station"
)

// CheckCashless rejects a seller's entry that moves cash on a channel terminal, which has no cash drawer.
// A cancellation is exempt: it only reverses a channel's own sale, and must always be able to close its key.
func CheckCashless(terminalKind station.TerminalKind, entry *station.Entry) error {
	if terminalKind != station.TerminalChannel || entry.Seller == "" || entry.Kind == station.KindCancel {
		return nil
	}
	isCash := func(payment station.Payment) bool { return payment.Method == station.MethodCash }
	switch {
	case !slices.ContainsFunc(entry.Payments, isCash):
		return nil
	case entry.Kind == station.KindVoid:
		return station.Errorf(station.CodeInvalid,
			"a channel cannot void a cash sale; refund it with method card or wallet, or at a window")
	}
	return station.Errorf(station.CodeInvalid,
		"a channel cannot take or pay back cash; set method to card or wallet, or use a window or kiosk")
}

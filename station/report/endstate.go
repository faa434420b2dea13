package report

import "wicket/station"

// ParseEndState parses a way for a ticket to end, as a state or as the action that leads to it. Empty text is none.
func ParseEndState(text string) (station.TicketState, error) {
	switch station.NormalizeName(text) {
	case "":
		return "", nil
	case "refunded", "refund":
		return station.TicketRefunded, nil
	case "void", "voided":
		return station.TicketVoid, nil
	case "exchanged", "exchange":
		return station.TicketExchanged, nil
	}
	return "", station.Errorf(
		station.CodeInvalid,
		"%q is not a way for a ticket to end; use refunded, void or exchanged",
		text,
	)
}

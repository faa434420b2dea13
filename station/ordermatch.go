package station

import "strings"

// MatchPassenger returns the number of the ticket whose passenger name contains query or its words, ignoring case,
// accents and spacing. A valid ticket outranks a cancelled one, and then a whole name outranks part of one.
// It returns 0 if no name matches.
func (o Order) MatchPassenger(query string) TicketNumber {
	words := SplitNameWords(query)
	query = normalizePassengerName(query)
	var bestNumber TicketNumber
	bestRank := 0
	for _, ticket := range o.Tickets {
		name := normalizePassengerName(ticket.Name)
		if query == "" || !strings.Contains(name, query) && !HasNameWords(ticket.Name, words) {
			continue
		}
		rank := 1
		if name == query {
			rank++
		}
		if ticket.State.IsValidForTravel() {
			rank += 2
		}
		if rank > bestRank {
			bestRank = rank
			bestNumber = ticket.Number
		}
	}
	return bestNumber
}

func normalizePassengerName(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(NormalizeWidth(name)), ""))
}

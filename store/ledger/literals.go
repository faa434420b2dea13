package ledger

import "wicket/station"

// Stored values of the model, as SQL literals.
const (
	// travelStates lists the ticket states for which station.TicketState.IsValidForTravel is true.
	travelStates = "('" + string(station.TicketIssued) + "', '" + string(station.TicketBoarded) + "')"

	numberIssued   = "1" // station.NumberIssued, in numbers.state
	numberReserved = "2" // station.NumberReserved
	numberSkipped  = "3" // station.NumberSkipped

	claimSold     = "1" // station.ClaimSold, in seats.kind
	claimReserved = "5" // station.ClaimReserved
)

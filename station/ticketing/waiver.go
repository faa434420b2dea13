package ticketing

import (
	"wicket/station"
	"wicket/station/catalog"
)

// FeeWaiver is the reason why a ticket is refunded or exchanged without a fee.
type FeeWaiver string

// The waivers.
const (
	WaiverNone      FeeWaiver = ""
	WaiverCancelled FeeWaiver = "cancelled" // its bus is cancelled or withdrawn
	WaiverDelayed   FeeWaiver = "delayed"   // its bus is late by refund_delay_minutes or more
)

// FindFeeWaiver returns the waiver of ticket, under the rules of its carrier, for a request with metadata.
// The waiver for a delay ends when refunds do, unless a supervisor has approved the request.
func FindFeeWaiver(snapshot *catalog.Catalog, ticket station.Ticket, metadata station.Metadata) FeeWaiver {
	departureTime, isCancelled := snapshot.GetDepartureTime(ticket)
	if isCancelled {
		return WaiverCancelled
	}
	rules := snapshot.GetCarrierRules(ticket.Carrier)
	delay := snapshot.GetTicketDelay(ticket)
	if actualTime := ticket.Departs.Add(delay); actualTime.After(departureTime) {
		departureTime = actualTime
	}
	isOpen := metadata.At.Sub(departureTime) <= station.Minutes(rules.RefundMissedMinutes) || metadata.Approver != ""
	if isOpen && rules.IsDelayWaived(delay) {
		return WaiverDelayed
	}
	return WaiverNone
}

// getExchangeFee returns the fee for giving up ticket in an exchange, under the rules of its carrier.
func getExchangeFee(snapshot *catalog.Catalog, ticket station.Ticket, metadata station.Metadata) station.Money {
	if FindFeeWaiver(snapshot, ticket, metadata) != WaiverNone {
		return 0
	}
	return snapshot.GetCarrierRules(ticket.Carrier).GetExchangeFee(ticket.Fare, snapshot.Group.Currency)
}

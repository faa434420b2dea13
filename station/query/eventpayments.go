package query

import (
	"wicket/station"
	"wicket/station/storage"
)

// Settler is the party that takes or pays back the payments of an event.
type Settler string

// The settlers.
const (
	SettledBySeller  Settler = "seller"  // the seller of the order
	SettledByStation Settler = "station" // a clerk, a supervisor or a command without a seller
)

// setPayments adds the payments of the event's entry and their settler. changes has those of all entries but sales.
func (e *Event) setPayments(changes map[storage.EntryRef]storage.EntryPayments) {
	recorded := changes[storage.EntryRef{Terminal: e.Terminal, Seq: e.Seq}]
	if e.Kind == station.KindSale {
		recorded = storage.EntryPayments{Seller: e.Order.Sold.Seller, Payments: e.Order.Payments}
	}
	e.Payments = recorded.Payments
	switch {
	case len(e.Payments) == 0:
	case e.Kind == station.KindUndo: // it reverses a sale that was never acknowledged, so no party owes money
	case recorded.Seller == e.Order.Sold.Seller:
		e.SettledBy = SettledBySeller
	default:
		e.SettledBy = SettledByStation
	}
}

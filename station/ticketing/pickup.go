package ticketing

import (
	"wicket/station"
	"wicket/station/catalog"
)

// CollectRequest asks for an order's tickets to be handed over.
type CollectRequest struct {
	station.Actor `json:"-"`
	Key           station.IdempotencyKey `json:"-"` // optional; with it, a repeat gets the same answer
	Code          station.PickupCode     `json:"Code"`
	PhoneLast4    string                 `json:"PhoneLast4"`
}

// BuildCollection returns the draft that marks order as picked up, if it is paid and has not been.
func BuildCollection(snapshot *catalog.Catalog, order station.Order, metadata station.Metadata) (Draft, error) {
	if collected := order.Collected; !collected.At.IsZero() {
		return Draft{}, station.Errorf(station.CodeAlreadyCollected,
			"this order was collected at %s on %s; a window can reprint its tickets",
			snapshot.FormatTime(collected.At), snapshot.Terminal(collected.Terminal).Name)
	}
	if order.State() != station.OrderPaid {
		if err := CheckIssued(snapshot, order.Tickets[len(order.Tickets)-1]); err != nil {
			return Draft{}, err
		}
	}
	entry := station.NewEntry(station.KindCollect, metadata)
	entry.OrderID = order.ID
	return Draft{Entry: entry}, nil
}

func newPickupPhoneError() error {
	return station.Errorf(
		station.CodeInvalid,
		"a pickup needs the buyer's phone, whose last four digits guard the code",
	)
}

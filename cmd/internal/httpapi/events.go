package httpapi

import (
	"context"
	"encoding/json"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/query"
	"wicket/station/storage"
)

// latestCursor is the cursor parameter that starts the event stream at its end.
const latestCursor = "now"

// eventDepartureChanged is the type of the event of a station.KindDepartureChange entry.
const eventDepartureChanged = "departure_changed"

type event struct {
	ID string `json:"id" doc:"The same if the event comes again, as it can after the ledger is restored"`

	Type station.EntryKind `json:"type" enum:"sale,refund,void,exchange,board,unboard,collect,move,cancel,undo,departure_changed"`
	At   string            `json:"at" format:"date-time"`

	Tickets []string `json:"tickets" nullable:"false" doc:"The numbers of the tickets that it issued or changed"`
	Order   Order    `json:"order" doc:"As it is now, which may be after later events"`

	Payments  []Payment     `json:"payments" nullable:"false" doc:"Of this event; negative where money goes back"`
	SettledBy query.Settler `json:"settled_by,omitempty" enum:"seller,station" doc:"Who takes or pays the money"`

	Departure string                    `json:"departure,omitempty" doc:"Of departure_changed: the departure's ID"`
	Changes   []station.DepartureChange `json:"changes,omitempty" nullable:"false" enum:"status,delay,times,stops,gate" doc:"Of departure_changed: what changed for its tickets"`
}

type eventPage struct {
	Events []event `json:"events" nullable:"false"`
	Cursor string  `json:"cursor" doc:"Keep it, and send it for the next page"`
	More   bool    `json:"more" doc:"Ask again at once, even if this page is empty"`
}

type listEventsInput struct {
	Cursor string `query:"cursor" doc:"From the last page. Leave it out to start at the beginning, or send now to start at the end"`
	Limit  int    `query:"limit" minimum:"1" maximum:"200" default:"100" doc:"A page ends with a whole commit, so it can be longer"`
}

func (s *server) listEvents(ctx context.Context, caller principal, input *listEventsInput) (eventPage, error) {
	cursor, err := s.resolveCursor(ctx, input.Cursor)
	if err != nil {
		return eventPage{}, err
	}
	filter := storage.EventFilter{Seller: caller.Seller, Carrier: caller.Carrier}
	page, err := s.sales.Queries.ListEvents(ctx, filter, cursor, input.Limit)
	if err != nil {
		return eventPage{}, err
	}
	events := mapSlice(page.Events, s.newPresenter(caller).presentEvent)
	return eventPage{Events: events, Cursor: page.Cursor.String(), More: page.More}, nil
}

func (s *server) resolveCursor(ctx context.Context, text string) (station.Cursor, error) {
	if text == latestCursor {
		return s.sales.Queries.GetLatestCursor(ctx)
	}
	return station.ParseCursor(text)
}

func (p Presenter) presentEvent(source query.Event) event {
	view := event{
		ID:        source.FormatID(),
		Type:      source.Kind,
		At:        p.formatTime(source.At),
		Tickets:   mapSlice(source.Tickets, station.TicketNumber.String),
		Order:     p.PresentOrder(source.Order),
		Payments:  mapSlice(source.Payments, p.presentPayment),
		SettledBy: source.SettledBy,
	}
	if source.Notice != nil {
		view.Type = eventDepartureChanged
		view.Departure = source.Notice.Departure.String()
		view.Changes = source.Notice.Changes
	}
	return view
}

// EncodeEvent returns the JSON of source as the feed shows it to a seller or, if isForCarrier is set, to a carrier.
func EncodeEvent(snapshot *catalog.Catalog, source query.Event, isForCarrier bool) ([]byte, error) {
	body, err := json.Marshal(Presenter{Catalog: snapshot, omitsTicketCodes: isForCarrier}.presentEvent(source))
	return body, station.WrapError("encode the event", err)
}

package httpapi

import (
	"context"

	"wicket/station"
	"wicket/station/ticketing"
)

// BoardingRequest is the body of a request to board a ticket.
type BoardingRequest struct {
	Code      string `json:"code" doc:"A scanned QR code, or the number of one of this seller's tickets"`
	Departure string `json:"departure,omitempty" doc:"The bus at this gate"`
}

// Parse validates the request's syntax, and returns it without its actor.
func (r *BoardingRequest) Parse() (ticketing.BoardRequest, error) {
	if err := requireField("code", r.Code); err != nil {
		return ticketing.BoardRequest{}, err
	}
	request := ticketing.BoardRequest{Code: r.Code}
	if r.Departure == "" {
		return request, nil
	}
	var err error
	request.Departure, err = station.ParseDepartureID(r.Departure)
	return request, err
}

// Boarding is the result that a gate displays. Offline, it may have only the number and the departure.
type Boarding struct {
	Number    string `json:"number"`
	Departure string `json:"departure"`
	State     string `json:"state" enum:"boarded"`
	Seat      string `json:"seat"`
	FareType  string `json:"fare_type"`
	Name      string `json:"name"`
	MaskedID  string `json:"masked_id,omitempty"`
}

// NewBoarding converts a ticket that has just boarded.
func NewBoarding(ticket station.Ticket) Boarding {
	return Boarding{
		Number:    ticket.Number.String(),
		Departure: ticket.Departure.String(),
		State:     string(ticket.State),
		Seat:      ticket.Seat.String(),
		FareType:  string(ticket.FareType),
		Name:      ticket.Name,
		MaskedID:  ticket.MaskedID,
	}
}

type boardingInput struct{ Body BoardingRequest }

func (s *server) boardTicket(ctx context.Context, caller principal, input *boardingInput) (Boarding, error) {
	request, err := input.Body.Parse()
	if err != nil {
		return Boarding{}, err
	}
	request.Actor = caller.actor()
	ticket, err := s.sales.Board(ctx, request)
	if err != nil {
		return Boarding{}, err
	}
	return NewBoarding(ticket), nil
}

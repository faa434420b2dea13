package transfer

import (
	"context"
	"slices"

	"wicket/station"
	"wicket/station/peer"
)

// offerRequest asks which seats a terminal could transfer.
type offerRequest struct {
	Departures []station.DepartureID `json:"departures"`
	// ConfirmedHold is the token of a hold that the caller's buyer has, so that its seats are offered too.
	ConfirmedHold int64 `json:"hold,omitempty"`
}

const offerRoute peer.Route[offerRequest, []station.Claim] = "seats/offer"

// ListOffers returns the seats on departure that the reachable terminals for which isMatch is true could transfer.
// Each claim's owner is its holder. Nothing is reserved, so a Fetch may get fewer.
func (s *Service) ListOffers(
	ctx context.Context, isMatch func(station.Terminal) bool, departure station.DepartureID, confirmedHold int64,
) []station.Claim {
	request := offerRequest{Departures: []station.DepartureID{departure}, ConfirmedHold: confirmedHold}
	return listOffers(ctx, s.network, isMatch, request)
}

// ListRideOffers returns the seats on the departures of rides that the terminals in reach of network could transfer.
func ListRideOffers(ctx context.Context, network *peer.Network, rides []station.Ride) []station.Claim {
	var request offerRequest
	for _, ride := range rides {
		request.Departures = append(request.Departures, ride.ID)
	}
	mayHaveSeats := func(terminal station.Terminal) bool {
		return slices.ContainsFunc(
			rides,
			func(ride station.Ride) bool { return ride.CanUseAllotmentOf(terminal.Station) },
		)
	}
	return listOffers(ctx, network, mayHaveSeats, request)
}

func listOffers(
	ctx context.Context, network *peer.Network, isMatch func(station.Terminal) bool, request offerRequest,
) []station.Claim {
	var offers []station.Claim
	for _, claims := range network.CallAll(ctx, network.ListReachable(isMatch), offerRoute, request) {
		offers = append(offers, claims...)
	}
	return offers
}

func (s *Service) serveOffer(_ context.Context, _ station.Terminal, request offerRequest) ([]station.Claim, error) {
	if err := s.pipeline.Session.HaltError(); err != nil {
		return nil, err
	}
	var offers []station.Claim
	for _, departure := range request.Departures {
		offers = append(offers, s.inventory.ListUnheld(departure, s.client.Now(), request.ConfirmedHold)...)
	}
	return slices.DeleteFunc(offers, func(claim station.Claim) bool { return !claim.Lease.IsTransferable() }), nil
}

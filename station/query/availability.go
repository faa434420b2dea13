package query

import (
	"context"
	"errors"
	"slices"

	"wicket/station"
	"wicket/station/client"
	"wicket/station/internal/sliceutil"
	"wicket/station/seating"
	"wicket/station/stock"
	"wicket/station/transfer"
)

// Availability is a ride with the current state of its seats.
type Availability struct {
	station.Ride
	SeatStates []seating.SeatState // from seat 1 on
	Counts     seating.SeatCounts
	// SeatsLeft includes allotted seats and excludes held ones. Offline, it counts those of the terminals in reach.
	SeatsLeft int
	Offline   bool
	Closed    error // why the ride is not on sale, or nil
}

// ListAvailability returns the rides between two stops on date, earliest first.
func (s *Service) ListAvailability(
	ctx context.Context, from, to station.StopID, date station.Date,
) ([]Availability, error) {
	rides, err := s.Catalog().ListRides(from, to, date)
	if err != nil {
		return nil, err
	}
	return s.LoadAvailability(ctx, rides)
}

// LoadAvailability is LoadLedgerAvailability, except that without the ledger it shows the
// journal's allotment and the peers'.
func (s *Service) LoadAvailability(ctx context.Context, rides []station.Ride) ([]Availability, error) {
	availabilities, err := s.LoadLedgerAvailability(ctx, rides)
	if !errors.Is(err, station.ErrUnreachable) {
		return availabilities, err
	}
	resources, err := s.client.Journal.GetReservedResources(ctx)
	if err != nil {
		return nil, station.WrapError("read the allotment", err)
	}
	return s.BuildOfflineAvailability(rides, stock.New(0, resources), transfer.ListRideOffers(ctx, s.Peers, rides)), nil
}

// LoadLedgerAvailability reads the seats of rides from the ledger, and their holds from the shared cache.
func (s *Service) LoadLedgerAvailability(_ context.Context, rides []station.Ride) ([]Availability, error) {
	overview, err := s.overviewLoader.Do(rides)
	if err != nil {
		return nil, err
	}
	isAlive := func(terminal station.TerminalID) bool { return overview.IsAlive[terminal] }
	availabilities := make([]Availability, len(rides))
	for i, ride := range rides {
		availability := s.newAvailability(ride, overview.SeatMaps[ride.ID].States(ride, s.Now(), isAlive))
		availability.SeatsLeft += availability.Counts.Allotted + availability.Counts.Stranded
		availabilities[i] = availability
	}
	return availabilities, nil
}

// BuildOfflineAvailability shows the seats of rides that inventory has, or that peers offer.
func (s *Service) BuildOfflineAvailability(
	rides []station.Ride,
	inventory *stock.Inventory,
	offers []station.Claim,
) []Availability {
	offersByDeparture := map[station.DepartureID][]station.Claim{}
	for _, offer := range offers {
		offersByDeparture[offer.Departure] = append(offersByDeparture[offer.Departure], offer)
	}
	availabilities := make([]Availability, len(rides))
	for i, ride := range rides {
		offered := stock.NewSeatSet(offersByDeparture[ride.ID])
		availabilities[i] = s.newAvailability(ride, inventory.SeatStates(ride, s.Now(), offered))
		availabilities[i].Offline = true
	}
	return availabilities
}

func (s *Service) newAvailability(ride station.Ride, states []seating.SeatState) Availability {
	counts := seating.CountSeats(states)
	return Availability{
		Ride:       ride,
		SeatStates: states,
		Counts:     counts,
		SeatsLeft:  counts.Sellable,
		Closed:     s.Catalog().CheckOnSale(ride, s.Now(), station.Actor{}),
	}
}

// loadOverviews reads each departure once, however many callers ask for it. They share the maps, and only read them.
func (s *Service) loadOverviews(calls [][]station.Ride) ([]client.SeatOverview, error) {
	var departures []station.DepartureID
	for _, rides := range calls {
		for _, ride := range rides {
			departures = append(departures, ride.ID)
		}
	}
	overview, err := s.client.LoadSeatOverview(s.ctx, sliceutil.SortUnique(departures))
	return slices.Repeat([]client.SeatOverview{overview}, len(calls)), err
}

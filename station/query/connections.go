package query

import (
	"context"
	"slices"

	"wicket/station"
	"wicket/station/catalog"
)

// MaxConnections is the most connections in one result. A day with more is cut off after the earliest.
const MaxConnections = 50

// Connection is two rides with a change of bus between them, and the current state of their seats.
type Connection struct {
	First, Second Availability
	Via           station.StopID
}

// HasSeats reports whether the ride has a seat left, or needs none.
func (a Availability) HasSeats() bool { return a.SeatsLeft > 0 || a.IsUnreserved() }

// AvailabilityLoader is the LoadAvailability method of this service or of the sales service.
type AvailabilityLoader func(context.Context, []station.Ride) ([]Availability, error)

// ListConnections returns the ways to leave from on date and reach to with one change, earliest first.
// Each first bus is paired with the earliest onward bus that has seats. It omits a connection
// if a later first bus with seats makes the same onward bus.
func (s *Service) ListConnections(
	ctx context.Context, from, to station.StopID, date station.Date, load AvailabilityLoader,
) ([]Connection, error) {
	candidates, err := s.Catalog().ListConnections(from, to, date, s.Now())
	if err != nil {
		return nil, err
	}
	var connections []Connection
	for chunk := range slices.Chunk(candidates, MaxConnections) {
		loaded, err := loadConnections(ctx, chunk, load)
		if err != nil {
			return nil, err
		}
		connections = removeSuperseded(append(connections, loaded...))
		if len(connections) >= MaxConnections {
			return connections[:MaxConnections], nil
		}
	}
	return connections, nil
}

// loadConnections returns, for each list of alternatives, the first whose onward ride has seats, or else the first.
func loadConnections(
	ctx context.Context, candidates [][]catalog.Connection, load AvailabilityLoader,
) ([]Connection, error) {
	var rides []station.Ride
	for _, alternative := range slices.Concat(candidates...) {
		rides = append(rides, alternative.First, alternative.Second)
	}
	availabilities, err := load(ctx, rides)
	if err != nil {
		return nil, err
	}
	connections := make([]Connection, len(candidates))
	for i, alternatives := range candidates {
		for j, alternative := range alternatives {
			connection := Connection{First: availabilities[0], Second: availabilities[1], Via: alternative.Via}
			availabilities = availabilities[2:]
			if j == 0 || connection.HasSeats() && !connections[i].HasSeats() {
				connections[i] = connection
			}
		}
	}
	return connections, nil
}

// HasSeats reports whether both rides have a seat left.
func (c Connection) HasSeats() bool { return c.First.HasSeats() && c.Second.HasSeats() }

// removeSuperseded removes from connections, which are in order of departure,
// those for which a later one with seats has the same onward bus and no higher fare.
func removeSuperseded(connections []Connection) []Connection {
	var retained []Connection
	for i, connection := range connections {
		isSuperseded := slices.ContainsFunc(connections[i+1:], func(later Connection) bool {
			return later.Second.ID == connection.Second.ID && later.HasSeats() &&
				later.GetFare() <= connection.GetFare()
		})
		if !isSuperseded {
			retained = append(retained, connection)
		}
	}
	return retained
}

// GetFare returns the sum of the two full fares.
func (c Connection) GetFare() station.Money { return c.First.Fare + c.Second.Fare }

package timetable

import (
	"fmt"

	"wicket/station"
)

// Digests maps the identity of each stop or run to a digest of its other fields. Several may share an identity.
type Digests map[any][]station.Digest

// StopDigests returns the digests of the stops, by ID.
func (t *Timetable) StopDigests() Digests {
	digests := Digests{}
	for _, stop := range t.Stops {
		digests[stop.ID] = []station.Digest{station.NewDigest(stop.Name, stop.Code, string(stop.Parent))}
	}
	return digests
}

// TripDigests returns the digests of the runs, by pattern and start.
func (t *Timetable) TripDigests() Digests {
	services := make([]string, len(t.Services))
	for i, service := range t.Services {
		services[i] = station.NewDigest(fmt.Sprint(service)).String()
	}
	digests := Digests{}
	for i, trip := range t.Trips {
		seatsAndGates := fmt.Sprint(trip.Seats, trip.LaterGates)
		digest := station.NewDigest(trip.Name, trip.Gate, seatsAndGates, trip.encodeTiming(), services[trip.Service])
		for _, start := range trip.Starts {
			key := [2]uint64{t.index.patterns[i], uint64(start)}
			digests[key] = append(digests[key], digest)
		}
	}
	return digests
}

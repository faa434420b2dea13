package feed

import (
	"cmp"
	"fmt"
	"strings"

	"wicket/station"
	"wicket/station/timetable"
)

// noService is the service index of a run that has no remaining dates.
const noService = -1

// runIdentity is equal for runs that passengers cannot distinguish, which are therefore one bus.
type runIdentity struct {
	pattern station.Digest // of the carrier, the trip's name and its stops
	start   timetable.Seconds
	// hasOnlyDates marks a service without weekdays. GTFS adds an extra bus for a holiday that way.
	hasOnlyDates bool
}

// runOwner is a trip that provides a run on the dates of a service.
type runOwner struct {
	tripID       string
	serviceIndex int
}

// serviceDifference is the parameters of runIndex.subtractService.
type serviceDifference struct{ minuendIndex, subtrahendIndex int }

// runIndex finds the runs that previous trips already provide.
type runIndex struct {
	timetable   *timetable.Timetable
	owners      map[runIdentity][]runOwner
	differences map[serviceDifference]int // cached results of subtractService
}

func newRunIndex(target *timetable.Timetable) *runIndex {
	return &runIndex{timetable: target, owners: map[runIdentity][]runOwner{}, differences: map[serviceDifference]int{}}
}

// addDistinctRuns adds trip without the runs and dates on which it duplicates a previous trip.
// Runs whose remaining dates differ become separate trips.
func (g *gtfsParser) addDistinctRuns(position sourcePosition, runs *runIndex, trip timetable.Trip) {
	pattern := g.hashTripPattern(&trip)
	hasOnlyDates := g.timetable.Services[trip.Service].Weekdays == 0
	var serviceIndexes []int
	startsByService := map[int][]timetable.Seconds{}
	var duplicatedTripID, parallelTripID string
	for _, start := range trip.Starts {
		identity := runIdentity{pattern: pattern, start: start, hasOnlyDates: hasOnlyDates}
		serviceIndex, ownerID := runs.addRun(identity, runOwner{tripID: trip.ID, serviceIndex: trip.Service})
		duplicatedTripID = cmp.Or(duplicatedTripID, ownerID)
		parallelIdentity := runIdentity{pattern: pattern, start: start, hasOnlyDates: !hasOnlyDates}
		parallelTripID = cmp.Or(parallelTripID, runs.findOwner(parallelIdentity, trip.Service))
		if serviceIndex != noService && startsByService[serviceIndex] == nil {
			serviceIndexes = append(serviceIndexes, serviceIndex)
		}
		startsByService[serviceIndex] = append(startsByService[serviceIndex], start)
	}
	if duplicatedTripID != "" {
		g.warn(position,
			"trip %q repeats trip %q, so they are sold as one bus; give a second bus its own trip_short_name",
			trip.ID, duplicatedTripID)
	}
	if parallelTripID != "" {
		g.warn(position, "calendar_dates.txt runs trip %q alongside trip %q, so two buses are sold; "+
			"if there is one, remove those dates from the weekly service", trip.ID, parallelTripID)
	}
	for partIndex, serviceIndex := range serviceIndexes {
		part := trip
		part.Service = serviceIndex
		part.Starts = startsByService[serviceIndex]
		if partIndex > 0 {
			part.ID = fmt.Sprintf("%s\n%d", trip.ID, partIndex)
		}
		g.timetable.Trips = append(g.timetable.Trips, part)
	}
}

// hashTripPattern returns the runIdentity.pattern of trip.
func (g *gtfsParser) hashTripPattern(trip *timetable.Trip) station.Digest {
	parts := []string{g.timetable.Routes[trip.Route].Carrier, strings.ToLower(trip.Name)}
	for _, visit := range trip.Visits {
		parts = append(parts, string(g.timetable.Stops[visit.Stop].ID))
	}
	return station.NewDigest(parts...)
}

// findOwner returns the ID of a trip that provides the run on some date of a service, or an empty string.
func (r *runIndex) findOwner(identity runIdentity, serviceIndex int) string {
	for _, owner := range r.owners[identity] {
		if r.timetable.Services[serviceIndex].HasCommonDate(&r.timetable.Services[owner.serviceIndex]) {
			return owner.tripID
		}
	}
	return ""
}

// addRun returns the service on which the run is new, and the ID of a trip that it duplicates, if any.
func (r *runIndex) addRun(identity runIdentity, run runOwner) (serviceIndex int, duplicatedTripID string) {
	for _, owner := range r.owners[identity] {
		remainderIndex := r.subtractService(run.serviceIndex, owner.serviceIndex)
		if remainderIndex == noService {
			return noService, owner.tripID
		}
		if remainderIndex != run.serviceIndex {
			duplicatedTripID = owner.tripID
			run.serviceIndex = remainderIndex
		}
	}
	r.owners[identity] = append(r.owners[identity], run)
	return run.serviceIndex, duplicatedTripID
}

// subtractService returns the index of a service with the dates of the minuend that the subtrahend lacks,
// or noService if there are none. It adds that service to the timetable if it differs from the minuend.
func (r *runIndex) subtractService(minuendIndex, subtrahendIndex int) int {
	key := serviceDifference{minuendIndex: minuendIndex, subtrahendIndex: subtrahendIndex}
	if resultIndex, isCached := r.differences[key]; isCached {
		return resultIndex
	}
	minuend := &r.timetable.Services[minuendIndex]
	subtrahend := &r.timetable.Services[subtrahendIndex]
	resultIndex := minuendIndex
	if minuend.HasCommonDate(subtrahend) {
		resultIndex = noService
		if difference := subtractDates(minuend, subtrahend); hasAnyDate(&difference) {
			resultIndex = len(r.timetable.Services)
			r.timetable.Services = append(r.timetable.Services, difference)
		}
	}
	r.differences[key] = resultIndex
	return resultIndex
}

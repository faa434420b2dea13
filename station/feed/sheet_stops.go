package feed

import (
	"cmp"
	"strings"

	"wicket/station"
	"wicket/station/timetable"
)

// findOrAddStop returns the index of the stop that idText identifies.
// The ID is case-sensitive only if the row also has a nameText.
func (s *sheetParser) findOrAddStop(position sourcePosition, idText, nameText string) int32 {
	stopID := normalizeName(idText)
	hasName := nameText != ""
	if stopIndex, found := s.findStop(stopID, hasName); found {
		return stopIndex
	}
	s.checkStopID(position, stopID)
	spelling := timetable.FoldName(stopID)
	if similarID, found := s.stopIDsBySpelling[spelling]; found && !hasName {
		s.warn(position, "%q and %q are taken as two stops; spell them alike if they are one", similarID, stopID)
	}

	stopID = strings.Clone(stopID)
	stopIndex := int32(len(s.timetable.Stops))
	s.stopIDsBySpelling[spelling] = stopID
	s.stopIndexes[stopID] = stopIndex
	s.stopIndexes[strings.ToLower(stopID)] = stopIndex
	s.timetable.Stops = append(s.timetable.Stops, timetable.Stop{
		ID:        station.StopID(stopID),
		Name:      parseName(nameText),
		FareZones: []string{stopID},
	})
	return stopIndex
}

func (s *sheetParser) findStop(stopID string, isCaseSensitive bool) (stopIndex int32, found bool) {
	stopIndex, found = s.stopIndexes[stopID]
	if isCaseSensitive {
		return stopIndex, found && s.timetable.Stops[stopIndex].ID == station.StopID(stopID)
	}
	if !found {
		stopIndex, found = s.stopIndexes[strings.ToLower(stopID)]
	}
	return stopIndex, found
}

func (s *sheetParser) getStopName(stopIndex int32) string { return s.timetable.Stops[stopIndex].Name }

// copyCurrentStopFields copies the fields that a spreadsheet cannot specify from Options.CurrentTimetable to each
// stop, and adds the parent stations that the spreadsheet does not list.
func (s *sheetParser) copyCurrentStopFields() {
	currentTimetable := cmp.Or(s.CurrentTimetable, &timetable.Timetable{})
	listedIDs := map[station.StopID]bool{}
	for _, stop := range s.timetable.Stops {
		listedIDs[stop.ID] = true
	}
	// The loop also visits the stations that it appends.
	for index := 0; index < len(s.timetable.Stops); index++ {
		stop := &s.timetable.Stops[index]
		current, _ := currentTimetable.Stop(stop.ID)
		stop.Name = cmp.Or(stop.Name, current.Name, string(stop.ID))
		stop.Code = current.Code
		stop.Parent = current.Parent
		stop.TimeZone = current.TimeZone
		stop.Location = current.Location
		if current.Parent != "" && !listedIDs[current.Parent] {
			listedIDs[current.Parent] = true
			s.timetable.Stops = append(s.timetable.Stops, timetable.Stop{ID: current.Parent})
		}
	}
}

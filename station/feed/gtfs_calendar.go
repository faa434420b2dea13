package feed

import (
	"slices"
	"time"

	"wicket/station/timetable"
)

// The values of exception_type in calendar_dates.txt.
const (
	exceptionTypeAdded   = "1"
	exceptionTypeRemoved = "2"
)

// weekdayColumns are the column names of calendar.txt, indexed by time.Weekday.
var weekdayColumns = []string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"}

func (g *gtfsParser) readCalendar() {
	columnNames := slices.Concat([]string{"service_id", "start_date", "end_date"}, weekdayColumns)
	for row := range g.scanRecords("calendar.txt", columnNames...) {
		service := timetable.Service{First: row.parseDate("start_date"), Last: row.parseDate("end_date")}
		for weekday, columnName := range weekdayColumns {
			if row.parseInt(columnName, 1) == 1 {
				service.Weekdays = service.Weekdays.With(time.Weekday(weekday))
			}
		}
		if service.Last < service.First {
			g.warn(row.withColumn("end_date"), "the service ends before it starts, so it has no regular days")
		}
		serviceID := row.requireID("service_id")
		if previousIndex, isDuplicate := g.serviceIndexes[serviceID]; isDuplicate {
			previous := g.timetable.Services[previousIndex]
			hasSameRange := previous.First == service.First && previous.Last == service.Last
			row.reportDuplicateID("service_id", hasSameRange && previous.Weekdays == service.Weekdays)
			continue
		}
		g.addService(serviceID, service)
	}
}

func (g *gtfsParser) addService(serviceID string, service timetable.Service) {
	g.serviceIndexes[serviceID] = len(g.timetable.Services)
	g.timetable.Services = append(g.timetable.Services, service)
}

func (g *gtfsParser) readCalendarDates() {
	for row := range g.scanRecords("calendar_dates.txt", "service_id", "date", "exception_type") {
		serviceID := row.getText("service_id")
		if _, found := g.serviceIndexes[serviceID]; !found {
			g.addService(row.requireID("service_id"), timetable.Service{})
		}
		service := &g.timetable.Services[g.serviceIndexes[serviceID]]
		switch exceptionType := row.getText("exception_type"); exceptionType {
		case exceptionTypeAdded:
			service.Added = append(service.Added, row.parseDate("date"))
		case exceptionTypeRemoved:
			service.Removed = append(service.Removed, row.parseDate("date"))
		default:
			g.fail(row.withColumn("exception_type"),
				"%q is neither 1 (added) nor 2 (removed); correct it", exceptionType)
		}
	}
	for index := range g.timetable.Services {
		if hadConflict := normalizeDates(&g.timetable.Services[index]); hadConflict {
			g.warn(sourcePosition{file: "calendar_dates.txt"},
				"a date is both added to a service and removed from it; it is taken as removed")
		}
	}
}

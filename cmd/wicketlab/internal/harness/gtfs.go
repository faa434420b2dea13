package harness

import (
	"archive/zip"
	"fmt"
	"os"
	"testing/fstest"
	"time"
)

const gtfsDateLayout = "20060102"

// gtfsFeed holds the files of a GTFS feed in memory.
type gtfsFeed fstest.MapFS

// writeGTFS writes the timetable to path as a zipped GTFS feed.
func (t Timetable) writeGTFS(path string) error {
	feed := gtfsFeed{}
	feed.addRow("agency.txt", "agency_id,agency_name,agency_url,agency_timezone")
	feed.addRow("agency.txt", "LAB,Lab Coach,https://example.com,%s", t.Zone)
	feed.addRow("routes.txt", "route_id,agency_id,route_short_name,route_type")
	feed.addRow("routes.txt", "R,LAB,Lab Line,3")
	feed.addStopsAndFares(LineStops[:max(t.LegCount, MaxLegCount)+1])

	feed.addRow("calendar.txt",
		"service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date")
	feed.addService("TODAY", t.createdAt, t.createdAt)
	feed.addService("LATER", t.createdAt.AddDate(0, 0, 1), t.createdAt.AddDate(1, 0, 0))

	feed.addRow("trips.txt", "route_id,service_id,trip_id,trip_short_name")
	feed.addRow("stop_times.txt", "trip_id,arrival_time,departure_time,stop_id,stop_sequence")
	feed.addTrips(t, "TODAY", t.DeparturesToday)
	feed.addTrips(t, "LATER", t.DeparturesPerFutureDay)
	return feed.writeZip(path)
}

func (f gtfsFeed) addRow(fileName, format string, args ...any) {
	if f[fileName] == nil {
		f[fileName] = &fstest.MapFile{}
	}
	f[fileName].Data = fmt.Appendf(f[fileName].Data, format+"\n", args...)
}

// addStopsAndFares makes each stop its own fare zone, with a fare of LegFare for each leg to a later stop.
func (f gtfsFeed) addStopsAndFares(stops []string) {
	f.addRow("stops.txt", "stop_id,stop_name,stop_lat,stop_lon,zone_id")
	f.addRow("fare_attributes.txt", "fare_id,price,currency_type,payment_method,transfers")
	f.addRow("fare_rules.txt", "fare_id,origin_id,destination_id")
	for i, from := range stops {
		f.addRow("stops.txt", "%[1]s,Station %[1]s,30.%[2]d,120,%[1]s", from, i)
		for j, to := range stops[i+1:] {
			fare := (j + 1) * LegFare
			f.addRow("fare_attributes.txt", "%s%s,%d.%02d,%s,1,0", from, to, fare/100, fare%100, Currency)
			f.addRow("fare_rules.txt", "%[1]s%[2]s,%[1]s,%[2]s", from, to)
		}
	}
}

func (f gtfsFeed) addService(serviceID string, start, end time.Time) {
	f.addRow("calendar.txt", "%s,1,1,1,1,1,1,1,%s,%s",
		serviceID, start.Format(gtfsDateLayout), end.Format(gtfsDateLayout))
}

// addTrips spreads tripCount trips evenly over departureWindow.
func (f gtfsFeed) addTrips(timetable Timetable, serviceID string, tripCount int) {
	for i := range tripCount {
		tripID := fmt.Sprint(serviceID[:1], i)
		f.addRow("trips.txt", "R,%s,%s,%s", serviceID, tripID, tripID)
		offset := departureWindow * time.Duration(i) / time.Duration(tripCount)
		departureTime := timetable.createdAt.Add(firstDepartureDelay + offset)
		originIndex := i % max(1, timetable.OriginCount)
		for sequence, stop := range LineStops[originIndex : timetable.LegCount+1] {
			stopTime := departureTime.Add(time.Duration(sequence) * legDuration).Format(time.TimeOnly)
			f.addRow("stop_times.txt", "%s,%s,%s,%s,%d", tripID, stopTime, stopTime, stop, sequence)
		}
	}
}

func (f gtfsFeed) writeZip(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	writer := zip.NewWriter(file)
	if err := writer.AddFS(fstest.MapFS(f)); err != nil {
		return err
	}
	return writer.Close()
}

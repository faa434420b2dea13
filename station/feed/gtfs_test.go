package feed

import (
	"archive/zip"
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/timetable"
)

const (
	stopTimesHeader = "trip_id,arrival_time,departure_time,stop_id,stop_sequence," +
		"pickup_type,drop_off_type,shape_dist_traveled\n"
	calendarHeader       = "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n"
	calendarDatesHeader  = "service_id,date,exception_type\n"
	frequenciesHeader    = "trip_id,start_time,end_time,headway_secs\n"
	fareAttributesHeader = "fare_id,price,currency_type,agency_id\n"
	fareRulesHeader      = "fare_id,route_id,origin_id,destination_id,contains_id\n"
)

// buildFeed returns a feed with one daily trip from A via B to C, in which overrides replace or add files.
// An empty override removes the file.
func buildFeed(overrides fileSet) fileSet {
	files := fileSet{
		"agency.txt":   "agency_id,agency_name,agency_timezone\nblue,Blue Coach,Europe/Berlin\n",
		"stops.txt":    "stop_id,stop_name,zone_id\nA,Alpha,1\nB,Beta,2\nC,Gamma,3\n",
		"routes.txt":   "route_id,agency_id,route_short_name\nr,blue,K1\n",
		"calendar.txt": calendarHeader + "daily,1,1,1,1,1,1,1,20270101,20271231\n",
		"trips.txt":    "route_id,service_id,trip_id\nr,daily,t\n",
		"stop_times.txt": stopTimesHeader +
			"t,6:30:00,6:30:00,A,1\nt,07:00:00,07:05:00,B,2\nt,08:00:00,08:00:00,C,3\n",
		"fare_attributes.txt": fareAttributesHeader + "flat,10.00,CNY\n",
	}
	maps.Copy(files, overrides)
	maps.DeleteFunc(files, func(_, content string) bool { return content == "" })
	return files
}

// buildStopTimes returns an override of stop_times.txt with rows.
func buildStopTimes(rows string) fileSet { return fileSet{"stop_times.txt": stopTimesHeader + rows} }

// importFeed returns the timetable and the warnings of buildFeed(overrides), which must be valid.
func importFeed(t testing.TB, overrides fileSet) (*timetable.Timetable, []string) {
	t.Helper()
	return importBytes(t, "feed.zip", zipFiles(t, buildFeed(overrides)), defaultOptions)
}

// requireFeedRejection asserts that buildFeed(overrides) is rejected with each of expectedPhrases.
func requireFeedRejection(t *testing.T, overrides fileSet, expectedPhrases ...string) {
	t.Helper()
	_, err := readBytes("feed.zip", zipFiles(t, buildFeed(overrides)), defaultOptions)
	requireRejection(t, err, expectedPhrases...)
}

func TestReadGTFS_Rides(t *testing.T) {
	holiday := fileSet{
		"calendar_dates.txt": calendarDatesHeader + "daily,20271001,2\nextra,20271001,1\n",
		"trips.txt":          "route_id,service_id,trip_id\nr,daily,t\nr,extra,x\n",
		"stop_times.txt":     stopTimesHeader + "t,6:30:00,,A,1\nt,8:00:00,,C,2\nx,9:00:00,,A,1\nx,10:00:00,,C,2\n",
	}
	datesOnly := fileSet{"calendar.txt": "", "calendar_dates.txt": calendarDatesHeader + "daily,20270201,1\n"}
	platforms := fileSet{"stops.txt": "stop_id,stop_name,location_type,parent_station,stop_timezone\n" +
		"A,Alpha,0,S\nS,Central,1\nB,Beta\nC,Gamma,,,Europe/London\nE,Door,2,S\n"}
	frequencies := fileSet{"frequencies.txt": frequenciesHeader + "t,10:00:00,11:00:00,1800\n"}
	restricted := buildStopTimes("t,6:30:00,,A,1\nt,7:00:00,,B,2,1,0\nt,8:00:00,,C,3,0,3\n")
	overnight := buildStopTimes("t,23:30:00,,A,1\nt,24:00:00,,B,2\nt,25:10:00,,C,3\n")
	unmarkedOvernight := buildStopTimes("t,23:30:00,,A,1\nt,00:20:00,,B,2\nt,01:10:00,,C,3\n")
	blankTime := buildStopTimes("t,6:00:00,,A,1\nt,,,B,2\nt,8:00:00,,C,3\n")
	distances := buildStopTimes("t,6:00:00,,A,1,,,0\nt,,,B,2,,,25\nt,8:00:00,,C,3,,,100\n")
	unsorted := buildStopTimes("t,8:00:00,,C,10\nt,6:00:00,,A,0\nt,7:00:00,,B,9\n")
	loop := buildStopTimes("t,6:00:00,,A,1\nt,7:00:00,,B,2\nt,8:00:00,,A,3\nt,9:00:00,,C,4\n")
	for name, test := range map[string]struct {
		overrides fileSet
		from, to  station.StopID
		date      station.Date
		expected  string
	}{
		"default":               {nil, "B", "C", monday, "07:05-08:00 10.00"},
		"after the calendar":    {nil, "A", "C", 20280101, ""},
		"start of DST":          {nil, "A", "C", 20270328, "06:30-08:00 10.00"},
		"end of DST":            {nil, "A", "C", 20271031, "06:30-08:00 10.00"},
		"holiday":               {holiday, "A", "C", 20271001, "09:00-10:00 10.00"},
		"after the holiday":     {holiday, "A", "C", 20271002, "06:30-08:00 10.00"},
		"dates only":            {datesOnly, "A", "C", monday, "06:30-08:00 10.00"},
		"dates only, other day": {datesOnly, "A", "C", monday.Add(1), ""},
		"station and time zone": {platforms, "S", "C", monday, "06:30-07:00 10.00"},
		"frequencies":           {frequencies, "B", "C", monday, "10:35-11:30 10.00, 11:05-12:00 10.00"},
		"no pickup":             {restricted, "B", "C", monday, ""},
		"drop-off on request":   {restricted, "A", "C", monday, "06:30-08:00 10.00"},
		"past midnight":         {overnight, "B", "C", 20280101, "00:00-01:10 10.00"},
		"midnight not marked":   {unmarkedOvernight, "B", "C", 20280101, "00:20-01:10 10.00"},
		"blank time":            {blankTime, "B", "C", monday, "07:00-08:00 10.00"},
		"blank time, distances": {distances, "B", "C", monday, "06:30-08:00 10.00"},
		"unsorted rows":         {unsorted, "A", "B", monday, "06:00-07:00 10.00"},
		"loop":                  {loop, "A", "C", monday, "06:00-09:00 10.00, 08:00-09:00 10.00"},
	} {
		t.Run(name, func(t *testing.T) {
			schedule, _ := importFeed(t, test.overrides)
			require.Equal(t, test.expected, describeRides(schedule, test.from, test.to, test.date))
		})
	}
}

func TestReadGTFS_InstantAtStartOfDST(t *testing.T) {
	const date station.Date = 20270328
	schedule, _ := importFeed(t, nil)
	departures := schedule.ListDeparturesFrom("A", date.At(0, time.UTC), date.At(hoursPerDay, time.UTC))
	require.NotEmpty(t, departures)
	require.Equal(t, "04:30", departures[0].Calls[0].Departs.UTC().Format("15:04"))
}

func TestReadGTFS_ZipWithSubdirectory(t *testing.T) {
	files := fileSet{"__MACOSX/gtfs/._stop_times.txt": "\x00\x05", "notes.pdf": "\xff"}
	addWhitespace := strings.NewReplacer("\n", "\r\n\r\n", ",", ", ")
	for fileName, content := range buildFeed(nil) {
		files["gtfs/"+strings.ToUpper(fileName)] = byteOrderMark + addWhitespace.Replace(content)
	}
	expected, _ := importFeed(t, nil)
	actual, _ := importBytes(t, "download", zipFiles(t, files), defaultOptions)
	require.Equal(t, describeWeek(expected), describeWeek(actual))
}

func TestReadGTFS_Directory(t *testing.T) {
	directory := t.TempDir()
	for fileName, content := range buildFeed(nil) {
		require.NoError(t, os.WriteFile(filepath.Join(directory, fileName), []byte(content), 0o600))
	}
	expected, _ := importFeed(t, nil)
	result, err := Read(t.Context(), directory, defaultOptions)
	require.NoError(t, err)
	require.Equal(t, describeWeek(expected), describeWeek(encodeAndDecode(t, result.Timetable)))
}

func TestReadGTFS_RecoverableErrors(t *testing.T) {
	schedule, warnings := importFeed(t, fileSet{
		"routes.txt":     "route_id,agency_id,route_short_name\nr,171,K1\n",
		"stops.txt":      "stop_id,stop_name,parent_station\nA,Al \"the\" \x1b[2Jpha,gone\nB,Beta\nB,Beta\nC,Gamma\n",
		"trips.txt":      "route_id,service_id,trip_id\nr,daily,t\nr,daily,empty\nr,never,u\n",
		"fare_rules.txt": fareRulesHeader + "gone,r\n",
	})
	require.Equal(t, "06:30-08:00 10.00", describeRides(schedule, "A", "C", monday))
	stop, _ := schedule.Stop("A")
	require.Equal(t, `Al "the" [2Jpha`, stop.Name)
	require.Equal(t, "Blue Coach", schedule.Routes[0].Carrier)
	require.Len(t, warnings, 6)
}

func TestReadGTFS_InvalidFeed(t *testing.T) {
	for name, test := range map[string]struct {
		overrides       fileSet
		expectedPhrases []string
	}{
		"several errors": {
			buildStopTimes("t,6:61:00,,A,1\nt,7:00:00,,Z,2\n"),
			[]string{"stop_times.txt, row 2, column arrival_time", "stop_times.txt, row 3, column stop_id"},
		},
		"decreasing time": {buildStopTimes("t,7:00:00,,A,1\nt,6:00:00,,B,2\n"), []string{"row 3", "before"}},
		"no last time":    {buildStopTimes("t,7:00:00,,A,1\nt,,,B,2\n"), []string{"row 3", "need a time"}},
		"no calendar":     {fileSet{"calendar.txt": ""}, []string{"calendar_dates.txt"}},
		"not a feed":      {fileSet{"stop_times.txt": ""}, []string{"not a GTFS feed"}},
		"row too long":    {fileSet{"stops.txt": strings.Repeat("x", 3*maxRowBytes)}, []string{"1 MiB"}},
		"foreign currency": {
			fileSet{"fare_attributes.txt": fareAttributesHeader + "f,1,USD\n"},
			[]string{"in USD", "sells in CNY"},
		},
		"missing column": {
			fileSet{"trips.txt": "route_id;service_id;trip_id\nr;daily;t\n"},
			[]string{"trips.txt", "commas"},
		},
		"unknown time zone": {
			fileSet{"agency.txt": "agency_name,agency_timezone\nBlue,Mars/Base\n"},
			[]string{"Mars/Base"},
		},
		"unclosed quote": {
			fileSet{"stops.txt": "stop_id,stop_name\nA,\"Alpha\nB,Beta\nC,Gamma\n"},
			[]string{"row 2", "quotation mark"},
		},
		"not UTF-8": {
			fileSet{"stops.txt": "stop_id,stop_name\nA,\xba\xbc\n"},
			[]string{"stops.txt", "line 2", "--encoding"},
		},
		"too many runs": {
			fileSet{"frequencies.txt": frequenciesHeader + strings.Repeat("t,0:00:00,100:00:00,1\n", 9)},
			[]string{"limit"},
		},
	} {
		t.Run(name, func(t *testing.T) { requireFeedRejection(t, test.overrides, test.expectedPhrases...) })
	}
}

func TestReadGTFS_StrayQuote(t *testing.T) {
	const firstRows = "stop_id,stop_name,zone_id\nA,Alpha,1\nB,Beta,2\n"
	for _, row := range []string{`"C","Port, "Old Quay"","3"`, `C,"Port,3`, `C,"Port" Quay,3`, `"C","Port,"3"`} {
		t.Run(row, func(t *testing.T) {
			requireFeedRejection(t, fileSet{"stops.txt": firstRows + row + "\n"}, "stops.txt, row 4")
		})
	}
	for row, expected := range map[string]string{
		`C,"Port ""Old"", Quay"`: `Port "Old", Quay`,
		`C,"Port, "Old" Quay",3`: `Port, "Old" Quay`,
	} {
		schedule, _ := importFeed(t, fileSet{"stops.txt": firstRows + row + "\n"})
		actual, _ := schedule.Stop("C")
		require.Equal(t, expected, actual.Name)
	}
}

func TestReadGTFS_MissingSeatCount(t *testing.T) {
	_, err := readBytes("feed.zip", zipFiles(t, buildFeed(nil)), Options{Currency: yuan})
	requireRejection(t, err, "--seats")
}

func TestReadZip_Truncated(t *testing.T) {
	_, err := readBytes("feed.zip", zipFiles(t, buildFeed(nil))[:300], defaultOptions)
	requireRejection(t, err, "not a whole zip")
}

func TestReadZip_DeclaredSizeAboveLimit(t *testing.T) {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	fileHeader := &zip.FileHeader{Name: "stop_times.txt", Method: zip.Deflate, UncompressedSize64: maxFeedBytes + 1}
	_, err := archive.CreateRaw(fileHeader)
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	_, err = readBytes("feed.zip", buffer.Bytes(), defaultOptions)
	requireRejection(t, err, "1024 MiB")
}

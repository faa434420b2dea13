package feed

import (
	"bytes"
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"wicket/station"
)

// requireValidOrRejected asserts the invariant of Read: it returns either a rejection or a usable timetable.
func requireValidOrRejected(t *testing.T, result *Result, err error) {
	t.Helper()
	if err != nil {
		requireRejection(t, err)
		return
	}
	schedule := result.Timetable
	require.NoError(t, schedule.BuildIndex(nil))
	for _, stop := range schedule.Stops {
		require.NotEmpty(t, stop.ID)
		text := string(stop.ID) + stop.Name + stop.Code
		require.Equal(t, station.ReplaceControls(text), text)
	}
	for tripIndex, trip := range schedule.Trips {
		for legIndex, visit := range trip.Visits[1:] {
			require.GreaterOrEqual(t, visit.Arrives, trip.Visits[legIndex].Departs, trip)
			require.GreaterOrEqual(t, visit.Departs, visit.Arrives, trip)
		}
		departure := schedule.RepresentativeDeparture(tripIndex, trip.Starts[0], monday)
		fare, _ := schedule.Fare(departure, station.Legs{To: 1})
		require.GreaterOrEqual(t, fare, station.Money(0))
	}
}

func FuzzSheet(f *testing.F) {
	f.Add([]byte(canonicalSheet))
	f.Add([]byte("班次;始发站;到达站;发车时间;票价;班期\n" +
		"K;A;B;下午2:30;¥4,5;周一至五 except 2027-02-01\n;B;A;1700;5\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		result, err := readBytes("t.csv", data, defaultOptions)
		requireValidOrRejected(t, result, err)
	})
}

// FuzzWorkbook mutates a worksheet's XML, because mutating a zip file only invalidates its checksums.
func FuzzWorkbook(f *testing.F) {
	template, err := NewTemplate()
	require.NoError(f, err)
	var buffer bytes.Buffer
	require.NoError(f, template.WriteWorkbook(&buffer))
	members := unzipFiles(f, buffer.Bytes())
	f.Add(members[testSheetPath])
	f.Fuzz(func(t *testing.T, sheetXML string) {
		members[testSheetPath] = sheetXML
		result, err := readBytes("t.xlsx", zipFiles(t, members), defaultOptions)
		requireValidOrRejected(t, result, err)
	})
}

// FuzzGTFS mutates one file of a valid feed.
func FuzzGTFS(f *testing.F) {
	files := buildFeed(fileSet{
		"calendar_dates.txt": calendarDatesHeader + "daily,20270203,2\n",
		"frequencies.txt":    frequenciesHeader + "t,10:00:00,11:00:00,1800\n",
		"fare_rules.txt":     fareRulesHeader + "flat,r,1,2,1\n",
		"fare_products.txt":  "fare_product_id,amount,currency\np,1,CNY\n",
		"fare_leg_rules.txt": "fare_product_id,from_area_id\nnone,west\n",
		"stop_areas.txt":     "area_id,stop_id\nwest,A\n",
	})
	fileNames := slices.Sorted(maps.Keys(files))
	for fileIndex, fileName := range fileNames {
		f.Add(uint8(fileIndex), []byte(files[fileName]))
	}
	f.Fuzz(func(t *testing.T, fileIndex uint8, data []byte) {
		directory := fstest.MapFS{}
		for fileName, content := range files {
			directory[fileName] = &fstest.MapFile{Data: []byte(content)}
		}
		directory[fileNames[int(fileIndex)%len(fileNames)]].Data = data
		p := newParser(t.Context(), defaultOptions)
		p.readGTFS("feed", directory)
		result, err := p.buildResult("feed")
		requireValidOrRejected(t, result, err)
	})
}

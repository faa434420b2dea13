package feed

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"wicket/station/timetable"
)

const (
	plainMatrix   = "stop,K1,K2\nEast,08:00,12:00\nMill,08:30,12:30\nPort,09:00,13:00\n"
	plainTriangle = "East,,\n20,Mill,\n45,25,Port\n"
	plainTrips    = "K1 daily: East 08:00, Mill 08:30, Port 09:00; K2 daily: East 12:00, Mill 12:30, Port 13:00"
)

// describeTrips lists each trip's name, days and calls. A call that forbids boarding ends in v, and alighting in ^.
func describeTrips(schedule *timetable.Timetable) string {
	var trips []string
	for _, trip := range schedule.Trips {
		var calls []string
		for _, visit := range trip.Visits {
			call := fmt.Sprint(schedule.Stops[visit.Stop].ID, " ", trip.Starts[0]+visit.Arrives)
			if visit.Departs != visit.Arrives {
				call += fmt.Sprint("-", trip.Starts[0]+visit.Departs)
			}
			if visit.NoPickup {
				call += "v"
			}
			if visit.NoDropOff {
				call += "^"
			}
			calls = append(calls, call)
		}
		trips = append(trips, trip.Name+" "+formatDays(schedule.Services[trip.Service])+": "+strings.Join(calls, ", "))
	}
	return strings.Join(trips, "; ")
}

// layoutCases are also the seeds of FuzzMatrix.
var layoutCases = map[string]struct{ sheet, expected, expectedWarning string }{
	"plain": {sheet: plainMatrix, expected: plainTrips},
	"semicolons and title": {
		sheet:    "Blue Coach;;\n\n" + strings.ReplaceAll(plainMatrix, ",", ";"),
		expected: plainTrips,
	},
	"stops across": {
		sheet: "Trip,East,Mill,Port\nK1,8:00 AM,8:30 AM,9:00 AM\nK2,12:00 PM,12:30 PM,1:00 PM\n", expected: plainTrips,
	},
	"a row for each call": {
		sheet:    "trip,stop,time\nK1,East,8:00\n,Mill,8:30\n,Port,9:00\nK2,East,12:00\nK2,Mill,12:30\nK2,Port,13:00\n",
		expected: plainTrips,
	},
	"calls out of order, past midnight": {
		sheet: "trip_id,stop_name,stop_sequence,arrival_time,departure_time\n" +
			"N1,Port,3,1:00,\nN1,East,0,,23:00\nN1,Mill,2,23:55,0:05\n",
		expected: "N1 daily: East 23:00, Mill 23:55-24:05, Port 25:00",
	},
	"British, with sections and notes": {
		sheet: "X5 East - Port\nValid from Monday 1st February 2027\n\nMondays to Fridays except public holidays\n" +
			"Service,,X5,X5,X5\nNotes,,,F,Sch\nEast,dep,0700,0900,1500\nMill,arr,0725,|,1525\n,dep,0730,|,1530\n" +
			"Port,arr,0800,0950s,1600\n\nSaturdays\nService,,X5\nPort,dep,1000\nEast,arr,1100\n\n" +
			"F,Fridays only\ns = sets down only\nSch - Schooldays only\n",
		expected: "X5 Mon-Fri from 2027-02-01: East 07:00, Mill 07:25-07:30, Port 08:00; " +
			"X5 Fri from 2027-02-01: East 09:00, Port 09:50v; X5 Sat from 2027-02-01: Port 10:00, East 11:00",
		expectedWarning: `row 6, column E: trip X5 is left out, because its note "Sch Schooldays only"`,
	},
	"German, with spanning days": {
		sheet: ",,Montag - Freitag,,,Sonn- und Feiertag\nLinie,,7,7,7,7\nFahrt,,101,103,105,201\n" +
			"Ost,ab,0.17,23.30,0.30,9.00\nMühle,an,0.40,23.55,0.55,9.25\nMühle,ab,0.42,0.02,0.57,9.27\n" +
			"- Hafen,an,1.00,0.20,1.15,9.45\n",
		expected: "101 Mon-Fri: Ost 00:17, Mühle 00:40-00:42, Hafen 01:00; " +
			"103 Mon-Fri: Ost 23:30, Mühle 23:55-24:02, Hafen 24:20; " +
			"105 Mon-Fri: Ost 24:30, Mühle 24:55-24:57, Hafen 25:15; " +
			"201 Sun: Ost 09:00, Mühle 09:25-09:27, Hafen 09:45",
		expectedWarning: "public holidays",
	},
	"French, with marks on times": {
		sheet: "Du lundi au vendredi\nArrêts,1,2\nGare,7h05*,8h05\nMairie,7h20*,-\nPlage,7h45*,8h35\n" +
			"* sauf mercredi\n",
		expected: "1 Mon Tue Thu Fri: Gare 07:05, Mairie 07:20, Plage 07:45; 2 Mon-Fri: Gare 08:05, Plage 08:35",
	},
	"Chinese, with distances and seats below": {
		sheet: "东站至港口时刻表\n站名,里程,K1,K2\n班期,,每天,周六、日\n东站,0,8:00,14:00\n磨坊(到),125,8:30,14:30\n" +
			"磨坊(发),,8:35,14:35\n港口,240,9:00,15:00\n座位数,,39,45\n",
		expected: "K1 daily: 东站 08:00, 磨坊 08:30-08:35, 港口 09:00; K2 Sat Sun: 东站 14:00, 磨坊 14:30-14:35, 港口 15:00",
	},
	"American, without names": {
		sheet: "Route 12 Weekday Schedule\nLeave Depot,5th & Main,Arrive Mall\n" +
			"11:45a,11:55a,12:10p\n12:45p,--,1:10p\n" +
			"Saturday\n9:00a,9:10a,9:25a\n",
		expected: "1145 Mon-Fri: Depot 11:45, 5th & Main 11:55, Mall 12:10; 1245 Mon-Fri: Depot 12:45, Mall 13:10; " +
			"0900 Sat: Depot 09:00, 5th & Main 09:10, Mall 09:25",
	},
	"AM and PM headings": {
		sheet: ",AM,,PM\nEast,9:00,11:45,3:00\nPort,9:30,12:15,3:30\n",
		expected: "0900 daily: East 09:00, Port 09:30; 1145 daily: East 11:45, Port 12:15; " +
			"1500 daily: East 15:00, Port 15:30",
	},
	"return table without a heading": {
		sheet:    "East,08:00\nPort,09:00\n\nPort,10:00\nEast,11:00\n",
		expected: "0800 daily: East 08:00, Port 09:00; 1000 daily: Port 10:00, East 11:00",
	},
	"two footnotes in one cell": {
		sheet: "Monday to Saturday\n,NS,S\nEast,0800,0815\nPort,0900,0915\n" +
			"Codes: NS - Not Saturdays  S - Saturdays only",
		expected: "0800 Mon-Fri: East 08:00, Port 09:00; 0815 Sat: East 08:15, Port 09:15",
	},
	"undefined mark": {
		sheet:           ",,V\nEast,08:00,12:00\nPort,09:00,13:00\n",
		expected:        "0800 daily: East 08:00, Port 09:00",
		expectedWarning: `row 1, column C: trip 1200 is left out, because its note "V" is not understood`,
	},
	"days in words": {
		sheet: "trip,from,to,departs,arrives,days\nK1,A,B,8:00,9:00,M-F\nK2,A,B,9:00,10:00,Not Sun\n" +
			"K3,A,B,10:00,11:00,until 2027-02-07\nK4,A,B,11:00,12:00,Sa+So from 2027-02-01 until 2027-03-01\n",
		expected: "K1 Mon-Fri: A 08:00, B 09:00; K2 Mon Tue Wed Thu Fri Sat: A 09:00, B 10:00; " +
			"K3 daily until 2027-02-07: A 10:00, B 11:00; K4 Sat Sun 2027-02-01..2027-03-01: A 11:00, B 12:00",
	},
}

func TestRead_Layouts(t *testing.T) {
	for name, testCase := range layoutCases {
		t.Run(name, func(t *testing.T) {
			actual, warnings := importBytes(t, "t.csv", []byte(testCase.sheet), defaultOptions)
			require.Equal(t, testCase.expected, describeTrips(actual), warnings)
			requireWarning(t, warnings, testCase.expectedWarning)
		})
	}
}

func TestRead_RejectsUnclearLayouts(t *testing.T) {
	edit := func(old, replacement string) string { return strings.Replace(plainMatrix, old, replacement, 1) }
	for _, testCase := range [][2]string{
		{edit("08:30", "8:3O"), `row 3, column B: "8:3O" is not a time`},
		{edit("08:30,12:30", "8:70,12:70"), `row 3, column B: "8:70" is not a time`},
		{edit("08:30", "07:30"), "row 3, column B: the times of trip K1 go backwards"},
		{"East,08:00,then every hour until,18:00\nPort,09:00,,19:00\n", `row 1, column C: "then every hour until"`},
		{"East,11:00,1:00\nPort,11:30,1:30\n", "morning or the afternoon"},
		{"East,12:45\nPort,1:15\n", "go backwards"},
		{"Schooldays only\n" + plainMatrix, `row 1, column A: "Schooldays only" does not name days`},
		{"Valid from 01/02/2027\n" + plainMatrix, "could mean two things"},
		{",,Sat\nEast,08:00,12:00\nPort,09:00,13:00\n", "row 2, column B: other trips have days"},
		{"East,0.00,08:00\nPort,12.50,09:00\n", `row 1, column B: "0.00" is not a time`},
		{edit("\n", "\nKind,Lux,Std\n"), `row 2, column B: it is not clear what "Lux" says`},
		{"trip,stop,time\nK,A,8:00\nK,B,9:00\nK,A,12:00\nK,B,13:00\n", "row 4, column stop: trip K has this call"},
		{"trip,stop,time,fare\nK,A,8:00,45\nK,B,9:00,25\nK,C,10:00,\n", "from the trip's first stop"},
		{"Vardagar\n" + plainMatrix + "Lördagar\nEast,09:00\nPort,10:00\n", `row 6, column A: the table under`},
		{"From East,From Port\n08:00,08:20\n09:00,09:20\n", "departures from two stops"},
		{"Bus,East,Port\nMorning,08:00,09:00\nEvening,18:00,19:00\n", "either the rows or the columns"},
		{plainTriangle, "--fares t.csv"},
		{plainMatrix + "\n" + strings.Replace(plainTriangle, "25", "?", 1), "row 8, column B"},
		{plainMatrix + "\nNorth,,\n1,South,\n2,3,West\n", "no fare is between two stops of the timetable"},
	} {
		t.Run(testCase[1], func(t *testing.T) {
			_, err := readBytes("t.csv", []byte(testCase[0]), defaultOptions)
			requireRejection(t, err, testCase[1])
		})
	}
}

// readWithFares imports the texts of a timetable and a fare table. Either may be empty.
func readWithFares(t *testing.T, sheet, fares string, options Options) (*Result, error) {
	t.Helper()
	directory := t.TempDir()
	path := filepath.Join(directory, "t.csv")
	require.NoError(t, os.WriteFile(path, []byte(sheet), 0o600))
	if fares != "" {
		options.FaresPath = filepath.Join(directory, "fares.csv")
		require.NoError(t, os.WriteFile(options.FaresPath, []byte(fares), 0o600))
	}
	if sheet == "" {
		path = options.FaresPath
	}
	return Read(t.Context(), path, options)
}

// describeFares lists the fares of the first trip's rides, each with its fares by type.
func describeFares(t *testing.T, result *Result) string {
	t.Helper()
	schedule := encodeAndDecode(t, result.Timetable)
	departure := schedule.RepresentativeDeparture(0, schedule.Trips[0].Starts[0], monday)
	var fares []string
	for legs := range departure.AllRideLegs() {
		text := "none"
		if fare, hasFare := schedule.Fare(departure, legs); hasFare {
			text = yuan.Format(fare)
		}
		for _, typeFares := range schedule.TypeFares {
			if fare, hasFare := schedule.FindTypeFare(typeFares.FareType, departure, legs); hasFare {
				text += "/" + string(typeFares.FareType) + "=" + yuan.Format(fare)
			}
		}
		fares = append(fares, text)
	}
	return strings.Join(fares, " ")
}

// fareTableCases are also the seeds of FuzzFareTable.
var fareTableCases = map[string]struct{ fares, expected string }{
	"lower triangle": {plainTriangle, "20.00 45.00 25.00"},
	"upper triangle": {"Fares 2027\nEAST;20,00;45,00\n;Mill;25,50\n;;Port\n", "20.00 45.00 25.50"},
	"square":         {"From/To,East,Mill,Port\nEast,-,20,45\nMill,19,0,25\nPort,44,24,-\n", "20.00 45.00 25.00"},
	"half a square":  {",East,Mill\nMill,¥20,\nPort,¥45,¥25\n", "20.00 45.00 25.00"},
	"list":           {"from,to,adult fare,student\nEast,Mill,20,15\nPort,East,45\n", "20.00/student=15.00 45.00 none"},
	"pence":          {"Fares in pence\nEast\n110,Mill\n170,100,Port\n", "1.10 1.70 1.00"},
	"several tables": {
		"Adult single\n" + plainTriangle + "\nChild single\nEast\n9,Mill\n,,Port\n19,8,7,Quay\n" +
			"\nAdult return\nEast\n30,Mill\n",
		"20.00/half=9.00 45.00 25.00",
	},
}

func TestRead_FareTables(t *testing.T) {
	for name, testCase := range fareTableCases {
		t.Run(name, func(t *testing.T) {
			result, err := readWithFares(t, plainMatrix, testCase.fares, defaultOptions)
			require.NoError(t, err)
			require.Equal(t, testCase.expected, describeFares(t, result))
		})
	}
}

func TestRead_FaresAndTripsChangeSeparately(t *testing.T) {
	options := defaultOptions
	for _, step := range []struct{ sheet, fares, expected string }{
		{plainMatrix + "\n" + plainTriangle, "", "20.00 45.00 25.00"},
		{strings.Replace(plainMatrix, "08:00", "08:05", 1), "", "20.00 45.00 25.00"},
		{"", strings.Replace(plainTriangle, "45", "50", 1), "20.00 50.00 25.00"},
		{"East,,\n1,Mill,\n,2,Port\n", "", "1.00 none 2.00"},
	} {
		result, err := readWithFares(t, step.sheet, step.fares, options)
		require.NoError(t, err)
		require.Equal(t, step.expected, describeFares(t, result))
		options.ReplacedTimetable = encodeAndDecode(t, result.Timetable)
	}
}

func TestRead_FareColumns(t *testing.T) {
	for sheet, expected := range map[string]string{
		"trip,from,to,departs,Adult fare,Fare (child),学生票价,Return fare\n" +
			"K,A,B,8:00,20,9,15,35\n": "20.00/half=9.00/学生=15.00",
		"trip,stop,time,fare\nK,A,8:00,\nK,B,9:00,20\nK,C,10:00,45\n": "20.00 45.00 none",
	} {
		result, err := readWithFares(t, sheet, "", defaultOptions)
		require.NoError(t, err)
		require.Equal(t, expected, describeFares(t, result))

		var exported bytes.Buffer
		require.NoError(t, NewExport(encodeAndDecode(t, result.Timetable), yuan, monday).WriteCSV(&exported))
		result, err = readWithFares(t, exported.String(), "", defaultOptions)
		require.NoError(t, err)
		require.Equal(t, expected, describeFares(t, result))
	}
}

// buildTabs returns a workbook with a tab for each pair of a name and CSV text. edit may change it.
func buildTabs(t *testing.T, edit func(*excelize.File), namesAndTexts ...string) []byte {
	t.Helper()
	workbook := excelize.NewFile()
	for index := 0; index < len(namesAndTexts); index += 2 {
		name := namesAndTexts[index]
		_, err := workbook.NewSheet(name)
		require.NoError(t, err)
		for rowIndex, line := range strings.Split(namesAndTexts[index+1], "\n") {
			require.NoError(t, workbook.SetSheetRow(name, fmt.Sprint("A", rowIndex+1), new(strings.Split(line, ","))))
		}
	}
	edit(workbook)
	buffer, err := workbook.WriteToBuffer()
	require.NoError(t, err)
	return buffer.Bytes()
}

func TestRead_TabForEachStation(t *testing.T) {
	data := buildTabs(t, func(*excelize.File) {},
		"East departures", "Trip,Destination,Time,Arrives\nK1,Mill,8:00,8:30\n,Port,,9:00",
		"Mill", "Trip,Destination,Time,Arrives\nK1,Port,8:35,9:00",
		"Fares", plainTriangle,
		"Office", "Opens,08:00\nCloses,18:00")
	result, err := readBytes("t.xlsx", data, defaultOptions)
	require.NoError(t, err)
	require.Equal(t, "K1 daily: East 08:00, Mill 08:30-08:35, Port 09:00", describeTrips(result.Timetable))
	require.Equal(t, "20.00 45.00 25.00", describeFares(t, result))
	require.Contains(t, result.Layouts[0], "a tab for each station")
	requireWarning(t, result.Warnings, "sheet Office")
}

func TestRead_MatrixWorkbook(t *testing.T) {
	const tripCount = 150
	wide := "stop" + strings.Repeat(",X", tripCount)
	for index, stop := range []string{"East", "Port"} {
		wide += "\n" + stop
		for trip := range tripCount {
			wide += "," + timetable.Seconds((300+trip*5+index*30)*secondsPerMinute).String()
		}
	}
	data := buildTabs(t, func(workbook *excelize.File) {
		require.NoError(t, workbook.SetColVisible("Saturday", "C", false))
		styleID, err := workbook.NewStyle(&excelize.Style{NumFmt: 20})
		require.NoError(t, err)
		require.NoError(t, workbook.SetCellValue("Saturday", "B2", 0.25))
		require.NoError(t, workbook.SetCellStyle("Saturday", "B2", "B2", styleID))
	}, "Saturday", plainMatrix, "Weekdays", wide)
	actual, warnings := importBytes(t, "t.xlsx", data, defaultOptions)
	require.Len(t, actual.Trips, 1+tripCount)
	require.Contains(t, describeTrips(actual), "K1 Sat: East 06:00, Mill 08:30, Port 09:00; X Mon-Fri: East 05:00")
	requireWarning(t, warnings, "sheet Saturday, row 2, column C: the trip at 12:00 is hidden")
}

func TestRead_GTFSRailRoute(t *testing.T) {
	files := buildFeed(fileSet{})
	header, route, _ := strings.Cut(strings.TrimSpace(files["routes.txt"]), "\n")
	files["routes.txt"] = "route_type," + strings.ReplaceAll(header, "route_type", "unused") + "\n2," + route + "\n"
	_, err := readBytes("feed.zip", zipFiles(t, files), defaultOptions)
	requireRejection(t, err, "routes that are not buses are left out", "--all-modes")

	options := defaultOptions
	options.SellsAllModes = true
	_, warnings := importBytes(t, "feed.zip", zipFiles(t, files), options)
	requireWarning(t, warnings, "sold like buses")
}

func FuzzMatrix(f *testing.F) {
	for _, testCase := range layoutCases {
		f.Add([]byte(testCase.sheet))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		result, err := readBytes("t.csv", data, defaultOptions)
		requireValidOrRejected(t, result, err)
	})
}

func FuzzFareTable(f *testing.F) {
	for _, testCase := range fareTableCases {
		f.Add([]byte(testCase.fares))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p := newParser(t.Context(), defaultOptions)
		p.readCSV("t.csv", io.NewSectionReader(strings.NewReader(plainMatrix), 0, int64(len(plainMatrix))))
		p.readsOnlyFares = true
		p.readFile("fares.csv", io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
		result, err := p.buildResult("t.csv")
		requireValidOrRejected(t, result, err)
	})
}

package feed

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"wicket/station"
	"wicket/station/timetable"
)

const (
	sheetHeader    = "trip,from,to,departs,arrives,fare,seats,days,carrier,gate\n"
	canonicalSheet = sheetHeader + `K1,东站,杭州,08:05,10:00,45.50,39,Mon-Fri,Blue,4
K1,东站,Port,08:05,13:30,1200.00,39,Mon-Fri,Blue,4
K1,杭州,Port,10:10,13:30,30.00,39,Mon-Fri,Blue,7
N2,东站,Port,23:30,01:10,96.00,45,daily,Blue,2
`
)

// importCSV returns the timetable of text, which must be valid.
func importCSV(t testing.TB, text string) *timetable.Timetable {
	t.Helper()
	schedule, _ := importBytes(t, "t.csv", []byte(text), defaultOptions)
	return schedule
}

// requireCSVRejection asserts that text is rejected with each of expectedPhrases.
func requireCSVRejection(t *testing.T, text string, expectedPhrases ...string) {
	t.Helper()
	_, err := readBytes("t.csv", []byte(text), defaultOptions)
	requireRejection(t, err, expectedPhrases...)
}

func encodeText(t *testing.T, text string, targetEncoding encoding.Encoding) string {
	t.Helper()
	encoded, err := targetEncoding.NewEncoder().String(text)
	require.NoError(t, err)
	return encoded
}

func TestReadCSV_GroupsRowsIntoTrips(t *testing.T) {
	schedule := importCSV(t, canonicalSheet)
	require.Equal(t, "08:05-13:30 1200.00, 23:30-01:10 96.00", describeRides(schedule, "东站", "Port", monday))
	require.Equal(t, "10:10-13:30 30.00", describeRides(schedule, "杭州", "Port", monday))
	require.Empty(t, describeRides(schedule, "杭州", "Port", monday.Add(5)))
	require.Len(t, schedule.Trips, 2)
	trip := schedule.Trips[0]
	require.Len(t, trip.Visits, 3)
	require.Equal(t, 39, trip.Seats)
	require.Equal(t, "4", trip.Gate)
	require.Equal(t, "7", trip.LaterGates[1])
}

func TestReadCSV_EquivalentNotations(t *testing.T) {
	const chineseHeader = "班次,始发站,到达站,发车时间,到达时间,票价（元）,座位数,班期,承运人,检票口\n"
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(canonicalSheet) }
	lines := strings.SplitAfter(canonicalSheet, "\n")
	expected := describeWeek(importCSV(t, canonicalSheet))
	for name, text := range map[string]string{
		"BOM and CRLF":     byteOrderMark + replace("\n", "\r\n"),
		"UTF-16 and tabs":  encodeText(t, replace(",", "\t"), unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"CR line endings":  replace("\n", "\r"),
		"semicolons":       replace(",", ";", ".", ","),
		"Chinese header":   replace(sheetHeader, chineseHeader, "Mon-Fri", "周一至周五", "daily", "每天"),
		"bilingual header": replace("trip,from,to,departs", "Trip 班次, FROM ,To,Departure Time"),
		"full width":       replace("08:05", "０８：０５", "45.50", "￥４５．５", "K1", "Ｋ１", "39", "３９"),
		"currency symbols": replace("45.50", "45.5元", "1200.00", `"¥1,200.00"`, "30.00", "CNY 30", "96.00", "96"),
		"reversed rows":    lines[0] + lines[4] + lines[3] + lines[2] + lines[1],
		"duplicate row":    canonicalSheet + lines[2],
		"title and notes": "Spring timetable, from 1 February\n\n,,,\n" +
			replace("\nN2", "\n,,,,\n"+sheetHeader+"N2") + "Fares include tax\n",
		"time notations": replace(
			"08:05", "8:05", "10:00", "10:00:00", "13:30", "1:30 PM",
			"23:30", "晚上11点30分", "01:10", "25:10", "10:10", "1010",
		),
		"inherited values": replace(
			"K1,东站,Port,08:05,13:30,1200.00,39,Mon-Fri,Blue,4", ",,Port,,13:30,1200.00",
			"K1,杭州,Port", "k1,杭州,PORT",
		),
	} {
		t.Run(name, func(t *testing.T) { require.Equal(t, expected, describeWeek(importCSV(t, text))) })
	}
}

func TestReadCSV_GBKRequiresEncodingOption(t *testing.T) {
	text := encodeText(t, canonicalSheet, simplifiedchinese.GBK)
	requireCSVRejection(t, text, "t.csv", "line 2", "--encoding")

	actual, _ := importBytes(t, "t.csv", []byte(text), Options{Currency: yuan, Encoding: "GBK"})
	require.Equal(t, describeWeek(importCSV(t, canonicalSheet)), describeWeek(actual))
}

func TestReadCSV_CallOrder(t *testing.T) {
	for name, test := range map[string]struct{ rows, expected string }{
		"no arrivals":     {"K,A,D,8:00,,90\nK,A,C,8:00,,60\nK,B,C,9:00,,30\n", "A 08:00, B 09:00, C 09:00, D 09:00"},
		"next-day pickup": {"K,B,C,0:10,2:00,5\nK,A,C,23:30,2:00,9\n", "A 23:30, B 24:10, C 26:00"},
		"long overnight":  {"K,A,B,18:00,8:00,5\n", "A 18:00, B 32:00"},
		"two days":        {"K,A,B,8:00,9:00+1,5\n", "A 08:00, B 33:00"},
		"round trip":      {"K,A,B,8:00,9:00,5\nK,B,A,9:30,10:30,5\n", "A 08:00, B 09:30, A 10:30"},
	} {
		t.Run(name, func(t *testing.T) {
			schedule := importCSV(t, sheetHeader+test.rows)
			require.Equal(t, test.expected, strings.Join(describeCalls(schedule), ", "))
		})
	}
}

// describeCalls lists the calls of the first trip of schedule, each as "stop departs".
func describeCalls(schedule *timetable.Timetable) []string {
	var calls []string
	trip := schedule.Trips[0]
	for _, visit := range trip.Visits {
		calls = append(calls, fmt.Sprintf("%s %s", schedule.Stops[visit.Stop].ID, trip.Starts[0]+visit.Departs))
	}
	return calls
}

func TestReadCSV_AnyRowOrder(t *testing.T) {
	rapid.Check(t, func(rapidT *rapid.T) {
		startMinute := rapid.IntRange(0, minutesPerDay-1).Draw(rapidT, "startMinute")
		times := []timetable.Seconds{timetable.Seconds(startMinute * secondsPerMinute)}
		for _, minutes := range rapid.SliceOfN(rapid.IntRange(0, 200), 1, 5).Draw(rapidT, "legMinutes") {
			times = append(times, times[len(times)-1]+timetable.Seconds(minutes*secondsPerMinute))
		}
		var rows, expected []string
		for toIndex, arrives := range times {
			expected = append(expected, fmt.Sprintf("S%d %s", toIndex, arrives))
			for fromIndex, departs := range times[:toIndex] {
				rows = append(rows, fmt.Sprintf("K,S%d,S%d,%s,%s,1\n",
					fromIndex, toIndex, departs%timetable.SecondsPerDay, arrives%timetable.SecondsPerDay))
			}
		}
		schedule := importCSV(t, sheetHeader+strings.Join(rapid.Permutation(rows).Draw(rapidT, "rows"), ""))
		require.Equal(rapidT, expected, describeCalls(schedule))
	})
}

func TestReadCSV_InvalidRows(t *testing.T) {
	for rows, expectedPhrases := range map[string][]string{
		"K,A,B,8:65,,1\nL,A,B,9:00,,x\n":                   {"row 2, column departs", "row 3, column fare"},
		"K,A,B,8:00,9:00,1\nK,A,C,8:10,9:30,2\n":           {"row 3", "leaves A at 08:00 in row 2"},
		"K,A,B,8:00,7:10,1\n":                              {"row 2", "backwards"},
		"K,A,B,8:00,9:00,1\nK,C,D,10:00,11:00,1\n":         {"row 3", "its own trip"},
		"K,A,B,8:00,9:00,1,9,daily\nK,A,C,8:00,,1,9,Mon\n": {"row 3, column days"},
		"K,A,B,8:00,9:00,1,30\nK,A,C,8:00,10:00,1,9\n":     {"row 3, column seats"},
		"K,A,B,8:00,9:00,1\nK,A,B,8:00,9:00,2\n":           {"another fare"},
		"K,A,B,8:00,9:00,1,0\n":                            {"unreserved"},
		"K,A,B,8:00,9:00,$5\n":                             {"in CNY"},
		"K,A,B,8:00,9:00,-5\n":                             {"column fare"},
		"K,A,B,8:00,9:00,1.234\n":                          {"thousands or decimals"},
		"K,A,B,8:00,9:00,45,50,39,daily,Blue,4\n":          {"more cells"},
		"K,A,B,8:00,9:00,1,9,1/2/27\n":                     {"column days"},
		"K,A,B,8:00,9:00,1,9,单日\n":                         {"column days"},
		"K,A,B,8:00,9:00,1,9,1/2/2027\n":                   {"two things"},
		"K,A,A,8:00,9:00,1\n":                              {"ends where it starts"},
		"":                                                 {"no trips"},
	} {
		t.Run(rows, func(t *testing.T) { requireCSVRejection(t, sheetHeader+rows, expectedPhrases...) })
	}
}

func TestReadCSV_InvalidHeader(t *testing.T) {
	for text, expectedPhrase := range map[string]string{
		"a,b,c\n1,2,3\n":                     "--template",
		"trip,from,to,fare\n":                `"departs"`,
		"trip,from,to,departs,Fare (USD)\n":  "in USD",
		"trip,from,to,departs,fare,price\n":  "both give",
		"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1xx": ".xlsx",
	} {
		requireCSVRejection(t, text, expectedPhrase)
	}
}

func TestReadCSV_SimilarStopNames(t *testing.T) {
	text := sheetHeader + "K,St. Ann,B,8:00,9:00,1\nL,St Ann,B,9:00,10:00,1\n"
	_, warnings := importBytes(t, "t.csv", []byte(text), defaultOptions)
	require.Len(t, warnings, 1)
	requireWarning(t, warnings, "two stops")
}

func TestReadCSV_GroupedFare(t *testing.T) {
	options := Options{Currency: station.Currency{Code: "VND"}}
	schedule, _ := importBytes(t, "t.csv", []byte(sheetHeader+"K1,A,B,8:00,9:00,15.000,40\n"), options)
	require.Equal(t, station.Money(15000), schedule.Fares[0].Price)

	requireCSVRejection(t, sheetHeader+"K1,A,B,8:00,9:00,45 50,40\n", "row 2, column fare")
}

func TestParseDays_Notations(t *testing.T) {
	for expected, notations := range map[string][]string{
		"daily": {"", "Daily", "every day", "每日", "1234567", "1-7", "Mon-Sun", "1111111"},
		"Mon-Fri": {
			"weekdays", "Monday to Friday", "12345", "1111100", "工作日", "星期一到星期五",
			"daily except Sat, Sun", "每天（除周末外）",
		},
		"Mon Wed Sun": {
			"mon, wed & sun", "1,3,7", "7,1,3", "周一、三、日", "Mo/We/Su", "每周一三日",
			"Mondays, Wednesdays and Sundays",
		},
		"2027-02-13": {"13/02/2027", "2/13/2027", "13.02.2027", "13 Feb 2027", "February 13, 2027", "2027/2/13 0:00"},

		"Mon Fri Sat Sun":                       {"Fri-Mon"},
		"2027-02-01 2027-02-03":                 {"2027/2/3, 2027/2/1", "2027年2月1日、2027年2月3日"},
		"daily 2027-02-01..2027-02-28":          {"2027-02-01 to 2027-02-28", "2027.2.1-2027.2.28"},
		"Sat except 2027-02-06":                 {"Sat except 2027-02-06"},
		"Sun 2027-02-01..2027-02-28 2027-03-01": {"2027-03-01, Sun 2027-02-01~2027-02-28"},
	} {
		for _, text := range append(notations, expected) {
			service, err := parseDays(text)
			require.NoError(t, err, text)
			require.Equal(t, expected, formatDays(service), text)
		}
	}
}

func TestParseFare_Currencies(t *testing.T) {
	for _, test := range []struct {
		currencyCode, text string
		expected           station.Money
	}{
		{"JPY", "¥1,200", 1200},
		{"JPY", "250円", 250},
		{"VND", "45.000 ₫", 45000},
		{"EUR", "1.234,50 €", 123450},
		{"USD", "$4", 400},
		{"KWD", "1.250", 1250},
	} {
		currency, err := station.ParseCurrency(test.currencyCode)
		require.NoError(t, err)
		actual, err := newParser(t.Context(), Options{Currency: currency}).parseFare(test.text)
		require.NoError(t, err, test)
		require.Equal(t, test.expected, actual, test)
	}
}

package feed

import (
	"bytes"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station/sample"
	"wicket/station/timetable"
)

func TestExport_RoundTrip(t *testing.T) {
	template, err := NewTemplate()
	require.NoError(t, err)
	gtfsTimetable, _ := importFeed(t, fileSet{
		"stops.txt":          "stop_id,stop_name,parent_station\nS,Central\nA,Alpha,S\nB,Beta\nC,Gamma\n",
		"calendar_dates.txt": calendarDatesHeader + "daily,20270203,2\n",
		"frequencies.txt":    frequenciesHeader + "t,23:00:00,25:00:00,2710\n",
		"stop_times.txt":     stopTimesHeader + "t,6:00:00,,A,1\nt,7:00:00,,B,2\nt,7:00:00,,C,3\nt,8:00:00,,B,4\n",
	})
	writers := map[string]func(*Export, io.Writer) error{"CSV": (*Export).WriteCSV, "xlsx": (*Export).WriteWorkbook}
	for name, source := range map[string]*timetable.Timetable{
		"template": template.timetable,
		"sample":   encodeAndDecode(t, sample.NewDemoTimetable(monday)),
		"formulas": importCSV(t, sheetHeader+"=1+1,@A,-B,8:00,,1,unreserved\n=1+1,@A,'tC,8:00,,\n"),
		"GTFS":     gtfsTimetable,
	} {
		expected := describeWeek(source)
		require.NotEmpty(t, expected, name)
		for format, writeExport := range writers {
			t.Run(name+" as "+format, func(t *testing.T) {
				var buffer bytes.Buffer
				require.NoError(t, writeExport(NewExport(source, yuan, monday), &buffer))
				actual, _ := importBytes(t, "export", buffer.Bytes(), Options{Currency: yuan, CurrentTimetable: source})
				require.Equal(t, expected, describeWeek(actual))
			})
		}
	}
}

func TestWriteCSV_EscapesFormulas(t *testing.T) {
	source := importCSV(t, sheetHeader+"=1+1,@A,+B,8:00,,1\n")
	var buffer bytes.Buffer
	require.NoError(t, NewExport(source, yuan, monday).WriteCSV(&buffer))
	require.Contains(t, buffer.String(), "\n'=1+1,'@A,'+B,08:00,,1.00")
}

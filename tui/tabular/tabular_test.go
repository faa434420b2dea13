package tabular

import (
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"wicket/station"
)

var (
	testFormatter = Formatter{Currency: station.Currency{Code: "CNY", Digits: 2}, Zone: time.FixedZone("", 8*3600)}
	ticketTable   = Table{
		Key:   "tickets",
		Title: "Tickets",
		Columns: []Column{
			RequiredColumn("number", "Ticket"), RequiredColumn("name", "Name"), RequiredColumn("count", "Count"),
			RequiredColumn("net", "Net"), RequiredColumn("at", "Time"),
		},
		Rows: IterateSlice([]Row{
			{"00000001", "=1+1", 2, station.Money(-4550), time.Date(2027, 3, 1, 0, 10, 0, 0, time.UTC)},
			{"949187772415000001", "杭州\x1b[2J", nil, station.Money(5), time.Time{}},
		}),
	}
)

const (
	firstRowJSON  = `{"number":"00000001","name":"=1+1","count":2,"net":"-45.50","at":"2027-03-01T08:10:00+08:00"}`
	secondRowJSON = `{"number":"949187772415000001","name":"杭州\u001b[2J","count":null,"net":"0.05","at":null}`
)

func writeToString(t require.TestingT, format Format, document Document) string {
	var output strings.Builder
	require.NoError(t, testFormatter.Write(&output, format, document))
	return output.String()
}

func TestWrite_List(t *testing.T) {
	for format, expected := range map[Format]string{
		FormatJSON: firstRowJSON + "\n" + secondRowJSON + "\n",
		FormatCSV: "\ufeffnumber,name,count,net,at\n" +
			"00000001,'=1+1,2,-45.50,2027-03-01T08:10:00+08:00\n" +
			"949187772415000001,杭州 [2J,,0.05,\n",
		FormatTable: "Ticket              Name      Count     Net  Time\n" +
			"00000001            =1+1          2  -45.50  2027-03-01 08:10\n" +
			"949187772415000001  杭州 [2J           0.05\n",
	} {
		require.Equal(t, expected, writeToString(t, format, NewListDocument(ticketTable)), format)
	}
}

func TestWrite_FormAsJSON(t *testing.T) {
	form := Document{Fields: []Field{{RequiredColumn("date", "Date"), "2027-03-01"}}, Tables: []Table{ticketTable}}
	expected := `{"date":"2027-03-01","tickets":[` + firstRowJSON + "," + secondRowJSON + "]}\n"
	require.Equal(t, expected, writeToString(t, FormatJSON, form))
}

// The other --json output of the command line comes from encoding/json without HTML escaping.
func TestWrite_EscapesLikeEncodingJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) +
			"<&>\"\\/\b\f\x7f\u2028\u2029\xff"
		var expected strings.Builder
		encoder := json.NewEncoder(&expected)
		encoder.SetEscapeHTML(false)
		require.NoError(t, encoder.Encode(map[string]string{"name": text}))

		form := Document{Fields: []Field{{RequiredColumn("name", "Name"), text}}}
		require.Equal(t, expected.String(), writeToString(t, FormatJSON, form))
	})
}

func TestWrite_XLSXCellTypes(t *testing.T) {
	file, err := excelize.OpenReader(strings.NewReader(writeToString(t, FormatXLSX, NewListDocument(ticketTable))))
	require.NoError(t, err)
	for cell, expected := range map[string]struct {
		value    string
		isString bool
	}{
		"A2": {"00000001", true},
		"A3": {"949187772415000001", true},
		"B2": {"=1+1", true},
		"D2": {"-45.50", false},
	} {
		value, err := file.GetCellValue("Tickets", cell)
		require.NoError(t, err)
		require.Equal(t, expected.value, value, cell)

		formula, err := file.GetCellFormula("Tickets", cell)
		require.NoError(t, err)
		require.Empty(t, formula, cell)

		cellType, err := file.GetCellType("Tickets", cell)
		require.NoError(t, err)
		require.Equal(t, expected.isString, cellType == excelize.CellTypeInlineString, cell)
	}
}

func TestWriteAligned_WideAndRaggedRows(t *testing.T) {
	var actual strings.Builder
	require.NoError(t, WriteAligned(&actual, [][]string{{"ID", "Name", "Seats"}, {"杭州", "a\tb", "7"}, {"1", ""}}))
	require.Equal(t, "ID    Name  Seats\n杭州  a b   7\n1\n", actual.String())
}

func TestEscapeFormula_Prefixes(t *testing.T) {
	for _, text := range []string{"=A1", "+1", "-1", "@SUM(A1)", "\t=A1", " =A1", "\r=A1", "＝A1"} {
		require.Regexp(t, "^'", escapeFormula(text), "text %q", text)
	}
}

func TestCreateFile_RemovedAfterReadError(t *testing.T) {
	readErr := errors.New("connection lost")
	failingTable := ticketTable
	failingTable.Rows = func(yield func(Row, error) bool) { yield(nil, readErr) }
	for _, format := range []Format{FormatTable, FormatJSON, FormatCSV, FormatXLSX} {
		path := filepath.Join(t.TempDir(), "report")
		err := CreateFile(path, func(file io.Writer) error {
			return testFormatter.Write(file, format, NewListDocument(failingTable))
		})
		require.ErrorIs(t, err, readErr, format)
		require.NoFileExists(t, path, format)
	}
}

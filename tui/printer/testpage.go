package printer

import (
	"slices"
	"strings"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
)

// maxTestStopCount is how many of the group's stops a test page names.
const maxTestStopCount = 4

// TestPage returns a document that shows whether the column count, the character set, images and QR codes work.
func (s Settings) TestPage(snapshot *catalog.Catalog, language i18n.Language) Document {
	ruler := strings.Repeat("1234567890", maxColumnCount/10+1)
	rows := []Row{
		{Left: language.T("Wicket test page"), Centered: true, Large: true},
		separatorRow,
		{Left: language.T("The digits should fill one line:")},
		{Left: ruler[:s.ColumnCount()]},
		{Left: language.T("If they wrap, set the columns to the number on the first line.")},
		separatorRow,
	}
	for _, name := range listTestStopNames(snapshot) {
		rows = append(rows, Row{Left: name})
	}
	priced := Ticket{Ticket: station.Ticket{Fare: 1920}, Currency: snapshot.Group.Currency}
	rows = append(rows, Row{Left: string(s.Charset), Right: priced.formatFare(language)})
	for _, sample := range []string{"杭州", "Zürich", "Łódź", "Київ", "เชียงใหม่"} {
		rows = append(rows, Row{Left: sample})
	}
	return Document{Rows: append(rows, separatorRow), QR: "WICKET TEST PAGE", Currency: snapshot.Group.Currency}
}

// listTestStopNames returns a few stops' names, and prefers those with a character outside ASCII.
func listTestStopNames(snapshot *catalog.Catalog) []string {
	var plainNames, otherNames []string
	for _, stop := range snapshot.Timetable.Stops {
		if CharsetASCII.canEncode(stop.Name) {
			plainNames = append(plainNames, stop.Name)
		} else {
			otherNames = append(otherNames, stop.Name)
		}
	}
	names := slices.Concat(otherNames, plainNames)
	return names[:min(len(names), maxTestStopCount)]
}

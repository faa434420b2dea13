package feed

import (
	"context"
	"io"
	"strings"

	"wicket/station"
)

// templateCSV has only integer fares, so that it is valid in every currency.
const templateCSV = `trip,from,to,departs,arrives,fare,seats,days,carrier,gate
K102,East Station,Hangzhou,08:55,11:10,68,45,daily,Blue Coach,4
K220,East Station,Hangzhou,10:10,12:40,59,39,Mon-Fri,River Lines,6
K220,East Station,Shaoxing,10:10,13:40,85,39,Mon-Fri,River Lines,6
K220,Hangzhou,Shaoxing,12:45,13:40,26,39,Mon-Fri,River Lines,1
N900,East Station,Ningbo,23:30,02:20,96,33,Fri Sun,Blue Coach,2
`

// NewTemplate returns an export of an example timetable, for users to edit and import.
func NewTemplate() (*Export, error) {
	const (
		fileName                   = "template"
		arbitraryDate station.Date = 20270101 // No fare of the template depends on the date.
	)
	p := newParser(context.Background(), Options{})
	p.readCSV(fileName, io.NewSectionReader(strings.NewReader(templateCSV), 0, int64(len(templateCSV))))
	result, err := p.buildResult(fileName)
	if err != nil {
		return nil, err
	}
	if err := result.Timetable.BuildIndex(nil); err != nil {
		return nil, station.WrapError("index template", err)
	}
	return NewExport(result.Timetable, station.Currency{}, arbitraryDate), nil
}
